import { statSync } from "node:fs";
import { join } from "node:path";
import { LowSync } from "lowdb";
import { DataFileSync } from "lowdb/node";
import type { LedgerRecord } from "../core/record.js";
import { sha256 } from "../util/hash.js";
import { SCRATCH, scratchFolder } from "../util/layout.js";
import { tryLock } from "../util/lock.js";
import { listFiles, RECORDS, readRecord, withoutDetail } from "./record-file.js";

/** By file: how the file looked when it was read, and its record. */
type Index = Record<string, { stamp: string; record: LedgerRecord }>;

// Raise this when a record's listed fields change, so that older indexes are rebuilt.
const INDEX_VERSION = 2;
const checksum = (body: string): string => sha256(`${INDEX_VERSION}${body}`);

/** Every record, oldest first. Only files that are new or have changed since the last call are read. */
export function indexedRecords(root: string): LedgerRecord[] {
  const files = listFiles(root, RECORDS).filter((file) => file.endsWith(".json"));
  if (files.length === 0) return [];
  const index = openIndex(root);
  const known = index.data;
  let changed = Object.keys(known).length !== files.length;
  index.data = {};
  for (const file of files) {
    const { size, ctimeMs } = statSync(join(root, file));
    const stamp = `${size} ${ctimeMs}`;
    const entry = known[file];
    if (entry?.stamp !== stamp) changed = true;
    index.data[file] = entry?.stamp === stamp ? entry : { stamp, record: withoutDetail(readRecord(root, file)) };
  }
  if (changed) save(root, index);
  return Object.values(index.data).map((entry) => entry.record);
}

function openIndex(root: string): LowSync<Index> {
  // The checksum stands at a fixed place, so that damage is found without validating every entry.
  const start = '{"checksum":"'.length;
  const adapter = new DataFileSync<Index>(join(root, SCRATCH, "index.json"), {
    stringify: (data) => {
      const body = JSON.stringify(data);
      return `{"checksum":"${checksum(body)}","records":${body}}`;
    },
    parse: (text) => {
      const body = text.slice(start + 64 + '","records":'.length, -1);
      return checksum(body) === text.slice(start, start + 64) ? JSON.parse(body) : {};
    },
  });
  const index = new LowSync<Index>(adapter, {});
  try {
    index.read();
  } catch {
    // An unreadable index is rebuilt like a missing one.
  }
  return index;
}

function save(root: string, index: LowSync<Index>): void {
  let release: (() => void) | null = null;
  try {
    scratchFolder(root);
    // lowdb has no lock. Whoever holds ours is writing the same content.
    release = tryLock(root, "index");
    if (release) index.write();
  } catch {
    // Reading must work on a read-only or full disk; the index only saves time.
  } finally {
    release?.();
  }
}
