import type { Emit } from "../core/events.js";
import { RatchetError } from "../util/errors.js";
import { oneLine, printable } from "../util/text.js";
import { GONE_BEATS, type Presence } from "./messages.js";

/** Beats that trials wait with no worker: at the start, when one may have been forgotten, and later, for a restart. */
const FIRST_PATIENCE = 10;
const PATIENCE = 60;

/** The workers that have answered a run's offer, and when to stop waiting for one. */
export class Fleet {
  readonly #workers = new Map<string, Presence & { silent: number }>();
  #served = false;
  #alone = 0;

  constructor(
    private readonly address: string,
    private readonly emit: Emit,
  ) {}

  /** How many trials the workers can run at once. */
  get capacity(): number {
    return this.#willing().reduce((sum, { concurrency }) => sum + concurrency, 0);
  }

  hear(presence: Presence): void {
    const { worker, refusal, concurrency } = presence;
    const known = this.#workers.get(worker);
    this.#workers.set(worker, { ...presence, silent: 0 });
    if (known && known.refusal === refusal) return;
    if (refusal) this.#note("warning", `Worker ${worker} refuses this run. ${refusal}`);
    else this.#note("info", `Worker ${worker} joined, for ${concurrency} at once.`);
    this.#served ||= !refusal;
  }

  leave(worker: string): void {
    this.#workers.delete(worker);
  }

  /** Throws when trials have waited too long for a worker. */
  beat({ waiting, connected }: { waiting: boolean; connected: boolean }): void {
    for (const worker of this.#workers.values()) worker.silent++;
    this.#alone = waiting && this.capacity === 0 ? this.#alone + 1 : 0;
    const refusing = [...this.#workers.values()].find(({ refusal, silent }) => refusal && silent <= GONE_BEATS);
    const othersMayReturn = [...this.#workers.values()].some(({ refusal }) => !refusal);
    if (refusing && !othersMayReturn && this.#alone >= 2) {
      const why = printable(oneLine(refusing.refusal ?? "", 500));
      throw new RatchetError("input", `No worker will take this run. ${why}`);
    }
    const patience = this.#served ? PATIENCE : FIRST_PATIENCE;
    const trouble = connected ? `No worker answers at ${this.address}` : `Redis at ${this.address} is out of reach`;
    if (this.#alone === 2) this.#note("warning", `${trouble}. Waiting up to ${patience} s.`);
    if (this.#alone < patience) return;
    const start = connected ? `Start one with \`ratchet worker --queue ${this.address}\`` : "Start it";
    throw new RatchetError("incomplete", `${trouble}, after ${patience} s.`, {
      fix: `${start}, and run this command again with --resume.`,
    });
  }

  #willing(): Presence[] {
    return [...this.#workers.values()].filter(({ refusal, silent }) => !refusal && silent <= GONE_BEATS);
  }

  #note(level: "info" | "warning", message: string): void {
    this.emit({ type: "note", level, message: oneLine(message, 600) });
  }
}
