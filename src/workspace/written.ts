import { lstatSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Transcript, Workspace, WrittenFile } from "../core/agent.js";
import { type Files, storeBytes } from "../util/files.js";
import { cutMiddle } from "../util/text.js";
import { locate } from "./contained.js";
import { withoutTemporaryPaths } from "./workspace.js";

const MAX_FILES = 50;
const MAX_FILE_CHARS = 40_000;
const MAX_TOTAL_CHARS = 120_000;
const MAX_READ_BYTES = 4 * 1024 * 1024;
/** What tools leave behind. It is counted, but would crowd out the agent's own work. */
const BY_PRODUCT = /(^|\/)(\.git|node_modules|__pycache__|\.venv|\.(pytest|mypy|ruff)_cache)(\/|$)/;

/** The part of a transcript that says what the agent left in its workspace. `start` is the case's files. */
export function writtenFiles(workspace: Workspace, start: Files): Pick<Transcript, "files" | "moreFiles"> {
  const paths = workspace.changed();
  const given = new Set(Object.keys(start).map((path) => posix.normalize(path)));
  const files = paths
    .filter((path) => !BY_PRODUCT.test(path))
    .sort((a, b) => a.split("/").length - b.split("/").length)
    .slice(0, MAX_FILES)
    .map((path) => readWritten(workspace.path(), path, given.has(path)));
  shareRoom(files);
  return { files, ...(paths.length > files.length && { moreFiles: paths.length - files.length }) };
}

function readWritten(work: string, path: string, given: boolean): WrittenFile {
  const file: WrittenFile = { path, change: given ? "changed" : "added", bytes: 0, text: null };
  try {
    // A link is never followed: it may lead to what the sandbox hid.
    const folder = locate(work, posix.dirname(path));
    const full = folder && join(folder, posix.basename(path));
    const stats = full ? lstatSync(full, { throwIfNoEntry: false }) : undefined;
    if (!full || !stats) return { ...file, change: "removed" };
    if (!stats.isFile()) return file;
    const stored = stats.size <= MAX_READ_BYTES ? storeBytes(readFileSync(full)) : null;
    const text = stored?.encoding === "utf8" ? withoutTemporaryPaths(stored.content, work) : null;
    return { ...file, bytes: stats.size, text };
  } catch {
    return file;
  }
}

/** Short files stay whole, and the long ones share what is left. */
function shareRoom(files: WrittenFile[]): void {
  const lengthOf = (file: WrittenFile) => file.text?.length ?? 0;
  let room = MAX_TOTAL_CHARS;
  for (const [index, file] of files.toSorted((a, b) => lengthOf(a) - lengthOf(b)).entries()) {
    const share = Math.min(MAX_FILE_CHARS, Math.floor(room / (files.length - index)));
    if (file.text && file.text.length > share) Object.assign(file, { text: cutMiddle(file.text, share), cut: true });
    room -= lengthOf(file);
  }
}
