import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import type { Charge, Fault, Meter } from "../core/call.js";
import { STOPPED } from "../trial/pool.js";
import type { Answer, Report } from "./messages.js";

/** How a held trial reaches its coordinator. */
export interface Reporter {
  worker: string;
  send(report: Report): void;
  /** Blocks until the answer comes. */
  ask(report: Report): Answer | null;
  /** A claim took so long that the deadlines of running trials are no longer fair. */
  stalled(): void;
}

const STALL_MS = 2000;

/** A trial that a worker has taken. It is that trial's meter: no call is made that the coordinator has not granted. */
export class Held implements Meter {
  readonly holder = randomUUID();
  readonly #controller = new AbortController();
  readonly #charges: Charge[] = [];
  readonly #waiting: (() => void)[] = [];
  #used = 0;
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

  /** Why the next claim will be turned down, if that is known. */
  get refusal(): Fault | null {
    if (this.signal.aborted) return STOPPED;
    return this.#granted > this.#used ? null : (this.#refusal ?? null);
  }

  async prepare(): Promise<void> {
    if (this.#isSettled()) return;
    const began = performance.now();
    const isFirst = this.#used === 0;
    this.#wanted = this.#used + 1;
    this.report();
    while (!this.#isSettled() && this.#granted < this.#wanted) await this.#news();
    // The first claim comes before the trial's deadline starts.
    if (!isFirst && performance.now() - began > STALL_MS) this.reporter.stalled();
  }

  claim(): Fault | null {
    if (!this.#isSettled()) {
      const began = performance.now();
      this.#wanted = this.#used + 1;
      const answer = this.reporter.ask(this.#state());
      if (performance.now() - began > STALL_MS) this.reporter.stalled();
      if (answer) this.hear(answer);
      else this.drop();
    }
    const { refusal } = this;
    if (!refusal) this.#used++;
    return refusal;
  }

  charge(charge: Charge): void {
    this.#charges.push(charge);
  }

  report(): void {
    this.reporter.send(this.#state());
  }

  hear({ granted, refusal, over }: Answer): void {
    this.#granted = Math.max(this.#granted, granted);
    this.#refusal ??= refusal;
    if (over) this.#controller.abort();
    for (const wake of this.#waiting.splice(0)) wake();
  }

  drop(): void {
    this.hear({ type: "answer", holder: this.holder, granted: 0, over: true });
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

  #isSettled(): boolean {
    return this.#granted > this.#used || this.refusal !== null;
  }

  #state(): Report {
    const { job, holder, reporter } = this;
    const progress = { wanted: this.#wanted, charges: this.#charges, end: this.#end };
    return { type: "report", worker: reporter.worker, job, holder, ...progress };
  }
}
