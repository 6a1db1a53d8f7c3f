import { z } from "zod";
import type { Case, Check, SuiteSettings } from "./suite.js";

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

/** A piece of work on which the owner overruled the judge. */
export interface Example {
  work: string;
  outcome: "pass" | "fail";
  reason: string;
}

/** A prose check, with what the ledger knows of the judge on it. */
export type Criterion = Extract<Check, { kind: "judge" }> & {
  /** `failed`: it is judged, and does not gate. `pending`: it must gate, and cannot until it is probed. */
  probe?: "failed" | "pending";
  examples?: Example[];
};

export function criteriaOf({ checks }: Pick<Case, "checks">): Criterion[] {
  return checks.filter((check) => check.kind === "judge");
}

/** Whether a check counts toward a trial's outcome and its scores. */
export function gates(check: Check | Criterion, { judgeGates }: SuiteSettings): boolean {
  return check.kind !== "judge" || (judgeGates && !("probe" in check && check.probe === "failed"));
}
