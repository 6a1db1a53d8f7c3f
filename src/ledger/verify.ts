import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { type Changes, isQueued } from "../core/candidate.js";
import type { Evidence } from "../core/evidence.js";
import type { Finding } from "../core/finding.js";
import type { LedgerRecord, WholeRecord } from "../core/record.js";
import { RatchetError } from "../util/errors.js";
import { entriesOf, git } from "../util/git.js";
import { short } from "../util/hash.js";
import { plural } from "../util/text.js";
import { listFiles, RECORDS, readRecord, recordPath, withoutDetail } from "./record-file.js";
import { loadFile } from "./stored-files.js";
import { CITED, citedPath, readTranscript } from "./transcripts.js";
import { allTrialFiles, hashTrialFile } from "./trial-file.js";

export interface Verification {
  /** The records that are intact, read from their files and not from the index. */
  records: LedgerRecord[];
  findings: Finding[];
}

const RESTORE = "Restore it from git.";
const broken = (code: string, file: string, message: string, fix = RESTORE): Finding => ({
  level: "error",
  code,
  file,
  message,
  fix,
});

/** Checks every record against its hash and its parents, and every file that a record cites. */
export function verifyLedger(root: string): Verification {
  const records: LedgerRecord[] = [];
  const findings: Finding[] = [];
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
    if (record.type === "run") {
      for (const [trials, hash] of Object.entries(record.trials)) {
        sealed.add(trials);
        if (!trialFiles.has(trials)) findings.push(broken("trials-missing", trials, "These trials are missing."));
        else if (hashTrialFile(root, trials) !== hash) {
          findings.push(broken("trials-altered", trials, "These trials have been altered."));
        }
      }
    }
    if (record.type === "verdict" && isQueued(record.verdict)) {
      for (const hash of citedBy(record.detail.evidence)) {
        const path = citedPath(record.run, hash);
        if (!existsSync(join(root, path)))
          findings.push(broken("transcript-missing", path, "This transcript is missing."));
      }
    }
  }

  for (const hash of stored) attempt(() => loadFile(root, hash), "file-altered", findings);
  for (const file of listFiles(root, CITED).flatMap((run) => listFiles(root, run))) {
    if (!readTranscript(join(root, file), basename(file, ".json.gz"))) {
      findings.push(broken("transcript-altered", file, "This transcript has been altered."));
    }
  }
  const present = new Set(files.map((file) => file.slice(-17, -5)));
  for (const record of records) {
    for (const parent of record.parents.filter((hash) => !present.has(hash.slice(0, 12)))) {
      const message = `The record before this one, ${short(parent)}, is missing.`;
      findings.push(broken("record-missing", recordPath(record), message));
    }
  }
  for (const file of [...trialFiles].filter((file) => !sealed.has(file))) {
    const message = "No record seals these trials: their run is still going, or was killed.";
    findings.push({ level: "warning", code: "run-unsealed", file, message, fix: "Run its command with --resume." });
  }
  return { records, findings };
}

/** No later record names the newest ones, so only git can tell that one of those was deleted. */
export async function deletedRecords(root: string): Promise<Finding[]> {
  const log = await git(root, ["log", "-z", "--format=", "--name-only", "--relative", "--no-renames", "--", RECORDS]);
  const deleted = [...new Set(entriesOf(log).map((file) => file.trim()))].filter(
    (file) => file.endsWith(".json") && !existsSync(join(root, file)),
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
