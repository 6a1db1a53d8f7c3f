import { type Charge, type Fault, tokensOf } from "../core/call.js";
import type { Config, Price } from "../core/config.js";
import type { Emit } from "../core/events.js";
import type { Stop } from "../core/record.js";
import { costOf } from "../model/price.js";

/** The bounds on one command. Every call is claimed before it is made, so the count can never be exceeded. */
export class Budget {
  #calls = 0;
  #usd = 0;
  #share = 1;
  #refused: Stop | null = null;
  readonly #started = Date.now();
  readonly #unpriced = new Set<string>();
  readonly #config: Pick<Config, "budget" | "prices">;
  readonly #emit: Emit;

  constructor(config: Pick<Config, "budget" | "prices">, emit: Emit) {
    this.#config = config;
    this.#emit = emit;
  }

  /** The bound that has turned a call away, if one has. */
  get refused(): Stop | null {
    return this.#refused;
  }

  get callsLeft(): number {
    return Math.max(0, Math.floor(this.#config.budget.calls * this.#share) - this.#calls);
  }

  /** Allows only this share of each bound from now on, to keep the rest for later work. */
  allow(share: number): void {
    this.#share = share;
    this.#refused = null;
  }

  claim(): Fault | null {
    const { usd, minutes } = this.#config.budget;
    if (this.callsLeft < 1) this.#refused = "calls";
    else if (this.#usd >= usd * this.#share) this.#refused = "usd";
    else if (Date.now() - this.#started >= minutes * 60_000 * this.#share) this.#refused = "minutes";
    else {
      this.#calls++;
      return null;
    }
    return { kind: "budget", message: `The budget of ${this.#refused} is spent.` };
  }

  /** Gives the charge's cost in dollars, or null when its model has no known price. */
  charge(charge: Charge): number | null {
    const { prices } = this.#config;
    const usd = dollarsOf(charge, prices);
    if (usd === null && !this.#unpriced.has(charge.model)) {
      this.#unpriced.add(charge.model);
      const cause = priceOf(charge, prices) ? "reports no token counts" : "has no price under `prices` in ratchet.yaml";
      this.#emit({
        type: "note",
        level: "warning",
        message: `${charge.model} ${cause}, so only calls and time bound this run.`,
      });
    }
    this.#usd += usd ?? 0;
    return usd;
  }
}

/** Null when the charge's model has no known price. */
export function dollarsOf(charge: Charge, prices: Config["prices"]): number | null {
  const price = priceOf(charge, prices);
  return price && tokensOf(charge.usage) > 0 ? costOf(charge.usage, price, charge.batch) : (charge.usd ?? null);
}

function priceOf({ model, answered }: Charge, prices: Config["prices"]): Price | undefined {
  const name = [model, answered].find((each) => each !== undefined && Object.hasOwn(prices, each));
  return name === undefined ? undefined : prices[name];
}
