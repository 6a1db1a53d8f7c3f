import { hasBatches } from "../batch/receipts.js";
import type { Config } from "../core/config.js";
import { type Executor, localExecutor } from "../trial/executor.js";
import type { RoleContext, Roles } from "../trial/roles.js";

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
    return (await import("../workers/executor.js")).queueExecutor(config, await roles.sandbox(), {
      ...context,
      queue,
    });
  }
  // What a run has paid for is collected on resumption, with or without the flag.
  if (!batch && !(resume && hasBatches(root))) return direct();
  return (await import("../batch/executor.js")).batchExecutor(config, roles, { ...context, batch }, direct);
}
