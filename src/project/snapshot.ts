import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { withOwnIndex } from "../candidate/branch.js";
import type { Skill } from "../core/skill.js";
import { readSkill, skillFromFiles } from "../skill/load.js";
import { isInside } from "../util/files.js";
import { entriesOf, git, literal } from "../util/git.js";
import { CANDIDATES, LEDGER, scratchFolder } from "../util/layout.js";
import type { Project } from "./project.js";

/**
 * Gives `read` a folder with the project as a commit has it, or only `paths` of it, so that the ordinary loaders can
 * read it. The user's index and working tree are not touched, and the folder is gone afterwards.
 */
export async function atCommit<T>(
  { root, top, config }: Project,
  commit: string,
  read: (root: string) => Promise<T>,
  paths?: string[],
): Promise<T> {
  const folder = mkdtempSync(join(scratchFolder(root, "snapshots"), "at-"));
  const copy = join(folder, relative(top, root));
  const beside = (config.skills ?? []).filter((path) => isInside(top, resolve(root, path)));
  const wanted = paths?.map(literal) ?? [".", ...beside.map(literal), `:(exclude)${LEDGER}`, `:(exclude)${CANDIDATES}`];
  try {
    mkdirSync(copy, { recursive: true });
    await withOwnIndex(
      root,
      commit,
      async (run) =>
        run(
          ["checkout-index", "--force", "-z", "--stdin", `--prefix=${folder}/`],
          await run(["ls-files", "-z", "--", ...wanted]),
        ),
      { GIT_LFS_SKIP_SMUDGE: "1" },
    );
    return await read(copy);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** A skill as a commit has it, under the same rules for links as on disk. Null if its folder is not there. */
export async function skillAt(project: Project, commit: string, path: string): Promise<Skill | null> {
  const entries = entriesOf(await git(project.root, ["ls-tree", "-r", "-z", commit, "--", literal(path)]));
  const hasLinks = entries.some((entry) => entry.startsWith("120000"));
  const read = async (copy: string): Promise<Skill | null> =>
    existsSync(join(copy, path)) ? skillFromFiles(path, readSkill(copy, path).files) : null;
  return entries.length > 0 ? atCommit(project, commit, read, hasLinks ? undefined : [path]) : null;
}
