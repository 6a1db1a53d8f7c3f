import type { Call } from "../core/call.js";
import { poolFor, STOPPED, unrun } from "./pool.js";
import { type Bench, runTrial, type TrialResult, type TrialSpec } from "./trial.js";

/** Runs trials somewhere. It decides how many run at once; the caller may hand it any number. */
export interface Executor {
  run(spec: TrialSpec, call: Call, phase: string): Promise<TrialResult>;
  /** How many trials it can use at once. Absent where it wants all that there are, as a batch does. */
  readonly width?: number;
  close(): Promise<void>;
}

export function localExecutor(bench: Bench, concurrency: number): Executor {
  const limit = poolFor(bench, concurrency);
  return {
    run: (spec, call) => limit(() => (call.signal.aborted ? unrun(STOPPED) : runTrial(bench, spec, call))),
    width: limit.concurrency,
    close: () => bench.agent.close(),
  };
}
