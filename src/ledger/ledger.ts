import { type BodyOf, type LedgerRecord, RECORD_TYPES, type RecordType, type WholeRecord } from "../core/record.js";
import { readRecord, recordPath, seal, withoutDetail, writeRecord } from "./record-file.js";
import { indexedRecords } from "./record-index.js";
import { Rosters } from "./rosters.js";

/** The records as they were when first read, and those added through this object since. */
export class Ledger {
  readonly root: string;
  readonly #rosters: Rosters;
  #records: LedgerRecord[] | undefined;

  /** `records` replaces the index, for callers that have read and verified the files themselves. */
  constructor(root: string, records?: LedgerRecord[]) {
    this.root = root;
    this.#rosters = new Rosters(root);
    this.#records = records?.map((record) => this.#rosters.opened(record));
  }

  /** Oldest first. Types that a later release added are left out. */
  records(): LedgerRecord[] {
    return this.#all().filter((record) => RECORD_TYPES.includes(record.type));
  }

  /** The whole record, with its detail, checked against its hash. */
  open<T extends RecordType>(record: { type: T } & Pick<LedgerRecord, "at" | "hash" | "parents">): WholeRecord<T> {
    return this.#rosters.opened(readRecord(this.root, recordPath(record))) as WholeRecord<T>;
  }

  /** The record that `append` would write, for a caller that must write it together with other files. */
  draft<T extends RecordType>(body: { type: T } & BodyOf<T>): WholeRecord<T> {
    return seal(this.#rosters.stored(body), this.#all()) as WholeRecord<T>;
  }

  append<T extends RecordType>(body: { type: T } & BodyOf<T>): WholeRecord<T> {
    const record = this.draft<T>(body);
    writeRecord(this.root, record);
    this.#all().push(this.#rosters.opened(withoutDetail(record)));
    return this.#rosters.opened(record);
  }

  #all(): LedgerRecord[] {
    this.#records ??= indexedRecords(this.root).map((record) => this.#rosters.opened(record));
    return this.#records;
  }
}
