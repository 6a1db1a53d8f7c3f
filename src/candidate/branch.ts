import { mkdtempSync, rmSync } from "node:fs";
import { join, posix } from "node:path";
import type { Skill } from "../core/skill.js";
import { bytesOf } from "../util/files.js";
import { commitOf, entriesOf, git, literal } from "../util/git.js";
import { scratchFolder } from "../util/layout.js";
import { changesBetween, type FileChange } from "./changes.js";

export const AUTHOR = {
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

export type OwnGit = (args: string[], input?: string | Buffer) => Promise<string>;

/** Gives a git function that uses an index of its own, filled from `commit`, so the user's index is never touched. */
export async function withOwnIndex<T>(
  root: string,
  commit: string,
  work: (run: OwnGit) => Promise<T>,
  env: Record<string, string> = {},
): Promise<T> {
  const folder = mkdtempSync(join(scratchFolder(root, "tmp"), "index-"));
  const run: OwnGit = (args, input) =>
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
  await building(root, parent || "HEAD", active.path, async (run, commit) => {
    const changes = changesBetween(base.files, candidate.files);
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
      await commit([...changesBetween(active.files, base.files), ...missing], `Take ${base.name} as it was tested\n`);
    }
    await run(["update-ref", `refs/heads/${branch}`, await commit(changes, message)]);
  });
}

/** Gives the last of a commit for each version of a skill, on top of `start`, which has it as `base`. */
export function commitVersions(
  root: string,
  start: string,
  base: Skill,
  versions: { skill: Skill; message: string }[],
): Promise<string> {
  return building(root, start, base.path, async (_run, commit) => {
    let tip = start;
    for (const [index, { skill, message }] of versions.entries())
      tip = await commit(changesBetween((versions[index - 1]?.skill ?? base).files, skill.files), message);
    return tip;
  });
}

/** Gives `work` a function that commits changes to a folder, each on the last, and gives the tip. It moves no branch. */
async function building<T>(
  root: string,
  from: string,
  folder: string,
  work: (run: OwnGit, commit: (changes: FileChange[], message: string) => Promise<string>) => Promise<T>,
): Promise<T> {
  let [prefix = "", tip = "", tree] = (await git(root, ["rev-parse", "--show-prefix", from, `${from}^{tree}`])).split(
    "\n",
  );
  const commit = async (run: OwnGit, changes: FileChange[], message: string): Promise<string> => {
    const entries: string[] = [];
    for (const { path, after } of changes) {
      const name = posix.join(folder, path);
      const object = after
        ? (await run(["hash-object", "-w", "--stdin", "--path", name], bytesOf(after))).trim()
        : "0".repeat(tip.length);
      entries.push(`${after ? (after.executable ? "100755" : "100644") : "0"} ${object}\t${prefix}${name}\0`);
    }
    if (entries.length > 0) await run(["update-index", "-z", "--index-info"], entries.join(""));
    const next = (await run(["write-tree"])).trim();
    if (next !== tree)
      tip = (await run(["commit-tree", "--no-gpg-sign", "-p", tip, next], message.replaceAll("\0", ""))).trim();
    tree = next;
    return tip;
  };
  return withOwnIndex(root, tip, (run) => work(run, (changes, message) => commit(run, changes, message)), AUTHOR);
}
