import { setTimeout as sleep } from "node:timers/promises";

/** Resolves early when the signal fires. */
export async function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  await sleep(milliseconds, undefined, { signal }).catch(() => {});
}

/** Limits the requests in flight: no limit until a rate limit is met, then half, and one more for each good round. */
export class Throttle {
  #limit = Number.POSITIVE_INFINITY;
  #active = 0;
  #round = 0;
  #resumeAt = 0;
  readonly #waiting = new Set<() => void>();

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
    this.#limit += 1 / this.#limit;
  }

  /** Holds every request back for `wait` milliseconds. A burst of refusals from one round halves the limit once. */
  limited(round: number, wait: number): void {
    this.#resumeAt = Math.max(this.#resumeAt, performance.now() + wait);
    if (round !== this.#round) return;
    this.#round++;
    this.#limit = Math.max(1, Math.min(this.#limit, this.#active) / 2);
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
