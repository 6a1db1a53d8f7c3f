import { type Job, Worker } from "bullmq";
import type { Redis } from "ioredis";
import type { LimitFunction } from "p-limit";
import type { Emit } from "../core/events.js";
import { messageOf } from "../util/errors.js";
import { oneLine, plural } from "../util/text.js";
import { findSandbox } from "../workspace/sandbox.js";
import {
  type Answer,
  GONE_BEATS,
  type Offer,
  RELEASE,
  type Report,
  SILENT_BEATS,
  type ToCoordinator,
} from "./messages.js";
import { unpacker } from "./parcel.js";
import { type Address, channelOf, connect, contentKey, isHeard, QUEUE_OPTIONS, removeEnded, within } from "./redis.js";
import { RunSettings, refusalOf } from "./run-settings.js";
import { type Reporter, TakenTrial } from "./taken-trial.js";
import { TrialHost } from "./trial-host.js";

/** What the runs that one worker has joined share. */
export interface WorkerContext {
  worker: string;
  address: Address;
  redis: Redis;
  slots: LimitFunction;
  allowedUrls: string[];
  emit: Emit;
}

const CLOSE_MS = 1000;

/** One worker's part in one run. */
export class JoinedRun {
  /** Trials whose results it has reported. */
  trials = 0;
  readonly #run: string;
  readonly #taken = new Map<string, TakenTrial>();
  readonly #running = new Set<Promise<void>>();
  readonly #unpack: ReturnType<typeof unpacker>;
  readonly #reporter: Reporter;
  readonly #begun: Promise<void>;
  #working: { host: TrialHost; reader: Worker; connection: Redis } | undefined;
  #refusal: string | undefined;
  #silent = 0;
  #hungUp = 0;
  #stalledAt = 0;
  #stopped: Promise<void> | undefined;

  constructor(
    offer: Offer,
    private readonly context: WorkerContext,
  ) {
    this.#run = offer.run;
    this.#unpack = unpacker((hash) => context.redis.hget(contentKey(offer.run), hash));
    this.#reporter = {
      worker: context.worker,
      send: (report) => this.#send(report),
      stalled: () => {
        this.#stalledAt = performance.now();
      },
    };
    this.#begun = this.#begin(offer).catch((error) => this.#refuse(messageOf(error)));
  }

  async offered(): Promise<void> {
    this.#silent = 0;
    await this.#begun;
    if (this.#refusal || !this.#stopped) this.#announce();
  }

  hear(answer: Answer): void {
    this.#taken.get(answer.holder)?.hear(answer);
  }

  /** False once the coordinator is gone. */
  async beat(): Promise<boolean> {
    for (const taken of this.#taken.values()) taken.report();
    const { redis, address } = this.context;
    const heard = await within(CLOSE_MS, isHeard(redis, channelOf(address, this.#run)));
    // Redis's own absence says nothing about the coordinator.
    this.#hungUp = heard === false ? this.#hungUp + 1 : 0;
    return ++this.#silent < SILENT_BEATS && this.#hungUp < GONE_BEATS;
  }

  /** Gives back the trials in hand. `ended` says that the run is over, so its keys can go. */
  async close(ended: boolean): Promise<void> {
    const { redis, address, worker } = this.context;
    await this.#begun;
    await this.#stop();
    await within(CLOSE_MS, removeEnded(redis, address, ended ? this.#run : undefined));
    this.#send({ type: "left", worker });
    if (!this.#refusal) this.#note("info", `Left ${this.#run} after ${plural(this.trials, "trial")}.`);
  }

  async #begin({ release, terms: given }: Offer): Promise<void> {
    if (release !== RELEASE) throw new Error(`The run is Ratchet ${release}, and the worker is ${RELEASE}.`);
    const { address, allowedUrls, slots, emit } = this.context;
    const terms = RunSettings.parse(given);
    const sandbox = await findSandbox(terms.config.sandbox);
    const refusal = refusalOf(terms, sandbox, allowedUrls);
    if (refusal) throw new Error(refusal);

    const host = new TrialHost(terms, sandbox, { emit, slots, password: address.options.password });
    const connection = await connect(address, { enableOfflineQueue: true, maxRetriesPerRequest: null }).catch(
      async (error) => {
        await host.close();
        throw error;
      },
    );
    const reader = new Worker(this.#run, (job) => this.#take(job, host), {
      ...QUEUE_OPTIONS,
      connection,
      concurrency: slots.concurrency,
      // The coordinator finds lost jobs, also those that Redis has forgotten.
      skipStalledCheck: true,
      drainDelay: 1,
      runRetryDelay: 250,
    });
    reader.on("error", () => {});
    this.#working = { host, reader, connection };
    const { provider, model } = terms.config.agent;
    this.#note("info", `Joined ${this.#run}, with ${provider}${model ? ` ${model}` : ""}.`);
  }

  async #take({ id = "", data }: Job, host: TrialHost): Promise<void> {
    const taken = new TakenTrial(id, this.#reporter);
    this.#taken.set(taken.holder, taken);
    if (this.#stopped) taken.drop();
    else taken.report();
    const running = this.#attempt(String(data?.trial), taken, host).then((end) => taken.finish(end));
    this.#running.add(running);
    await running;
    this.#running.delete(running);
    this.#taken.delete(taken.holder);
  }

  async #attempt(hash: string, taken: TakenTrial, host: TrialHost): Promise<NonNullable<Report["end"]>> {
    const shipment = await this.#unpack(hash).catch(() => null);
    if (!shipment) return "incomplete";
    if (taken.signal.aborted) return "returned";
    try {
      const run = await host.open(shipment.code);
      const began = performance.now();
      const result = await run(shipment.spec, taken);
      if (taken.signal.aborted) return "returned";
      // A timeout counts against the skill, so it must not be the queue's doing.
      if ("fault" in result && result.fault.kind === "timeout" && this.#stalledAt > began) return "returned";
      if (!("fault" in result)) this.trials++;
      else if (result.fault.kind === "fatal" || result.fault.kind === "quota") {
        return {
          ...result,
          fault: { ...result.fault, message: `On worker ${this.context.worker}: ${result.fault.message}` },
        };
      }
      return result;
    } catch (error) {
      // A missing key or a full disk is this machine's trouble, and another worker may do better.
      if (!this.#stopped) this.#refuse(messageOf(error));
      return "returned";
    }
  }

  #refuse(why: string): void {
    this.#refusal = oneLine(why, 500);
    this.#note("warning", `Refused ${this.#run}. ${this.#refusal}`);
    this.#announce();
    void this.#stop();
  }

  #announce(): void {
    const { worker, slots } = this.context;
    this.#send({ type: "presence", worker, concurrency: slots.concurrency, refusal: this.#refusal });
  }

  #stop(): Promise<void> {
    this.#stopped ??= (async () => {
      if (!this.#working) return;
      const { host, reader, connection } = this.#working;
      const closed = within(CLOSE_MS, reader.close(true));
      host.interrupt();
      for (const taken of this.#taken.values()) taken.drop();
      await Promise.all([closed, ...this.#running]);
      await within(CLOSE_MS, connection.quit());
      connection.disconnect();
      await host.close().catch((error) => this.#note("warning", messageOf(error)));
    })();
    return this.#stopped;
  }

  #send(message: ToCoordinator): void {
    const { redis, address } = this.context;
    redis.publish(channelOf(address, this.#run), JSON.stringify(message)).catch(() => {});
  }

  #note(level: "info" | "warning", message: string): void {
    this.context.emit({ type: "note", level, message });
  }
}
