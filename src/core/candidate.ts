import { z } from "zod";
import { Moved } from "./bindings.js";
import { Proposal } from "./proposal.js";

export const Verdict = z.enum(["improved", "leaner", "regressed", "no-gain", "inconclusive", "invalid"]);
export type Verdict = z.infer<typeof Verdict>;

export function isQueued(verdict: Verdict): boolean {
  return verdict === "improved" || verdict === "leaner";
}

/** `manual`: an operator's choice of cases or judgment. `eval`: an exact suite version. `canary`: a tagged cohort. */
export const Mode = z.enum(["manual", "eval", "canary"]);
export type Mode = z.infer<typeof Mode>;

/** The cases, by id, that a change mends and those that it gives up. */
export const Trade = z.object({ gained: z.array(z.string()), lost: z.array(z.string()) });
export type Trade = z.infer<typeof Trade>;

/** What is recorded of a candidate. Its state is never recorded. */
export const CandidateFacts = z.object({
  skill: z.string(),
  /** The candidate that this one builds on. */
  parent: z.string().nullable(),
  /** The candidate that a retest rebased to make this one. */
  replaces: z.string().optional(),
  base: z.string(),
  /** Null when the proposal could not be applied. */
  version: z.string().nullable(),
  /** Null for an invalid candidate. */
  branch: z.string().nullable(),
  verdict: Verdict,
  reasons: z.array(z.string()),
  trials: z.number(),
  /** `agent`: proposed over MCP. */
  author: z.enum(["improver", "owner", "agent", "ablation"]),
  /** The author's reason for the change. */
  why: z.string(),
  /** Null for a handwritten change. */
  proposal: Proposal.nullable(),
  /** Things that a reviewer should look at. */
  notes: z.array(z.string()),
  /** What the verdict does not show. */
  limits: z.array(z.string()),
  mode: Mode,
  /** Present on a `regressed` candidate that gains enough to be offered to the owner. */
  trade: Trade.optional(),
  /** The candidate at the top of its stack, if this one was proved and guarded only as a part of that. */
  guardedIn: z.string().optional(),
  /** The versions of the co-deployed skills beside which it was guarded, by name: the active one, then any queued one. */
  guardedWith: z.record(z.string(), z.array(z.string())).optional(),
});

export const Candidate = z.object({
  id: z.string(),
  ...CandidateFacts.shape,
  state: z.enum(["queued", "offered", "dropped", "adopted", "rejected", "stale", "rolled-back"]),
  /** What has changed since the verdict, for a candidate that is not yet decided. */
  moved: z.array(Moved),
  /** Whose queue it is in. */
  owners: z.array(z.string()),
  at: z.string(),
});
export type Candidate = z.infer<typeof Candidate>;

/** Starts the note on a lower change of a stack that did harm when it was guarded by itself. */
export const HARMS_ALONE = "Do not adopt it without the changes above it.";

export const isHarmNote = (note: string): boolean => note.startsWith(HARMS_ALONE);

/** Whether the owner has yet to decide on it. */
export function waits({ state }: Pick<Candidate, "state">): boolean {
  return state === "queued" || state === "offered" || state === "stale";
}

/** For each changed file of a skill, the hashes of its bytes in `ledger/files/`. Null: the file does not exist. */
export const Changes = z.record(
  z.string(),
  z.object({ before: z.string().nullable(), after: z.string().nullable(), executable: z.boolean() }),
);
export type Changes = z.infer<typeof Changes>;
