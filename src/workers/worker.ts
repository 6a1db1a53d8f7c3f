import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { hostname } from "node:os";
import pLimit from "p-limit";
import type { Emit } from "../core/events.js";
import { plural } from "../util/text.js";
import { JoinedRun, type WorkerContext } from "./joined-run.js";
import { BEAT_MS, readMessage, ToWorker } from "./messages.js";
import { ALL_WORKERS, channelOf, openLine, readAddress, removeEnded, within } from "./redis.js";

export interface WorkerSettings {
  queue: string;
  concurrency: number;
  /** The servers, besides the vendors' own, that this machine's keys may be sent to. */
  allowedUrls: string[];
}

/** Serves every run on the queue that it can, until the signal fires. Gives the number of trials that it finished. */
export async function work(
  { queue, concurrency, allowedUrls }: WorkerSettings,
  { emit, signal }: { emit: Emit; signal: AbortSignal },
): Promise<number> {
  const address = readAddress(queue);
  const worker = `${hostname()}-${randomBytes(4).toString("hex")}`;
  const { redis, listener } = await openLine(address, [channelOf(address, ALL_WORKERS), channelOf(address, worker)]);
  const context: WorkerContext = { worker, address, redis, slots: pLimit(concurrency), allowedUrls, emit };
  const runs = new Map<string, JoinedRun>();
  let leaving: Promise<unknown> = Promise.resolve();
  let trials = 0;
  let connected = true;

  function leave(run: string, ended: boolean): void {
    const joined = runs.get(run);
    if (!joined) return;
    runs.delete(run);
    const left = joined.close(ended).then(() => {
      trials += joined.trials;
    });
    leaving = Promise.all([leaving, left]);
  }

  function beat(): void {
    if (connected !== (redis.status === "ready")) {
      connected = !connected;
      const message = `Redis at ${address.shown} ${connected ? "is back" : "is out of reach. Waiting for it"}.`;
      emit({ type: "note", level: connected ? "info" : "warning", message });
    }
    for (const [run, joined] of runs) {
      void joined.beat().then((goesOn) => goesOn || runs.get(run) !== joined || leave(run, false));
    }
  }

  listener.on("message", (_channel, text) => {
    const message = readMessage(ToWorker, text);
    if (!message || signal.aborted) return;
    if (message.type === "end") leave(message.run, true);
    else if (message.type === "answer") for (const joined of runs.values()) joined.hear(message);
    else {
      const joined = runs.get(message.run) ?? new JoinedRun(message, context);
      runs.set(message.run, joined);
      void joined.offered();
    }
  });
  const timer = setInterval(beat, BEAT_MS);
  await within(BEAT_MS, removeEnded(redis, address));
  const message = `Worker ${worker} is waiting at ${address.shown}, for up to ${plural(concurrency, "trial")} at once.`;
  emit({ type: "note", level: "info", message });

  if (!signal.aborted) await once(signal, "abort");
  clearInterval(timer);
  for (const run of [...runs.keys()]) leave(run, false);
  await leaving;
  await within(BEAT_MS, redis.quit());
  redis.disconnect();
  listener.disconnect();
  return trials;
}
