import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import type { Charge, Fault, Meter } from "../core/call.js";
import { STOPPED } from "../trial/pool.js";
import { type Answer, overFor, type Report } from "./messages.js";

/** How a held trial reaches its coordinator. */
export interface Reporter {
  worker: string;
  send(report: Report): void;
  /** A claim took so long that the deadlines of running trials are no longer fair. */
  stalled(): void;
}

const STALL_MS = 2000;

/** A trial that a worker has taken. It is that trial's meter: no call is made that the coordinator has not granted. */
export class TakenTrial implements Meter {
  readonly holder = randomUUID();
  readonly #controller = new AbortController();
  readonly #charges: Charge[] = [];
  readonly #waiting: (() => void)[] = [];
  #claims = 0;
  #wanted = 0;
  #granted = 0;
  #refusal: Fault | undefined;
  #end: Report["end"];

  constructor(
    private readonly job: string,
    private readonly reporter: Reporter,
  ) {
    setMaxListeners(0, this.signal);
  }

  /** Fires when the coordinator has the result, or no longer wants it. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Asks for the first call ahead, so that the wait does not count against the trial's deadline. */
  reserve(): Promise<Fault | null> {
    return this.#grant(1);
  }

  async claim(): Promise<Fault | null> {
    const began = performance.now();
    const refusal = await this.#grant(++this.#claims);
    if (performance.now() - began > STALL_MS) this.reporter.stalled();
    return refusal;
  }

  charge(charge: Charge): void {
    this.#charges.push(charge);
  }

  report(): void {
    const { job, holder, reporter } = this;
    const progress = { wanted: this.#wanted, charges: this.#charges, end: this.#end };
    reporter.send({ type: "report", worker: reporter.worker, job, holder, ...progress });
  }

  hear({ granted, refusal, over }: Answer): void {
    this.#granted = Math.max(this.#granted, granted);
    this.#refusal ??= refusal;
    if (over) this.#controller.abort();
    for (const wake of this.#waiting.splice(0)) wake();
  }

  drop(): void {
    this.hear(overFor(this.holder));
  }

  /** Resolves once the coordinator has heard. Until then each beat repeats the report. */
  async finish(end: NonNullable<Report["end"]>): Promise<void> {
    this.#end = end;
    this.report();
    while (!this.signal.aborted) await this.#news();
  }

  #news(): Promise<void> {
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  /** Waits until the coordinator has granted this many calls in all, or never will. */
  async #grant(calls: number): Promise<Fault | null> {
    if (calls > this.#wanted) {
      this.#wanted = calls;
      this.report();
    }
    while (!this.signal.aborted && this.#granted < calls && !this.#refusal) await this.#news();
    if (this.signal.aborted) return STOPPED;
    return this.#granted < calls ? (this.#refusal ?? null) : null;
  }
}
