// What the ledger holds about the judge: its probes, and the owner's word on its judgments.
import type { z } from "zod";
import { type LedgerRecord, recordsOf } from "../core/record.js";
import { CorrectionDetail, type Probed, ProbesDetail } from "../core/studies.js";
import type { Ledger } from "../ledger/ledger.js";

const opened = new WeakMap<LedgerRecord, unknown>();

/** The details of one skill's studies of one kind, oldest first. */
function studiesOf<T>(ledger: Ledger, skill: string, kind: string, schema: z.ZodType<T>): (T & { hash: string })[] {
  return recordsOf(ledger.records(), "study")
    .filter((record) => record.kind === kind && record.skill === skill)
    .flatMap((record) => {
      if (!opened.has(record)) opened.set(record, ledger.open(record).detail);
      const { data } = schema.safeParse(opened.get(record));
      return data ? [{ ...data, hash: record.hash }] : [];
    });
}

/** By each criterion's key. Where two clones both probed one, a failure stands. */
export function probesOf(ledger: Ledger, skill: string): Map<string, Probed> {
  const all = studiesOf(ledger, skill, "probes", ProbesDetail).flatMap(({ criteria }) => Object.entries(criteria));
  return new Map([...all, ...all.filter(([, { flaw }]) => flaw)]);
}

/** The owner's latest word on each judgment, oldest first. */
export function correctionsOf(ledger: Ledger, skill: string): (CorrectionDetail & { hash: string })[] {
  const all = studiesOf(ledger, skill, "judgment", CorrectionDetail);
  return [...new Map(all.map((each) => [`${each.case} ${each.transcript} ${each.criterion}`, each])).values()];
}

/** The records in which the owner overruled the judge. They change how it grades, so evidence is bound to them. */
export function overrulings(ledger: Ledger, skill: string): string[] {
  return correctionsOf(ledger, skill).flatMap(({ outcome, said, hash }) => (outcome === said ? [] : hash));
}
