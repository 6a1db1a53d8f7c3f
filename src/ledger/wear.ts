import type { LedgerRecord } from "../core/record.js";

/** How often each held-out case was consulted, by `boundHash` of the case's hash. */
export function heldoutWear(records: readonly LedgerRecord[]): Map<string, number> {
  const wear = new Map<string, number>();
  for (const record of records) {
    if ("consulted" in record) for (const hash of record.consulted) wear.set(hash, (wear.get(hash) ?? 0) + 1);
  }
  return wear;
}
