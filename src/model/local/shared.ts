import type { Emit } from "../../core/events.js";
import type { Engine } from "./engine.js";
import type { Source } from "./source.js";

/** A hold on a loaded model. The model is unloaded when its last lease is released. */
export interface Lease {
  engine: Promise<Engine>;
  release(): Promise<void>;
}

const loaded = new Map<string, { engine: Promise<Engine>; stop: AbortController; leases: number }>();
let queue: Promise<unknown> = Promise.resolve();

/** Runs one job at a time in this process, whatever the model: each job takes every core. */
export function inTurn<T>(job: () => Promise<T>): Promise<T> {
  const result = queue.then(job);
  queue = result.catch(() => {});
  return result;
}

/** Loading belongs to no one call, so a trial's deadline does not throw half a download away. */
export function lease(source: Source, emit: Emit): Lease {
  let entry = loaded.get(source.gguf);
  if (!entry) {
    const stop = new AbortController();
    const engine = inTurn(async () => (await import("./engine.js")).openEngine(source, emit, stop.signal));
    entry = { engine, stop, leases: 0 };
    loaded.set(source.gguf, entry);
  }
  const held = entry;
  held.leases++;
  return {
    engine: held.engine,
    async release() {
      if (--held.leases) return;
      loaded.delete(source.gguf);
      held.stop.abort();
      const engine = await held.engine.catch(() => null);
      if (engine) await inTurn(engine.close);
    },
  };
}
