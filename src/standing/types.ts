import { z } from "zod";
import { Finding } from "../core/finding.js";

/** From best to worst. */
export const RUN_STATES = ["proven", "inputs-unchanged", "not-run", "stale", "failing"] as const;
const RunState = z.enum(RUN_STATES);
export type RunState = z.infer<typeof RunState>;

export const Provenance = z.object({
  origin: z.string(),
  id: z.string(),
  relation: z.enum(["adapted", "reimplemented", "merged"]),
});
export type Provenance = z.infer<typeof Provenance>;

export const Standing = z.object({
  name: z.string(),
  path: z.string(),
  version: z.string(),
  valid: z.boolean(),
  /** From `metadata.status`. Only an active skill owes anything. */
  status: z.enum(["active", "draft", "deprecated"]),
  tested: z.enum([...RUN_STATES, "none"]),
  /** Null, here and below, means unknown. */
  documented: z.boolean().nullable(),
  enforced: z.boolean().nullable(),
  used: z.boolean().nullable(),
  cases: z.object({ regression: z.number(), heldout: z.number() }),
  /** Why the config lets it go without a suite. */
  waiver: z.string().nullable(),
  provenance: Provenance.nullable(),
  /** The candidates that wait for a decision. An `offered` one is a trade, which gives some cases up. */
  waiting: z.array(z.object({ id: z.string(), state: z.enum(["queued", "offered", "stale"]), why: z.string() })),
  findings: z.array(Finding),
});
export type Standing = z.infer<typeof Standing>;

export const TestEvidence = z.object({
  kind: z.enum(["suite", "file"]),
  path: z.string(),
  state: RunState,
  why: z.string(),
  /** The run that decides the state. */
  run: z.object({ record: z.string(), at: z.string(), commit: z.string().nullable(), summary: z.string() }).nullable(),
});
export type TestEvidence = z.infer<typeof TestEvidence>;

export const GateEvidence = z.object({
  file: z.string(),
  job: z.string().nullable(),
  /** The commands that lead from the job to `ratchet verify`. */
  via: z.array(z.string()),
  enforces: z.boolean().nullable(),
  why: z.string(),
});
export type GateEvidence = z.infer<typeof GateEvidence>;

export const Use = z.object({
  kind: z.enum(["reference", "installed", "plugin"]),
  file: z.string(),
  line: z.number().nullable(),
});
export type Use = z.infer<typeof Use>;

export const Explained = Standing.extend({
  evidence: z.object({
    tested: z.array(TestEvidence),
    documented: z.object({ page: z.string(), state: z.enum(["tracked", "untracked", "missing"]) }),
    enforced: z.array(GateEvidence),
    used: z.array(Use),
  }),
});
export type Explained = z.infer<typeof Explained>;

/** `findings` are about no listed skill. */
export const Standings = z.object({ skills: z.array(Standing), findings: z.array(Finding) });
export type Standings = z.infer<typeof Standings>;
