import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { RatchetError } from "../util/errors.js";
import { writeAtomic } from "../util/files.js";
import { sha256 } from "../util/hash.js";
import { LEDGER } from "../util/layout.js";
import { prepareLedger } from "./record-file.js";

export const FILES = `${LEDGER}/files`;

/** Keeps the bytes of a changed file under their hash, so that adoption and rollback need no branch. */
export function saveFile(root: string, bytes: Buffer): string {
  const hash = sha256(bytes);
  const path = join(root, FILES, hash);
  prepareLedger(root);
  if (!existsSync(path)) writeAtomic(path, bytes);
  return hash;
}

export function loadFile(root: string, hash: string): Buffer {
  const file = `${FILES}/${hash}`;
  const bytes = /^[0-9a-f]{64}$/.test(hash) && existsSync(join(root, file)) ? readFileSync(join(root, file)) : null;
  if (bytes && sha256(bytes) === hash) return bytes;
  throw new RatchetError("refused", `This file ${bytes ? "has been altered" : "is missing"}.`, {
    file,
    fix: "Run `ratchet ledger repair`.",
  });
}
