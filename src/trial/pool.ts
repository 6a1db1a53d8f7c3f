import pLimit, { type LimitFunction } from "p-limit";
import type { Bench, TrialResult } from "./trial.js";

export const STOPPED = { kind: "aborted", message: "The run was stopped." } as const;

/** The result of a trial whose agent gave no answer. */
export function unrun(fault: Extract<TrialResult, { fault: unknown }>["fault"]): TrialResult {
  return { agentTokens: 0, ms: 0, model: null, fault };
}

/** A trial's deadline starts with the trial, so it must not begin by waiting behind others for a local model. */
export function poolFor({ agent }: Bench, concurrency: number): LimitFunction {
  return pLimit(Math.min(concurrency, agent.parallel ?? concurrency));
}
