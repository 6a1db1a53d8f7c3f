import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { hostname } from "node:os";
import pLimit from "p-limit";
import type { Emit } from "../core/events.js";
import { plural } from "../util/text.js";
import { BEAT_MS, readMessage, ToWorker } from "./messages.js";
import { ALL_WORKERS, channelOf, openLine, readAddress, removeEnded, within } from "./redis.js";
import { Shift, type Workplace } from "./shift.js";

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
  const place: Workplace = { worker, address, redis, slots: pLimit(concurrency), allowedUrls, emit };
  const shifts = new Map<string, Shift>();
  let leaving: Promise<unknown> = Promise.resolve();
  let trials = 0;
  let connected = true;

  function leave(run: string, ended: boolean): void {
    const shift = shifts.get(run);
    if (!shift) return;
    shifts.delete(run);
    const left = shift.close(ended).then(() => {
      trials += shift.trials;
    });
    leaving = Promise.all([leaving, left]);
  }

  function beat(): void {
    if (connected !== (redis.status === "ready")) {
      connected = !connected;
      const message = `Redis at ${address.shown} ${connected ? "is back" : "is out of reach. Waiting for it"}.`;
      emit({ type: "note", level: connected ? "info" : "warning", message });
    }
    for (const [run, shift] of shifts) {
      void shift.beat().then((goesOn) => goesOn || shifts.get(run) !== shift || leave(run, false));
    }
  }

  listener.on("message", (_channel, text) => {
    const message = readMessage(ToWorker, text);
    if (!message || signal.aborted) return;
    if (message.type === "end") leave(message.run, true);
    else if (message.type === "answer") for (const shift of shifts.values()) shift.hear(message);
    else {
      const shift = shifts.get(message.run) ?? new Shift(message, place);
      shifts.set(message.run, shift);
      void shift.offered();
    }
  });
  const timer = setInterval(beat, BEAT_MS);
  await within(BEAT_MS, removeEnded(redis, address));
  const message = `Worker ${worker} is waiting at ${address.shown}, for up to ${plural(concurrency, "trial")} at once.`;
  emit({ type: "note", level: "info", message });

  if (!signal.aborted) await once(signal, "abort");
  clearInterval(timer);
  for (const run of [...shifts.keys()]) leave(run, false);
  await leaving;
  await within(BEAT_MS, redis.quit());
  redis.disconnect();
  listener.disconnect();
  return trials;
}
