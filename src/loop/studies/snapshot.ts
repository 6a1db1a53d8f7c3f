import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { isInside } from "../../core/files.js";
import { entriesOf, git, literal } from "../../core/git.js";
import { CANDIDATES, LEDGER, scratchFolder } from "../../core/layout.js";
import type { Project } from "../project.js";

/**
 * Gives `read` a folder with the project as a commit has it, so that the ordinary loaders can read it.
 * The user's index and working tree are not touched, and the folder is gone afterwards.
 */
export async function atCommit<T>(
  { root, top, config }: Project,
  commit: string,
  read: (root: string) => Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(join(scratchFolder(root, "snapshots"), "at-"));
  const env = { GIT_INDEX_FILE: join(folder, "index"), GIT_LFS_SKIP_SMUDGE: "1" };
  const copy = join(folder, "tree", relative(top, root));
  try {
    mkdirSync(copy, { recursive: true });
    await git(root, ["read-tree", commit], { env });
    const beside = (config.skills ?? []).filter((path) => isInside(top, resolve(root, path))).map(literal);
    const wanted = [".", ...beside, `:(exclude)${LEDGER}`, `:(exclude)${CANDIDATES}`];
    const input = await git(root, ["ls-files", "-z", "--", ...wanted], { env });
    if (entriesOf(input).length > 0) {
      const prefix = `--prefix=${join(folder, "tree")}/`;
      await git(root, ["checkout-index", "--force", "-z", "--stdin", prefix], { env, input });
    }
    return await read(copy);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
