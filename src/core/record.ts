import { z } from "zod";
import { Bindings } from "./bindings.js";
import { CandidateFacts, Changes, Mode, Trade } from "./candidate.js";
import { Spent } from "./events.js";
import { Arms, Evidence, MeasuredCell, Triggers } from "./evidence.js";

export const RECORD_FORMAT = 1;

export const Envelope = z.object({
  format: z.number(),
  /** Covers every other field. */
  hash: z.string(),
  at: z.iso.datetime(),
  /** The latest records that the writer knew. Clones that both wrote leave several, and the next record joins them. */
  parents: z.array(z.string()),
  type: z.string(),
});

export const Stop = z.enum(["calls", "usd", "minutes", "interrupted", "outage"]);
export type Stop = z.infer<typeof Stop>;

export const Sandboxing = z.enum(["bubblewrap", "seatbelt", "none"]);

/** Closes one command that called a model, and seals its trials. */
const RunBody = z.object({
  type: z.literal("run"),
  run: z.string(),
  command: z.string(),
  complete: z.boolean(),
  spent: Spent,
  /** How long it took, and what stopped it early. */
  ms: z.number().optional(),
  stopped: Stop.nullable().optional(),
  /** For a night: its outcome in one line, and with nothing queued, why. */
  summary: z.string().optional(),
  /** The hash of each of its files in `ledger/trials/`. A resumed run has several. */
  trials: z.record(z.string(), z.string()),
  ...Bindings.pick({ agent: true, model: true, answered: true }).shape,
});

export const Measurement = z.object({
  arms: Arms,
  /** The pass rate alone minus the pass rate without the skill, on cases graded in both. */
  lift: z.number().nullable(),
  /** The cases that failed most of their runs in an arm with the skill. */
  failing: z.array(z.string()),
  /** False when errors or a stop left trials unrun, or nothing was graded. */
  complete: z.boolean(),
  triggers: Triggers.nullable(),
  notes: z.array(z.string()),
});

const MeasurementBody = z.object({
  type: z.literal("measurement"),
  run: z.string(),
  skill: z.string(),
  mode: Mode,
  bindings: Bindings,
  sandbox: Sandboxing,
  /** HEAD, if nothing outside `ledger/` and `candidates/` differed from it. */
  commit: z.string().nullable(),
  /** Whether every case ran in every arm that has the skill. */
  whole: z.boolean(),
  ...Measurement.shape,
  detail: z.object({
    cells: z.array(MeasuredCell),
    /** The tools that the agent called while it had the skill. */
    tools: z.array(z.string()),
  }),
});

export const Proof = z.object({
  wealth: z.array(z.number()),
  value: z.number(),
  threshold: z.number(),
  pairs: z.number(),
  /** Which proof on the active version this is, from 1. It sets the threshold. */
  nth: z.number().optional(),
  /** The version that the gain was proved against, where that is not the candidate's own base. */
  against: z.string().optional(),
});
export type Proof = z.infer<typeof Proof>;

const VerdictBody = z.object({
  type: z.literal("verdict"),
  run: z.string(),
  candidate: z.string(),
  ...CandidateFacts.shape,
  /** The reason as an improver may hear it: it says nothing of held-out cases. */
  feedback: z.string(),
  /** What `changeIn` makes of the patch. It is derived when the record is read. */
  change: z.string().nullable().optional(),
  bindings: Bindings,
  sandbox: Sandboxing,
  proof: Proof.nullable(),
  /** The held-out cases that the gate consulted, by `boundHash` of the case's hash. */
  consulted: z.array(z.string()),
  detail: z.object({ patch: z.string(), changes: Changes, evidence: Evidence.nullable() }),
});

export const Handoff = z.object({
  reason: z.string(),
  tried: z.array(z.object({ id: z.string(), why: z.string(), verdict: z.string(), reason: z.string() })),
  failing: z.array(z.object({ cause: z.string(), cases: z.array(z.string()) })),
  /** Whether the attempts suggest that no wording will fix it, so that a tool or a verifier is needed. */
  beyondWording: z.boolean(),
  advice: z.array(z.string()),
});
export type Handoff = z.infer<typeof Handoff>;

export const LoopOutcome = z.enum(["queued", "handoff", "nothing-to-fix"]);

/** How one skill's improvement loop ended. */
const LoopBody = z.object({
  type: z.literal("loop"),
  run: z.string(),
  skill: z.string(),
  outcome: LoopOutcome,
  bindings: Bindings,
  /** The version that it ended on: the last queued candidate's, or the active one. */
  version: z.string(),
  stopped: Stop.nullable(),
  candidates: z.array(z.string()),
  handoff: Handoff.nullable(),
  /** How many proofs have been begun on the active version, in all. */
  proofs: z.number().optional(),
  /** Whether every repeat agreed. */
  steady: z.boolean().optional(),
});

/** Queued candidates of several skills, guarded together. */
const JointBody = z.object({
  type: z.literal("joint"),
  run: z.string(),
  candidates: z.array(z.object({ id: z.string(), skill: z.string(), version: z.string() })),
  verdict: z.enum(["held", "regressed", "inconclusive"]),
  reasons: z.array(z.string()),
  consulted: z.array(z.string()),
});

/** Evidence that queues nothing, such as a check or an ablation. `kind` says which, and so the shape of `detail`. */
const StudyBody = z.object({
  type: z.literal("study"),
  kind: z.string(),
  run: z.string().nullable(),
  skill: z.string(),
  mode: Mode,
  bindings: Bindings,
  summary: z.string(),
  consulted: z.array(z.string()),
  detail: z.unknown(),
});

/** One run of a test file outside Ratchet. */
const TestBody = z.object({
  type: z.literal("test"),
  skill: z.string(),
  file: z.string(),
  passed: z.number(),
  failed: z.number(),
  skipped: z.number(),
  commit: z.string().nullable(),
  /** The skill's version and the test file's hash. */
  version: z.string(),
  fileHash: z.string(),
});

const decisionFields = {
  skill: z.string(),
  /** Oldest first. An adoption takes a candidate's ancestors with it. */
  candidates: z.array(z.string()),
  by: z.string(),
  reason: z.string(),
  /** The active version before the decision, and after it. Null if the skill no longer exists. */
  baseline: z.string().nullable(),
  version: z.string().nullable(),
  /** The address of the pull request whose merging or closing this records. */
  pullRequest: z.string().optional(),
};
const AdoptBody = z.object({
  type: z.literal("adopt"),
  ...decisionFields,
  forced: z.boolean(),
  changes: Changes,
  /** For a trade: the cases that it mends, and those that the owner gave up. */
  trade: Trade.optional(),
  /** The commit that brought the version in, where Ratchet did not make it. */
  commit: z.string().optional(),
  /** Earlier adoptions that the skill's bytes had already taken back. */
  reverted: z.array(z.string()).optional(),
});
const RejectBody = z.object({
  type: z.literal("reject"),
  ...decisionFields,
  /** What was turned down, so that the rejection holds where git brings it without the verdicts. */
  rejects: z.array(VerdictBody.pick({ version: true, change: true })).optional(),
});
const RollbackBody = z.object({ type: z.literal("rollback"), ...decisionFields, undoes: z.string() });

/** Makes the ledger whole after git has moved or dropped a part of it. */
const RepairBody = z.object({
  type: z.literal("repair"),
  by: z.string(),
  reason: z.string(),
  /** Files that were brought back from git's history. */
  restored: z.array(z.string()),
  /** What is known to be gone: a file by its path, a record by the start of its hash. */
  gone: z.array(z.string()),
  /** The rejections and rollbacks that no longer hold, since their change was kept. */
  overrules: z.array(z.string()),
  /** The adoptions that the skills' bytes had taken back. */
  reverted: z.array(z.string()),
});

/** What a pull request offers, and in the end how it left. A decision that it led to is a record of its own. */
const PublicationBody = z.object({
  type: z.literal("publication"),
  skill: z.string(),
  candidates: z.array(z.string()),
  number: z.number(),
  url: z.string(),
  state: z.enum(["open", "merged", "edited", "closed", "withdrawn"]),
});

export const RecordBody = z.discriminatedUnion("type", [
  RunBody,
  MeasurementBody,
  VerdictBody,
  LoopBody,
  JointBody,
  StudyBody,
  TestBody,
  AdoptBody,
  RejectBody,
  RollbackBody,
  RepairBody,
  PublicationBody,
]);
export type RecordBody = z.infer<typeof RecordBody>;
export type RecordType = RecordBody["type"];
export const RECORD_TYPES: readonly string[] = RecordBody.options.map((body) => body.shape.type.value);

export type BodyOf<T extends RecordType> = Extract<RecordBody, { type: T }>;
export type WholeRecord<T extends RecordType = RecordType> = Omit<z.infer<typeof Envelope>, "type"> & BodyOf<T>;

/** A record without its `detail`, which only `Ledger.open` reads. */
export type LedgerRecord<T extends RecordType = RecordType> = T extends RecordType
  ? Omit<WholeRecord<T>, "detail">
  : never;
export type VerdictRecord = LedgerRecord<"verdict">;

export const isProved = (proof: VerdictRecord["proof"]): boolean => proof !== null && proof.value >= proof.threshold;

export function recordsOf<T extends RecordType>(records: readonly LedgerRecord[], type: T): LedgerRecord<T>[] {
  return records.filter((record) => record.type === type) as LedgerRecord<T>[];
}

const envelope = Envelope.omit({ type: true }).shape;
export const TestRecord = TestBody.extend(envelope);
export const AdoptRecord = AdoptBody.extend(envelope);
export const RejectRecord = RejectBody.extend(envelope);
export const RollbackRecord = RollbackBody.extend(envelope);
export const RepairRecord = RepairBody.extend(envelope);

/** Any record, as commands list it. */
export const ListedRecord = z.discriminatedUnion("type", [
  RunBody.extend(envelope),
  MeasurementBody.omit({ detail: true }).extend(envelope),
  VerdictBody.omit({ detail: true }).extend(envelope),
  LoopBody.extend(envelope),
  JointBody.extend(envelope),
  StudyBody.omit({ detail: true }).extend(envelope),
  TestRecord,
  AdoptRecord,
  RejectRecord,
  RollbackRecord,
  RepairRecord,
  PublicationBody.extend(envelope),
]);

/** The latest run that tried to improve skills. */
export function lastNight(records: readonly LedgerRecord[]): LedgerRecord<"run"> | undefined {
  return recordsOf(records, "run").findLast(({ command }) => command === "sweep" || command === "improve");
}
