import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { type Changes, isQueued } from "../core/candidate.js";
import type { Evidence } from "../core/evidence.js";
import type { Finding } from "../core/finding.js";
import { type LedgerRecord, recordsOf, type WholeRecord } from "../core/record.js";
import { RatchetError } from "../util/errors.js";
import { entriesOf, git } from "../util/git.js";
import { short } from "../util/hash.js";
import { plural } from "../util/text.js";
import { listFiles, RECORDS, readRecord, recordPath, withoutDetail } from "./record-file.js";
import { FILES, loadFile } from "./stored-files.js";
import { CITED, citedPath, readTranscript } from "./transcripts.js";
import { allTrialFiles, hashTrialFile } from "./trial-file.js";

export interface Verification {
  /** The records that are intact, read from their files and not from the index. */
  records: LedgerRecord[];
  findings: Finding[];
  /** What is cited and not here, unless a repair noted it as gone: a file by its path, a record by `recordKey`. */
  missing: string[];
}

export const REPAIR = "Run `ratchet ledger repair`.";
const broken = (code: string, file: string, message: string): Finding => ({
  level: "error",
  code,
  file,
  message,
  fix: REPAIR,
});

/** Git drops files in everyday use, and never changes one. So only these findings stop a decision. */
export const isAltered = ({ code }: Finding): boolean => code.endsWith("-altered");

/** The start of a record's hash, from its file's name. */
export const recordKey = (file: string): string => file.slice(-17, -5);

const goneOf = (records: LedgerRecord[]): Set<string> =>
  new Set(recordsOf(records, "repair").flatMap((record) => record.gone));

/** Checks every record against its hash and its parents, and every file that a record cites. */
export function verifyLedger(root: string): Verification {
  const records: LedgerRecord[] = [];
  const findings: Finding[] = [];
  const absent = new Map<string, Finding>();
  const isHere = (file: string, code: string, message: string, here = existsSync(join(root, file))): boolean => {
    if (!here) absent.set(file, broken(code, file, message));
    return here;
  };
  const sealed = new Set<string>();
  const stored = new Set<string>();
  const trialFiles = new Set(allTrialFiles(root));
  const files = listFiles(root, RECORDS).filter((file) => file.endsWith(".json"));

  for (const file of files) {
    const record = attempt(() => readRecord(root, file), "record-altered", findings);
    if (!record) continue;
    records.push(withoutDetail(record));
    for (const { before, after } of Object.values(changesOf(record))) {
      for (const hash of [before, after]) if (hash) stored.add(hash);
    }
    if ("bindings" in record && record.bindings.roster) stored.add(record.bindings.roster);
    for (const [trials, hash] of Object.entries(record.type === "run" ? record.trials : {})) {
      sealed.add(trials);
      if (!isHere(trials, "trials-missing", "These trials are missing.", trialFiles.has(trials))) continue;
      if (hashTrialFile(root, trials) !== hash)
        findings.push(broken("trials-altered", trials, "These trials have been altered."));
    }
    if (record.type === "verdict" && isQueued(record.verdict)) {
      for (const hash of citedBy(record.detail.evidence))
        isHere(citedPath(record.run, hash), "transcript-missing", "This transcript is missing.");
    }
  }

  for (const hash of stored) {
    if (isHere(`${FILES}/${hash}`, "file-missing", "This file is missing."))
      attempt(() => loadFile(root, hash), "file-altered", findings);
  }
  for (const file of listFiles(root, CITED).flatMap((run) => listFiles(root, run))) {
    if (!readTranscript(join(root, file), basename(file, ".json.gz"))) {
      findings.push(broken("transcript-altered", file, "This transcript has been altered."));
    }
  }
  const present = new Set(files.map(recordKey));
  for (const record of records) {
    for (const parent of record.parents.filter((hash) => !present.has(hash.slice(0, 12)))) {
      const message = `The record before this one, ${short(parent)}, is missing.`;
      absent.set(parent.slice(0, 12), broken("record-missing", recordPath(record), message));
    }
  }
  for (const key of goneOf(records)) absent.delete(key);
  findings.push(...absent.values());
  for (const file of [...trialFiles].filter((file) => !sealed.has(file))) {
    const message = "No record seals these trials: their run is still going, or was killed.";
    findings.push({ level: "warning", code: "run-unsealed", file, message, fix: "Run its command with --resume." });
  }
  return { records, findings, missing: [...absent.keys()] };
}

/** No later record names the newest ones, so only git can tell that one of those was deleted. */
export async function deletedRecords(root: string, records: LedgerRecord[]): Promise<Finding[]> {
  const log = await git(root, ["log", "-z", "--format=", "--name-only", "--relative", "--no-renames", "--", RECORDS]);
  const gone = goneOf(records);
  const deleted = [...new Set(entriesOf(log).map((file) => file.trim()))].filter(
    (file) => file.endsWith(".json") && !existsSync(join(root, file)) && !gone.has(recordKey(file)),
  );
  // Names start with the time. Had the present records been built on older ones, they would name them as parents.
  const [oldest = ""] = listFiles(root, RECORDS);
  const earlier = deleted.filter((file) => file < oldest).length;
  const message = `The ledger was started anew. Git's history holds ${plural(earlier, "record")} from before that.`;
  return [
    ...deleted
      .filter((file) => file >= oldest)
      .map((file) => broken("record-deleted", file, "This record was committed and has since been deleted.")),
    ...(earlier > 0 ? [{ level: "warning" as const, code: "ledger-restarted", message }] : []),
  ];
}

/** The transcripts that a reviewer is shown: those of the cells that changed, were suspected, or still fail. */
export function citedBy(evidence: Evidence | null): Set<string> {
  const telling = evidence?.cells.filter(({ mark, after }) => (mark && mark !== "skipped") || after.failed > 0) ?? [];
  return new Set(telling.flatMap(({ before, after }) => [before.transcript ?? [], after.transcript ?? []].flat()));
}

function changesOf(record: WholeRecord): Changes {
  if (record.type === "verdict") return record.detail.changes;
  return record.type === "adopt" ? record.changes : {};
}

function attempt<T>(read: () => T, code: string, findings: Finding[]): T | null {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof RatchetError) || error.kind !== "refused") throw error;
    findings.push(broken(code, error.file ?? "", error.problem));
    return null;
  }
}
