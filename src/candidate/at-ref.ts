import { posix } from "node:path";
import { type Files, storeBytes } from "../core/files.js";
import { entriesOf, git, gitBytes, literal } from "../core/git.js";

/** The files of a folder in a commit. Empty if the folder is not there. Links give their targets' bytes. */
export async function filesAt(root: string, commit: string, folder: string): Promise<Files> {
  const listing = entriesOf(await git(root, ["ls-tree", "-r", "-z", commit, "--", literal(folder)]));
  const entries = listing
    .map((entry) => ({ mode: entry.slice(0, 6), path: entry.slice(entry.indexOf("\t") + 1) }))
    .filter(({ mode, path }) => mode !== "160000" && !path.includes("\n"));
  if (entries.length === 0) return {};

  const input = entries.map(({ path }) => `${commit}:./${path}\n`).join("");
  const output = await gitBytes(root, ["cat-file", "--batch", "--follow-symlinks"], { input });
  const files: Files = {};
  let at = 0;
  for (const { mode, path } of entries) {
    const end = output.indexOf("\n", at);
    const header = output.toString("utf8", at, end).split(" ");
    const size = Number(header.at(-1));
    at = Number.isNaN(size) ? end + 1 : end + size + 2;
    if (header[1] === "blob") {
      files[posix.relative(folder, path)] = storeBytes(output.subarray(end + 1, end + 1 + size), mode === "100755");
    }
  }
  return files;
}
