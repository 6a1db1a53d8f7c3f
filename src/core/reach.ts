import { readdirSync, realpathSync, statSync } from "node:fs";
import { isInside, relativePath } from "../util/files.js";
import { byCodeUnit } from "../util/hash.js";

/** Ratchet's own folders at the top of a repository. No skill lives in them, and no skill may reach into them. */
export const OWN_FOLDERS = ["suites", "heldout", "ledger", "candidates", ".ratchet"];

const JUNK_NAMES =
  /^(\.git|\.ratchet|node_modules|__pycache__|\.pytest_cache|\.venv|\.DS_Store|Thumbs\.db|desktop\.ini)$/;
const EDITOR_FILES = /^(\..*\.sw[a-p]|.*~|\.#.*|#.*#|\._.*|~\$.*|\.~lock\..*|\.ratchet-.*\.tmp)$/;

/** Whether a file or folder of this name is left behind by a tool, and so is no part of a skill or a suite. */
export function isJunk(name: string): boolean {
  return JUNK_NAMES.test(name) || EDITOR_FILES.test(name);
}

/** The path with its links followed, or null where it leads nowhere. */
export function realPath(path: string): string | null {
  try {
    return realpathSync.native(path);
  } catch {
    return null;
  }
}

/** The top folder of the repository that holds `path`, in lower case, or null outside it. Both paths are real. */
export function topFolder(root: string, path: string): string | null {
  return isInside(root, path) ? (relativePath(root, path).split("/")[0] as string).toLowerCase() : null;
}

/** Whether a file of this name holds a skill's test cases, and with them the answers. */
export function isEvalFile(name: string): boolean {
  return /^((.+[.])?evals?|evals?[-_](set|queries|cases)|(.+[-_])?triggers?[-_](evals?|tests?|queries)(.*)|promptfooconfig.*)\.(jsonl?|ya?ml)$/i.test(
    name,
  );
}

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** A folder's names, sorted. There are none where it cannot be read. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort(byCodeUnit);
  } catch {
    return [];
  }
}
