import type { Call } from "../core/call.js";
import type { Config } from "../core/config.js";
import { hasBatches } from "./batch/receipts.js";
import { poolFor, STOPPED, unrun } from "./pool.js";
import type { RoleContext, Roles } from "./roles.js";
import { type Bench, runTrial, type TrialResult, type TrialSpec } from "./trial.js";

/** Runs trials somewhere. It decides how many run at once; the caller may hand it any number. */
export interface Executor {
  run(spec: TrialSpec, call: Call, phase: string): Promise<TrialResult>;
  /** How many trials it can use at once. Absent where it wants all that there are, as a batch does. */
  readonly width?: number;
  close(): Promise<void>;
}

/** Where a command's trials run, if not in the local pool. */
export interface Placement {
  /** The address of the Redis that workers read. */
  queue?: string;
  /** Use the provider's batch API where a trial allows it. */
  batch?: boolean;
}

export async function openExecutor(
  config: Config,
  roles: Roles,
  context: RoleContext & Placement & { run: string; resume?: boolean },
): Promise<Executor> {
  const { root, queue, batch = false, resume } = context;
  async function direct(): Promise<Executor> {
    if (queue === undefined) return localExecutor(await roles.bench(), config.concurrency);
    return (await import("./queue/executor.js")).queueExecutor(config, await roles.sandbox(), { ...context, queue });
  }
  // What a run has paid for is collected on resumption, with or without the flag.
  if (!batch && !(resume && hasBatches(root))) return direct();
  return (await import("./batch/executor.js")).batchExecutor(config, roles, { ...context, batch }, direct);
}

function localExecutor(bench: Bench, concurrency: number): Executor {
  const limit = poolFor(bench, concurrency);
  return {
    run: (spec, call) => limit(() => (call.signal.aborted ? unrun(STOPPED) : runTrial(bench, spec, call))),
    width: limit.concurrency,
    close: () => bench.agent.close(),
  };
}
