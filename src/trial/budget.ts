import { type Charge, type Fault, tokensOf } from "../core/call.js";
import type { Config } from "../core/config.js";
import type { Emit } from "../core/events.js";
import type { Stop } from "../core/record.js";

const SILENCE_MS = 120_000;

/** The bounds on one command. Every call is claimed before it is made, so the count can never be exceeded. */
export class Budget {
  #calls = 0;
  #usd = 0;
  #refused: Stop | null = null;
  #answered = false;
  /** When the first call since the latest answer was made. */
  #waitingSince: number | null = null;
  readonly #started = Date.now();
  readonly #unpriced = new Set<string>();
  readonly #config: Pick<Config, "budget">;
  readonly #emit: Emit;

  constructor(config: Pick<Config, "budget">, emit: Emit) {
    this.#config = config;
    this.#emit = emit;
  }

  /** The bound that has turned a call away, if one has. */
  get refused(): Stop | null {
    return this.#refused;
  }

  get callsLeft(): number {
    return Math.max(0, this.#config.budget.calls - this.#calls);
  }

  /** Whether calls were made and none was answered, ever, in the last two minutes, or for half of a short run. */
  get silent(): boolean {
    const limit = Math.min(SILENCE_MS, (this.#config.budget.minutes * 60_000) / 2);
    return this.#waitingSince !== null && (!this.#answered || Date.now() - this.#waitingSince >= limit);
  }

  left(): { calls: number; usd: number; minutes: number } {
    const { usd, minutes } = this.#config.budget;
    return {
      calls: this.callsLeft,
      usd: Math.max(0, usd - this.#usd),
      minutes: Math.max(0, minutes - (Date.now() - this.#started) / 60_000),
    };
  }

  claim(): Fault | null {
    const left = this.left();
    const spent = (["calls", "usd", "minutes"] as const).find((bound) => left[bound] <= 0);
    if (spent) {
      this.#refused = spent;
      return { kind: "budget", message: `The budget of ${spent} is spent.` };
    }
    this.#calls++;
    this.#waitingSince ??= Date.now();
    return null;
  }

  /** Gives the charge's cost in dollars, or null when its model has no known price. */
  charge({ model, usage, usd }: Charge): number | null {
    this.#answered = true;
    this.#waitingSince = null;
    if (usd === undefined && !this.#unpriced.has(model)) {
      this.#unpriced.add(model);
      const cause = tokensOf(usage) > 0 ? "has no price under `prices` in ratchet.yaml" : "reports no token counts";
      const message = `${model} ${cause}, so only calls and time bound this run.`;
      this.#emit({ type: "note", level: "warning", message });
    }
    this.#usd += usd ?? 0;
    return usd ?? null;
  }
}
