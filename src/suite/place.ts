import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import type { Finding } from "../core/finding.js";
import { isJunk, realPath, topFolder } from "../core/reach.js";
import type { CaseSet } from "../core/suite.js";
import { type Document, errorAt } from "../parse/document.js";
import { codeOf } from "../util/errors.js";
import { hashFile, isInside, relativePath, type StoredFile, storeBytes } from "../util/files.js";
import { byCodeUnit } from "../util/hash.js";

const MAX_BYTES = 64 * 2 ** 20;
const MAX_FILES = 10_000;

/** Where some cases are written, which decides what their paths mean and what they may reach. */
export interface Place {
  /** The repository's real path. */
  root: string;
  /** Folders that paths resolve from, in order, before the repository. */
  bases: string[];
  set: CaseSet;
  /** A real folder outside the repository that the user named, and that paths may therefore reach. */
  outside?: string;
  /** Warnings go here. */
  findings: Finding[];
  /** Fixtures by real path, since many cases share them. */
  cache: Map<string, StoredFile>;
}

export function placeOf(root: string, bases: string[], set: CaseSet, findings: Finding[] = []): Place {
  return { root: realPath(root) ?? resolve(root), bases, set, findings, cache: new Map() };
}

export function warn(place: Place, at: Document, code: string, message: string, fix: string): void {
  place.findings.push({ level: "warning", code, message, file: at.file, line: at.lineOf([]) || undefined, fix });
}

/** A stand-in for a file that is not parsed, so that an error can name it. */
export function wholeFile(file: string): Document {
  return { file, value: null, lineOf: () => 0 };
}

/** The real path of what `path` names from the first base that has it, whether or not it may be used. */
export function lookUp(place: Place, path: string): string | null {
  for (const base of [...place.bases, "."]) {
    const real = realPath(resolve(place.root, base, path.replaceAll("\\", "/")));
    if (real) return real;
  }
  return null;
}

export function locate(place: Place, path: string, at: Document): string {
  const real = lookUp(place, path);
  if (real) return allowed(place, real, path, at);
  throw errorAt(
    at,
    `There is no file ${path}.`,
    `Paths start from ${[...place.bases, "the repository"].join(", then ")}.`,
  );
}

/** As `locate`, for a path that starts from the repository and that no other file names. */
export function locateOwn(place: Place, path: string): string {
  return locate({ ...place, bases: [] }, path, wholeFile(path));
}

export function locateFile(place: Place, path: string, at: Document): string {
  const real = locate(place, path, at);
  if (!statSync(real).isFile()) throw errorAt(at, `${path} is not a file.`, "Name one file.");
  return real;
}

export function allowed(place: Place, real: string, shown: string, at: Document): string {
  const top = topFolder(place.root, real);
  if (top === null && !(place.outside && isInside(place.outside, real))) {
    throw errorAt(at, `${shown} leads out of the repository.`, "Copy it into the suite's folder.");
  }
  if (top === "heldout" && place.set !== "heldout") {
    throw errorAt(at, `${shown} is held out, and the improver would see it here.`, "Use a file outside heldout/.");
  }
  if (top === "ledger" || top === ".git" || top === ".ratchet") {
    throw errorAt(at, `${shown} is in ${top}/, which a suite may not use.`, "Copy it into the suite's folder.");
  }
  return real;
}

/** The files at a real path, by their paths below it. A single file has the path "". */
export function readTree(place: Place, start: string, at: Document): [string, StoredFile][] {
  const files: [string, StoredFile][] = [];
  let bytes = 0;
  let entries = 0;
  const visit = (real: string, path: string, above: string[]): void => {
    const stats = statSync(real);
    bytes += stats.isFile() ? stats.size : 0;
    if (bytes > MAX_BYTES || ++entries > MAX_FILES) {
      throw errorAt(at, `${relativePath(place.root, start)} holds more than 64 MB or 10,000 files.`, "Use less data.");
    }
    if (stats.isFile()) {
      const file = place.cache.get(real) ?? storeBytes(readFileSync(real), (stats.mode & 0o100) !== 0);
      place.cache.set(real, file);
      files.push([path, file]);
    }
    if (!stats.isDirectory() || above.includes(real)) return;
    for (const name of readdirSync(real).sort(byCodeUnit)) {
      const child = isJunk(name) ? null : realPath(join(real, name));
      if (!child) continue;
      allowed(place, child, relativePath(place.root, join(real, name)), at);
      visit(child, posix.join(path, name), [...above, real]);
    }
  };
  try {
    visit(start, "", []);
  } catch (error) {
    if (!codeOf(error)) throw error;
    const path = relativePath(place.root, (error as NodeJS.ErrnoException).path ?? start);
    throw errorAt(at, `${path} cannot be read (${codeOf(error)}).`, "Check its permissions.");
  }
  return files;
}

/** The hash of the one file at a real path. */
export function hashAt(place: Place, real: string, at: Document): string {
  return hashFile((readTree(place, real, at)[0] as [string, StoredFile])[1]);
}

/** A path in a trial's workspace, in its plain form. */
export function workspacePath(path: string, at: Document): string {
  const plain = posix.normalize(path.replaceAll("\\", "/")).replace(/(.)\/$/, "$1");
  if (/^(\/|[a-z]:\/|~\/|\.\.(\/|$))|\0/i.test(plain)) {
    throw errorAt(at, `The path ${path} leaves the workspace.`, "Give a relative path with no `..`.");
  }
  // A case's files are the keys of an object, and the schema library drops this key.
  if (plain === "__proto__") throw errorAt(at, "A file cannot be called __proto__.", "Rename it.");
  return plain;
}
