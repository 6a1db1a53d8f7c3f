import { lstatSync, mkdirSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { type Files, isInside, writeFiles } from "../util/files.js";

// Ratchet itself runs outside the sandbox, so it must not follow a link that an agent left in a workspace.

const MAX_FILE_BYTES = 16 * 1024 * 1024;

/** Where `path` really is, or would be made. Null if that is outside `folder`, or behind a broken link. */
export function locate(folder: string, path: string): string | null {
  const missing: string[] = [];
  let existing = resolve(folder, path);
  if (path.includes("\0") || !isInside(folder, existing)) return null;
  for (; !isPresent(existing); existing = dirname(existing)) missing.unshift(basename(existing));
  try {
    const real = join(realpathSync(existing), ...missing);
    return isInside(folder, real) ? real : null;
  } catch {
    return null;
  }
}

/** A file's text, or the end of a sentence that says why there is none. */
export function readContained(folder: string, path: string): { text: string } | { problem: string } {
  const real = locate(folder, path);
  if (real === null) return { problem: "is outside the workspace" };
  if (!isPresent(real)) return { problem: "does not exist" };
  const stats = statSync(real);
  // Opening a named pipe would wait for ever.
  if (!stats.isFile()) return { problem: "is not a file" };
  if (stats.size > MAX_FILE_BYTES) return { problem: "is too large to read" };
  return { text: readFileSync(real, "utf8") };
}

/** Writes the files, first removing whatever stands in their place or in the place of their folders. */
export function placeFiles(folder: string, files: Files): void {
  for (const path of Object.keys(files).filter((path) => isInside(folder, path))) {
    const target = resolve(folder, path);
    let parent = folder;
    for (const part of relative(folder, target).split(sep).slice(0, -1)) {
      parent = join(parent, part);
      if (lstatSync(parent, { throwIfNoEntry: false })?.isDirectory()) continue;
      rmSync(parent, { force: true });
      mkdirSync(parent);
    }
    rmSync(target, { recursive: true, force: true });
  }
  writeFiles(folder, files);
}

export function isPresent(path: string): boolean {
  try {
    lstatSync(path);
    return true;
  } catch {
    return false;
  }
}
