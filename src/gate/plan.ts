import type { Outcome } from "../core/grade.js";

export interface Count {
  passed: number;
  failed: number;
}

/** Whole trials, and each check by itself where a case has several or a grader prints a score. */
export interface Tally extends Count {
  checks?: Count[];
}

/** What came of one trial. `unrun`: the budget ended, or the run was interrupted. */
export interface Observation {
  outcome: Outcome | "unrun";
  /** An error that the version under test may have caused itself, such as a timeout. */
  own?: boolean;
  /** Each check from 0 to 1. One that is absent counts as the trial's outcome. */
  scores?: (number | null)[];
  tokens?: number;
  /** Whether the changed skill was loaded, where the agent reports it. */
  loaded?: boolean;
}

/** Trials that may run at once. Their observations come back in the same order, however they finish. */
export interface Batch<Ask> {
  phase: string;
  asks: Ask[];
}

/** A procedure that asks for trials and ends with an answer. It does no input or output of its own. */
export type Plan<Ask, Answer> = Generator<Batch<Ask>, Answer, Observation[]>;
