import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { changeIn } from "../core/change.js";
import {
  Envelope,
  type LedgerRecord,
  RECORD_FORMAT,
  RECORD_TYPES,
  RecordBody,
  type WholeRecord,
} from "../core/record.js";
import { RatchetError } from "../util/errors.js";
import { writeAtomic } from "../util/files.js";
import { byCodeUnit, hashOf } from "../util/hash.js";
import { LEDGER } from "../util/layout.js";

export const RECORDS = `${LEDGER}/records`;

type Stamp = Pick<LedgerRecord, "at" | "hash" | "parents"> & { type: string };

/** The name holds the record's hash, so two clones can never write different bytes to one path. */
export function recordPath({ at, type, hash }: Stamp): string {
  return `${RECORDS}/${at.replace(/[-:.]/g, "")}-${type}-${hash.slice(0, 12)}.json`;
}

/** The files in a folder of the ledger, sorted, without the temporary ones that a crash can leave. */
export function listFiles(root: string, folder: string): string[] {
  return (existsSync(join(root, folder)) ? readdirSync(join(root, folder)) : [])
    .filter((name) => !name.startsWith("."))
    .sort(byCodeUnit)
    .map((name) => `${folder}/${name}`);
}

/** Gives a body its place after `known`. Its time is later than its parents', whatever the clocks say. */
export function seal(body: RecordBody, known: readonly Stamp[]): WholeRecord {
  const cited = new Set(known.flatMap((record) => record.parents));
  const heads = known.filter((record) => !cited.has(record.hash));
  const at = new Date(heads.reduce((time, head) => Math.max(time, Date.parse(head.at) + 1), Date.now())).toISOString();
  const content = { format: RECORD_FORMAT, at, parents: heads.map((head) => head.hash), ...RecordBody.parse(body) };
  return { hash: hashOf(content), ...content };
}

export function writeRecord(root: string, record: WholeRecord): void {
  prepareLedger(root);
  // A field on each line: easy to read in a diff, and a fraction of the size of fully indented JSON.
  const fields = Object.entries(record).map(([key, value]) => `  "${key}": ${JSON.stringify(value ?? null)}`);
  writeAtomic(join(root, recordPath(record)), `{\n${fields.join(",\n")}\n}\n`);
}

/** Git must not convert line ends here, which would break the hashes, nor take the half-written files of a crash. */
export function prepareLedger(root: string): void {
  const settings = { ".gitignore": ".ratchet-*.tmp\n", ".gitattributes": "* -text linguist-generated\n" };
  for (const [name, text] of Object.entries(settings)) {
    if (!existsSync(join(root, LEDGER, name))) writeAtomic(join(root, LEDGER, name), text);
  }
}

/** Reads a record and checks it against its hash. Its type may be one that a later release added. */
export function readRecord(root: string, file: string): WholeRecord {
  const damaged = (problem: string): RatchetError =>
    new RatchetError("refused", problem, { file, fix: "Restore it from git: `ratchet ledger repair` says how." });
  let raw: unknown;
  try {
    raw = JSON.parse(readFileSync(join(root, file), "utf8"));
  } catch {
    throw damaged("This record cannot be read as JSON.");
  }
  const envelope = Envelope.safeParse(raw);
  if (!envelope.success) throw damaged("This file is not a record.");
  const { hash, ...content } = raw as WholeRecord;
  if (hashOf(content) !== hash || recordPath(envelope.data) !== file) throw damaged("This record has been altered.");
  if (envelope.data.format > RECORD_FORMAT) {
    throw new RatchetError("input", `This record has format ${envelope.data.format}, from a later release.`, {
      file,
      fix: "Upgrade Ratchet.",
    });
  }
  if (RECORD_TYPES.includes(envelope.data.type) && !RecordBody.safeParse(raw).success) {
    throw damaged("This record lacks fields of its type.");
  }
  return raw as WholeRecord;
}

export function withoutDetail(record: WholeRecord): LedgerRecord {
  const { detail: _detail, ...rest } = record as WholeRecord & { detail?: unknown };
  return (record.type === "verdict" ? { ...rest, change: changeIn(record.detail.patch) } : rest) as LedgerRecord;
}
