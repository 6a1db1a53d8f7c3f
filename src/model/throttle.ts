import { setTimeout as sleep } from "node:timers/promises";

const FIRST_WAIT = 150;
const LONGEST_WAIT = 15_000;

/** Milliseconds to wait after so many earlier failures. */
export function backoff(failures: number): number {
  return Math.min(LONGEST_WAIT, FIRST_WAIT * 2 ** failures) * (1 - Math.random() / 4);
}

/** Resolves early when the signal fires. */
export async function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  await sleep(milliseconds, undefined, { signal }).catch(() => {});
}

/**
 * Limits the requests in flight: no limit until a rate limit is met, then half, and one more for each good round. While
 * nothing is served, each round waits longer, so a long overload costs few calls.
 */
export class Throttle {
  #limit = Number.POSITIVE_INFINITY;
  #active = 0;
  #round = 0;
  #resumeAt = 0;
  /** The rounds that were turned away since the latest answer. */
  #refused: { rounds: number; since: number } | null = null;
  /** The limit after the first of them, to which it climbs back quickly. */
  #safe = 0;
  readonly #waiting = new Set<() => void>();

  /** For how many milliseconds every request has been turned away. */
  get refusedFor(): number {
    return this.#refused ? performance.now() - this.#refused.since : 0;
  }

  /** Waits for a place, which must be given back with `leave`. Gives the round it began in, or null if aborted. */
  async enter(signal: AbortSignal): Promise<number | null> {
    if (signal.aborted) return null;
    if (this.#active + 1 <= this.#limit) this.#active++;
    else if (!(await this.#queue(signal))) return null;
    while (!signal.aborted && performance.now() < this.#resumeAt)
      await pause(this.#resumeAt - performance.now(), signal);
    if (!signal.aborted) return this.#round;
    this.leave();
    return null;
  }

  leave(): void {
    this.#active--;
    for (const admit of this.#waiting) {
      if (this.#active + 1 > this.#limit) break;
      admit();
    }
  }

  served(): void {
    this.#refused = null;
    this.#limit += this.#limit < this.#safe ? 1 : 1 / this.#limit;
  }

  /** Holds every request back for `wait` milliseconds. A burst of refusals from one round halves the limit once. */
  limited(round: number, wait: number): void {
    this.#resumeAt = Math.max(this.#resumeAt, performance.now() + wait);
    if (round !== this.#round) return;
    this.#round++;
    this.#limit = Math.max(1, Math.min(this.#limit, this.#active) / 2);
    if (this.#refused) this.#resumeAt = Math.max(this.#resumeAt, performance.now() + backoff(this.#refused.rounds++));
    else [this.#refused, this.#safe] = [{ rounds: 1, since: performance.now() }, this.#limit];
  }

  #queue(signal: AbortSignal): Promise<boolean> {
    return new Promise((resolve) => {
      const settle = (admitted: boolean) => {
        this.#waiting.delete(admit);
        signal.removeEventListener("abort", abort);
        if (admitted) this.#active++;
        resolve(admitted);
      };
      const admit = () => settle(true);
      const abort = () => settle(false);
      this.#waiting.add(admit);
      signal.addEventListener("abort", abort);
    });
  }
}
