import { type Charge, NO_USAGE } from "../core/call.js";
import type { Config } from "../core/config.js";
import { dollarsOf } from "../model/price.js";
import { agentSettings } from "../trial/roles.js";

/** Prose has about four bytes to a token, so this errs high. */
const BYTES_PER_TOKEN = 3;
const LONGEST_REPLY = 8192;

/** What the run's trials have cost, and what a request in a batch may cost before its answer is known. */
export class Forecast {
  #spent = 0;
  #seen: { answered: string | undefined; output: number } | undefined;

  constructor(
    private readonly config: Config,
    private readonly model: string,
  ) {}

  get dollarsLeft(): number {
    return this.config.budget.usd - this.#spent;
  }

  /** Gives the charge with its cost. A direct call comes priced already. */
  see(charge: Charge): Charge {
    const usd = charge.batch ? this.#dollarsOf(charge) : charge.usd;
    this.#spent += usd ?? 0;
    if (charge.batch) {
      this.#seen = { answered: charge.answered, output: Math.max(this.#seen?.output ?? 0, charge.usage.output) };
    }
    return { ...charge, usd };
  }

  costOf(bytes: number): number {
    const { agent, prices, budget, concurrency } = this.config;
    const output = this.#seen?.output ?? agent?.maxTokens ?? LONGEST_REPLY;
    const usage = { ...NO_USAGE, input: bytes / BYTES_PER_TOKEN, output };
    const usd = this.#dollarsOf({ model: this.model, answered: this.#seen?.answered, usage, batch: true });
    // A price may stand under the name that the model answers with, so the first portion is small.
    return usd ?? (this.#seen || Object.keys(prices).length === 0 ? 0 : budget.usd / concurrency);
  }

  #dollarsOf(charge: Charge): number | undefined {
    return dollarsOf(agentSettings(this.config), this.config.prices, charge) ?? undefined;
  }
}
