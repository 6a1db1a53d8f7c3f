import pLimit from "p-limit";
import type { Call } from "../core/call.js";
import { type Bench, runTrial, type TrialResult, type TrialSpec } from "./trial.js";

/** Runs trials somewhere. It decides how many run at once; the caller may hand it any number. */
export interface Executor {
  run(spec: TrialSpec, call: Call): Promise<TrialResult>;
  close(): Promise<void>;
}

export function localExecutor(bench: Bench, concurrency: number): Executor {
  // A trial's deadline starts with the trial, so it must not begin by waiting behind others for a local model.
  const limit = pLimit(Math.min(concurrency, bench.agent.parallel ?? concurrency));
  const stopped: TrialResult = {
    agentTokens: 0,
    ms: 0,
    model: null,
    fault: { kind: "aborted", message: "The run was stopped." },
  };
  return {
    run: (spec, call) => limit(() => (call.signal.aborted ? stopped : runTrial(bench, spec, call))),
    close: () => bench.agent.close(),
  };
}
