// The coordinator: the command that plans trials and keeps the budget, while workers run them.
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import type { Config } from "../core/config.js";
import type { Emit } from "../core/events.js";
import type { Executor } from "../trial/executor.js";
import { STOPPED, unrun } from "../trial/pool.js";
import { messageOf, RatchetError } from "../util/errors.js";
import { oneLine, plural } from "../util/text.js";
import type { Sandbox } from "../workspace/sandbox.js";
import { Content, packer } from "./content.js";
import { Deliveries } from "./deliveries.js";
import { Fleet } from "./fleet.js";
import { BEAT_MS, RELEASE, readMessage, ToCoordinator, type ToWorker } from "./messages.js";
import type { Parcel } from "./parcel.js";
import {
  ALL_WORKERS,
  channelOf,
  isHeard,
  isRefusal,
  openLine,
  QUEUE_OPTIONS,
  readAddress,
  removeEnded,
  within,
} from "./redis.js";
import { runSettingsOf } from "./run-settings.js";

/** Jobs out for each trial that the workers can run, so that none waits for its next one. */
const WINDOW = 2;
const CLOSE_MS = 2000;
const JOB_OPTIONS = { removeOnComplete: true, removeOnFail: true };

export async function queueExecutor(
  config: Config,
  sandbox: Sandbox,
  context: { root: string; emit: Emit; queue: string },
): Promise<Executor> {
  const address = readAddress(context.queue);
  const terms = runSettingsOf(context.root, config, sandbox);
  const parcelOf = await packer(config, terms, context);
  // Not the ledger's id: a resumed run must not meet the jobs of the one that was killed.
  const run = `run-${randomBytes(8).toString("hex")}`;
  const { redis, listener } = await openLine(address, [channelOf(address, run)]);
  const queue = new Queue(run, { ...QUEUE_OPTIONS, connection: redis, streams: { events: { maxLen: 100 } } });
  queue.on("error", () => {});
  const content = new Content(redis, run);
  const fleet = new Fleet(address.shown, context.emit);
  const deliveries = new Deliveries((parcel) => content.forget(parcel));
  const watched = new WeakSet<AbortSignal>();
  let failure: unknown;
  let closed = false;

  function fail(error: unknown): void {
    failure ??= error;
    deliveries.fail(failure);
  }

  /** A lost connection is waited out. A full or read-only Redis is not. */
  function failIfRefused(error: unknown): void {
    if (!isRefusal(error) || /^(LOADING|BUSY)/.test(messageOf(error))) return;
    const problem = `Redis at ${address.shown} refuses the run: ${oneLine(messageOf(error), 200)}`;
    fail(new RatchetError("incomplete", problem, { fix: "Mend that, and run this command again with --resume." }));
  }

  function tell(who: string, message: ToWorker): void {
    redis.publish(channelOf(address, who), JSON.stringify(message)).catch(failIfRefused);
  }

  async function send({ job, parcel }: { job: string; parcel: Parcel }): Promise<void> {
    try {
      await content.send(parcel);
      if (!closed) await queue.add("trial", { trial: parcel.hash }, { ...JOB_OPTIONS, jobId: job });
    } catch (error) {
      failIfRefused(error);
    }
    deliveries.sent(job);
  }

  function fill(): void {
    if (redis.status !== "ready" || closed) return;
    void deliveries.next(WINDOW * fleet.capacity).then((jobs) => jobs.forEach(send));
  }

  async function look(): Promise<{ queued: Set<string>; gone: Set<string> }> {
    const gone = new Set<string>();
    const [queued] = await Promise.all([
      queue.getRanges(["wait"], 0, -1),
      content.renew(),
      ...[...deliveries.workers()].map(
        async (worker) => (await isHeard(redis, channelOf(address, worker))) || gone.add(worker),
      ),
    ]);
    return { queued: new Set(queued), gone };
  }

  async function beat(): Promise<void> {
    tell(ALL_WORKERS, { type: "offer", run, release: RELEASE, terms });
    const seen = await within(5 * BEAT_MS, look());
    if (closed) return;
    const lost = deliveries.beat(seen ?? null);
    if (lost > 0) {
      const message = `A worker was lost with ${plural(lost, "trial")}, which will be delivered again.`;
      context.emit({ type: "note", level: "warning", message });
    }
    fleet.beat({ waiting: deliveries.waiting, connected: seen !== undefined });
    fill();
  }

  listener.on("message", async (_channel, text) => {
    const message = readMessage(ToCoordinator, text);
    if (message?.type === "report") tell(message.worker, await deliveries.hear(message));
    else if (message?.type === "left") fleet.leave(message.worker);
    else if (message && !closed) fleet.hear(message);
    fill();
  });
  let timer: NodeJS.Timeout | undefined;
  (async function keepBeating() {
    await beat().catch(fail);
    if (!closed) timer = setTimeout(keepBeating, BEAT_MS);
  })();

  return {
    async run(spec, call) {
      const parcel = await parcelOf(spec);
      if (failure) throw failure;
      if (call.signal.aborted) return unrun(STOPPED);
      if (!watched.has(call.signal)) {
        watched.add(call.signal);
        call.signal.addEventListener("abort", () => {
          for (const { worker, answer } of deliveries.stop()) tell(worker, answer);
        });
      }
      const result = deliveries.add(parcel, call);
      fill();
      return result;
    },

    async close() {
      closed = true;
      clearTimeout(timer);
      tell(ALL_WORKERS, { type: "end", run });
      // A worker that still reads the queue would make its keys again.
      for (let waited = 0; fleet.capacity > 0 && waited < CLOSE_MS; waited += 5) await sleep(5);
      await within(CLOSE_MS, queue.close());
      await within(CLOSE_MS, removeEnded(redis, address, run));
      redis.disconnect();
      listener.disconnect();
    },
  };
}
