import pLimit from "p-limit";
import type { Call } from "../core/call.js";
import type { Config } from "../core/config.js";
import type { RoleContext, Roles } from "./roles.js";
import { type Bench, runTrial, type TrialResult, type TrialSpec } from "./trial.js";

/** Runs trials somewhere. It decides how many run at once; the caller may hand it any number. */
export interface Executor {
  run(spec: TrialSpec, call: Call, phase: string): Promise<TrialResult>;
  close(): Promise<void>;
}

/** Where a command's trials run, if not in the local pool. */
export interface Placement {
  /** The address of the Redis that workers read. */
  queue?: string;
  /** Use the provider's batch API where a trial allows it. */
  batch?: boolean;
}

export async function openExecutor(config: Config, roles: Roles, _context: RoleContext & Placement): Promise<Executor> {
  return localExecutor(await roles.bench(), config.concurrency);
}

function localExecutor(bench: Bench, concurrency: number): Executor {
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
