import type { LedgerRecord } from "../../core/record.js";
import { recordText } from "../../core/record-text.js";

export function view(record: LedgerRecord): string {
  return `${recordText(record)}\nCommitted, with the ledger.`;
}
