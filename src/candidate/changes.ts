import { posix } from "node:path";
import { type Files, hashFile, type StoredFile } from "../util/files.js";
import { byCodeUnit } from "../util/hash.js";

export interface FileChange {
  /** Relative to the skill's folder. */
  path: string;
  before: StoredFile | null;
  after: StoredFile | null;
}

export function changesBetween(before: Files, after: Files): FileChange[] {
  return [...new Set([...Object.keys(before), ...Object.keys(after)])]
    .sort(byCodeUnit)
    .map((path) => ({ path, before: before[path] ?? null, after: after[path] ?? null }))
    .filter((change) => !change.before || !change.after || hashFile(change.before) !== hashFile(change.after));
}

/** A unified diff with paths from the repository's root, as `git apply` reads it. */
export async function patchOf(folder: string, changes: FileChange[]): Promise<string> {
  const { createTwoFilesPatch } = await import("diff");
  return changes
    .map(({ path, before, after }) => {
      const name = posix.join(folder, path);
      const [from, to] = [before ? `a/${name}` : "/dev/null", after ? `b/${name}` : "/dev/null"];
      if (before?.encoding === "base64" || after?.encoding === "base64")
        return `Binary files ${from} and ${to} differ\n`;
      const patch = createTwoFilesPatch(from, to, before?.content ?? "", after?.content ?? "", undefined, undefined, {
        context: 3,
      });
      return patch.replace(/^=+\n/, "");
    })
    .join("");
}
