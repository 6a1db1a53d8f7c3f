/** A timer that can be held. Holds may overlap, and it runs again when the last one ends. */
class Clock {
  #left: number;
  #since = 0;
  #holds = 1;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    milliseconds: number,
    private readonly fire: () => void,
    private readonly outer: Clock | undefined,
  ) {
    this.#left = milliseconds;
  }

  hold(): void {
    this.outer?.hold();
    this.stop();
  }

  release(): void {
    this.outer?.release();
    this.start();
  }

  stop(): void {
    if (this.#holds++ > 0) return;
    clearTimeout(this.#timer);
    this.#left -= performance.now() - this.#since;
  }

  start(): void {
    if (--this.#holds > 0) return;
    this.#since = performance.now();
    this.#timer = setTimeout(this.fire, this.#left);
  }
}

/** By signal, since the signal is what every layer between a deadline and a request already hands on. */
const clocks = new WeakMap<AbortSignal, Clock>();

/** Aborts the controller after so much time on the clock. Gives the function that ends the deadline. */
export function setDeadline(controller: AbortController, milliseconds: number, parent: AbortSignal): () => void {
  const clock = new Clock(milliseconds, () => controller.abort(), clocks.get(parent));
  clocks.set(controller.signal, clock);
  clock.start();
  return () => clock.stop();
}

/** Waits without using up the deadline of `signal`: time in a provider's queue says nothing about a skill. */
export async function offTheClock<T>(signal: AbortSignal, waiting: Promise<T>): Promise<T> {
  const clock = clocks.get(signal);
  clock?.hold();
  try {
    return await waiting;
  } finally {
    clock?.release();
  }
}
