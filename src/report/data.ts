import type { Account } from "../candidate/account/types.js";
import type { Bindings, Moved } from "../core/bindings.js";
import type { Candidate } from "../core/candidate.js";
import type { Arms, Evidence } from "../core/evidence.js";
import type { Handoff, LedgerRecord, Stop, WholeRecord } from "../core/record.js";
import type { AblationDetail, ConflictsDetail, Judgment } from "../core/studies.js";
import type { GradedTranscript } from "../ledger/transcripts.js";

/** The newest of a list that may be long, and how many older ones are left out. */
export interface Recent<T> {
  items: T[];
  omitted: number;
}

/** One version's pass rate, from a run of the whole suite. */
export interface VersionPoint {
  version: string;
  at: string;
  arms: Arms;
  bindings: Bindings;
  /** `gate`: the trials that it was selected on, which may flatter it. */
  source: "measurement" | "gate";
  state: "active" | "earlier" | "queued";
}

export interface CandidateReport extends Candidate {
  run: string;
  account: Account;
  evidence: Evidence | null;
}

export interface Study<Detail> {
  at: string;
  summary: string;
  moved: Moved[];
  detail: Detail;
}

export interface SkillReport {
  name: string;
  description: string;
  /** Null for a skill that is only in the ledger now. */
  version: string | null;
  /** Why it cannot be loaded, or its suite cannot. */
  problem: string | null;
  versions: Recent<VersionPoint>;
  latest: (WholeRecord<"measurement"> & { moved: Moved[] }) | null;
  /** Those that wait come first. */
  candidates: Recent<CandidateReport>;
  waiting: number;
  /** `moved`: what has changed since. */
  handoff: (Handoff & { moved: Moved[]; stopped: Stop | null }) | null;
  ablation: Study<AblationDetail> | null;
  conflicts: Study<ConflictsDetail>[];
  judgments: Recent<Judgment>;
  history: Recent<LedgerRecord>;
}

/** The latest `sweep` or `improve`, and how it ended for each skill. */
export interface Night {
  run: LedgerRecord<"run">;
  outcomes: LedgerRecord<"loop">["outcome"][];
}

export interface ReportData {
  night: Night | null;
  /** Decisions that contradict each other, each with what to do. */
  clashes: string[];
  repository: string;
  at: string;
  records: number;
  skills: SkillReport[];
  /** Null when the transcript is not on this machine. */
  transcript(hash: string, run: string): GradedTranscript | null;
}

export function modelOf({ answered, model }: Bindings): string {
  return answered.join(", ") || model || "an agent that names no model";
}
