import { z } from "zod";

export const Outcome = z.enum(["pass", "fail", "error", "ungraded"]);
export type Outcome = z.infer<typeof Outcome>;

export const CheckResult = z.object({
  /** The check in a few words, such as `contains "total"`. */
  check: z.string(),
  outcome: Outcome,
  /** A sentence; empty for a scripted pass. For a judgment, the judge's evidence. */
  why: z.string(),
  /** From 0 to 1, where a grader printed one. */
  score: z.number().optional(),
});
export type CheckResult = z.infer<typeof CheckResult>;

export const Grade = z.object({
  outcome: Outcome,
  checks: z.array(CheckResult),
  /** One for each prose criterion. They move the outcome only where the suite lets the judge gate. */
  judgments: z.array(CheckResult),
  /**
   * What the gate scores: each check that gates, from 0 to 1, in the same order in every trial of a case in an arm.
   * Null where it gave no grade. All are 0 when the agent gave no answer. Absent in transcripts of earlier releases.
   */
  scores: z.array(z.object({ check: z.string(), score: z.number().nullable() })).optional(),
});
export type Grade = z.infer<typeof Grade>;
