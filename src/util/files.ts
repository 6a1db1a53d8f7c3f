import { isUtf8 } from "node:buffer";
import { randomBytes } from "node:crypto";
import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { RatchetError } from "./errors.js";
import { hashOf, sha256 } from "./hash.js";

/** A file's exact bytes in a form that survives JSON. UTF-8 content keeps its BOM and line ends. */
export interface StoredFile {
  encoding: "utf8" | "base64";
  content: string;
  executable?: boolean;
}

/** Keyed by relative path, with forward slashes. */
export type Files = Record<string, StoredFile>;

const NO_FILES = hashOf({});

export function storeBytes(bytes: Buffer, executable = false): StoredFile {
  const encoding = isUtf8(bytes) && !bytes.includes(0) ? "utf8" : "base64";
  return { encoding, content: bytes.toString(encoding), ...(executable && { executable }) };
}

export function bytesOf(file: StoredFile): Buffer {
  return Buffer.from(file.content, file.encoding);
}

export function hashFile(file: StoredFile): string {
  return sha256(file.encoding === "utf8" ? file.content : bytesOf(file));
}

/** Covers paths and bytes. File modes are left out, since they differ between systems for one commit. */
export function hashFiles(files: Files): string {
  const hashes = Object.entries(files).map(([path, file]) => [path, hashFile(file)]);
  return hashes.length > 0 ? hashOf(Object.fromEntries(hashes)) : NO_FILES;
}

/** Whether `path`, read from `folder`, stays in it. Links are not followed. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, resolve(folder, path));
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** A path as it is shown and stored. */
export function relativePath(root: string, path: string): string {
  return relative(root, path).split(sep).join("/") || ".";
}

export function writeFiles(folder: string, files: Files): void {
  for (const [path, file] of Object.entries(files)) {
    if (!isInside(folder, path)) throw new RatchetError("input", `The path ${path} leaves its folder.`);
    const target = join(folder, path);
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, bytesOf(file), { mode: file.executable ? 0o755 : 0o644 });
  }
}

/** After a crash or a full disk, the file holds either its old bytes or all of the new ones. */
export function writeAtomic(path: string, data: string | Uint8Array, mode = 0o644): void {
  mkdirSync(dirname(path), { recursive: true });
  const temporary = join(dirname(path), `.ratchet-${randomBytes(6).toString("hex")}.tmp`);
  try {
    const descriptor = openSync(temporary, "wx", mode);
    try {
      writeFileSync(descriptor, data);
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** Removes what `writeAtomic` leaves in a folder when it is killed. Nobody else may be writing there. */
export function removeTemporaries(folder: string): void {
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    if (/^\.ratchet-\w+\.tmp$/.test(name)) rmSync(join(folder, name), { force: true });
  }
}
