// The coordinator's account of its trials. It is the only one, so Redis may lose or repeat anything.
import type { Call, Fault } from "../core/call.js";
import { STOPPED, unrun } from "../trial/pool.js";
import type { TrialResult } from "../trial/trial.js";
import { type Answer, GONE_BEATS, overFor, type Report, SILENT_BEATS } from "./messages.js";
import type { Parcel } from "./parcel.js";

/** A trial that keeps ending its workers must not be paid for without end. */
const MOST_PAID = 3;
const MOST_DELIVERIES = 20;

interface Trial {
  parcel: Parcel;
  call: Call;
  resolve(result: TrialResult): void;
  reject(error: unknown): void;
  deliveries: number;
  paid: number;
}

/** One job in the queue. A trial has at most one at a time, and only that one is granted calls. */
interface Delivery {
  job: string;
  trial: Trial;
  taker?: { worker: string; holder: string };
  /** The calls claimed for it, and those of them that the budget has granted. */
  claimed: number;
  granted: number;
  refusal?: Fault;
  charged: number;
  /** Beats since it was last heard of. Null while it is being sent. */
  silent: number | null;
}

export class Deliveries {
  readonly #backlog = new Set<Trial>();
  readonly #out = new Map<string, Delivery>();
  /** A worker that was given up on may still report what it has spent. */
  readonly #givenUp = new Map<string, Delivery>();
  #jobs = 0;
  #refusing = false;

  constructor(private readonly resend: (parcel: Parcel) => void) {}

  get waiting(): boolean {
    return this.#backlog.size + this.#out.size > 0;
  }

  add(parcel: Parcel, call: Call): Promise<TrialResult> {
    return new Promise((resolve, reject) => {
      this.#backlog.add({ parcel, call, resolve, reject, deliveries: 0, paid: 0 });
    });
  }

  /** The jobs to send now, so that at most `window` are out. */
  async next(window: number): Promise<{ job: string; parcel: Parcel }[]> {
    const jobs = [];
    for (const trial of this.#backlog) {
      if (this.#out.size >= window) break;
      this.#backlog.delete(trial);
      const delivery: Delivery = {
        job: `job-${++this.#jobs}`,
        trial,
        claimed: 0,
        granted: 0,
        charged: 0,
        silent: null,
      };
      // Once the budget is spent, thousands of trials need not go to a worker to be refused.
      if (this.#refusing) await this.#claim(delivery);
      if (delivery.refusal) trial.resolve(unrun(delivery.refusal));
      else {
        trial.deliveries++;
        this.#out.set(delivery.job, delivery);
        jobs.push({ job: delivery.job, parcel: trial.parcel });
      }
    }
    return jobs;
  }

  sent(job: string): void {
    const delivery = this.#out.get(job);
    if (delivery) delivery.silent ??= 0;
  }

  async hear({ job, worker, holder, wanted, charges, end }: Report): Promise<Answer> {
    const over = overFor(holder);
    const delivery = this.#out.get(job) ?? this.#givenUp.get(job);
    if (!delivery) return over;
    delivery.taker ??= { worker, holder };
    if (delivery.taker.holder !== holder) return over;

    const { trial } = delivery;
    for (const charge of charges.slice(delivery.charged)) trial.call.meter.charge(charge);
    delivery.charged = Math.max(delivery.charged, charges.length);
    if (!this.#out.has(job)) return over;
    if (end === "incomplete") this.resend(trial.parcel);
    if (typeof end === "string") this.#giveUp(delivery);
    else if (end) {
      this.#out.delete(job);
      trial.resolve(end);
    }
    if (end || trial.call.signal.aborted) return over;

    delivery.silent = 0;
    while (wanted > delivery.claimed && !delivery.refusal) await this.#claim(delivery);
    return { type: "answer", holder, granted: delivery.granted, refusal: delivery.refusal, over: false };
  }

  /** Ends the stopped trials that no worker holds. The others are to be told, and will report what they have spent. */
  stop(): { worker: string; answer: Answer }[] {
    for (const trial of this.#backlog) {
      if (trial.call.signal.aborted && this.#backlog.delete(trial)) trial.resolve(unrun(STOPPED));
    }
    return [...this.#out.values()].flatMap((delivery) => {
      if (!delivery.trial.call.signal.aborted) return [];
      if (delivery.taker) return { worker: delivery.taker.worker, answer: overFor(delivery.taker.holder) };
      this.#giveUp(delivery);
      return [];
    });
  }

  workers(): Set<string> {
    return new Set([...this.#out.values()].flatMap(({ taker }) => taker?.worker ?? []));
  }

  /** Takes back the trials that are lost. `seen` is null while Redis is out of reach. Gives how many had been begun. */
  beat(seen: { queued: Set<string>; gone: Set<string> } | null): number {
    let lost = 0;
    for (const delivery of [...this.#out.values()]) {
      const { job, taker, trial } = delivery;
      const stopped = trial.call.signal.aborted;
      if (!stopped && (!seen || delivery.silent === null)) continue;
      delivery.silent = !taker && seen?.queued.has(job) ? 0 : (delivery.silent ?? 0) + 1;
      const isGone = stopped || !taker || seen?.gone.has(taker.worker);
      if (delivery.silent < (isGone ? GONE_BEATS : SILENT_BEATS)) continue;
      if (taker && !stopped) lost++;
      this.#giveUp(delivery);
    }
    return lost;
  }

  fail(error: unknown): void {
    for (const trial of this.#backlog) trial.reject(error);
    for (const { trial } of this.#out.values()) trial.reject(error);
    this.#backlog.clear();
    this.#out.clear();
  }

  async #claim(delivery: Delivery): Promise<void> {
    delivery.claimed++;
    const refusal = await delivery.trial.call.meter.claim();
    this.#refusing = refusal?.kind === "budget";
    if (refusal) delivery.refusal = refusal;
    else delivery.granted++;
  }

  #giveUp(delivery: Delivery): void {
    const { job, trial, granted } = delivery;
    this.#out.delete(job);
    if (granted > 0) {
      this.#givenUp.set(job, delivery);
      trial.paid++;
    }
    if (trial.call.signal.aborted) trial.resolve(unrun(STOPPED));
    else if (trial.paid < MOST_PAID && trial.deliveries < MOST_DELIVERIES) this.#backlog.add(trial);
    else {
      const message = `The trial was delivered ${trial.deliveries} times, and no worker finished it.`;
      trial.resolve(unrun({ kind: "outage", message }));
    }
  }
}
