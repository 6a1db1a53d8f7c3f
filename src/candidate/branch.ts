import { mkdtempSync, rmSync } from "node:fs";
import { join, posix } from "node:path";
import type { Skill } from "../core/skill.js";
import { bytesOf } from "../util/files.js";
import { commitOf, entriesOf, git, literal } from "../util/git.js";
import { scratchFolder } from "../util/layout.js";
import { changesBetween, type FileChange } from "./changes.js";

const AUTHOR = {
  GIT_AUTHOR_NAME: "Ratchet",
  GIT_AUTHOR_EMAIL: "ratchet@localhost",
  GIT_COMMITTER_NAME: "Ratchet",
  GIT_COMMITTER_EMAIL: "ratchet@localhost",
};

export function branchName(skill: string, id: string): string {
  return `ratchet/${skill}/${id}`;
}

export interface BranchRequest {
  branch: string;
  /** The branch of the candidate that this one builds on. */
  parentBranch: string | null;
  active: Skill;
  base: Skill;
  candidate: Skill;
  message: string;
}

/** Gives a git function that uses an index of its own, filled from `commit`, so the user's index is never touched. */
export async function withOwnIndex<T>(
  root: string,
  commit: string,
  work: (run: (args: string[], input?: string | Buffer) => Promise<string>) => Promise<T>,
  env: Record<string, string> = {},
): Promise<T> {
  const folder = mkdtempSync(join(scratchFolder(root, "tmp"), "index-"));
  const run = (args: string[], input?: string | Buffer): Promise<string> =>
    git(root, args, { env: { ...env, GIT_INDEX_FILE: join(folder, "index") }, input });
  try {
    await run(["read-tree", commit]);
    return await work(run);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Writes a branch whose last commit is exactly the change. Uncommitted edits to the skill get a commit before it. */
export async function writeBranch(root: string, request: BranchRequest): Promise<void> {
  const { branch, parentBranch, active, base, candidate, message } = request;
  if (await commitOf(root, `refs/heads/${branch}`)) return;
  const parent = parentBranch && (await commitOf(root, `refs/heads/${parentBranch}`));
  const [prefix = "", start = "", startTree] = (
    await git(root, ["rev-parse", "--show-prefix", parent || "HEAD", `${parent || "HEAD"}^{tree}`])
  ).split("\n");

  await withOwnIndex(
    root,
    start,
    async (run) => {
      const commit = async (tree: string, on: string, text: string): Promise<string> =>
        (await run(["commit-tree", "--no-gpg-sign", "-p", on, tree], text.replaceAll("\0", ""))).trim();
      const treeWith = async (changes: FileChange[]): Promise<string> => {
        const entries: string[] = [];
        for (const { path, after } of changes) {
          const name = posix.join(active.path, path);
          const object = after
            ? (await run(["hash-object", "-w", "--stdin", "--path", name], bytesOf(after))).trim()
            : "0".repeat(start.length);
          entries.push(`${after ? (after.executable ? "100755" : "100644") : "0"} ${object}\t${prefix}${name}\0`);
        }
        if (entries.length > 0) await run(["update-index", "-z", "--index-info"], entries.join(""));
        return (await run(["write-tree"])).trim();
      };

      const changes = changesBetween(base.files, candidate.files);
      let tip = start;
      if (!parent) {
        const edited = await run([
          "ls-files",
          "-z",
          "--cached",
          "--others",
          "--exclude-standard",
          "--",
          literal(active.path),
        ]);
        if (edited) await run(["update-index", "--add", "--remove", "-z", "--stdin"], edited);
        // Git may ignore the skill. The files that change are still needed as they were, or the change would be all of them.
        const originals = changes.map((change) => ({ ...change, after: change.before }));
        const missing = originals.filter(({ path }) => !entriesOf(edited).includes(posix.join(active.path, path)));
        const tree = await treeWith([...changesBetween(active.files, base.files), ...missing]);
        if (tree !== startTree) tip = await commit(tree, tip, `Take ${base.name} as it was tested\n`);
      }
      tip = await commit(await treeWith(changes), tip, message);
      await run(["update-ref", `refs/heads/${branch}`, tip]);
    },
    AUTHOR,
  );
}
