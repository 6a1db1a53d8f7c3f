import type { Batch, Observation, Plan } from "../gate/plan.js";
import type { Cell } from "../project/under-test.js";
import { estimate } from "../run/estimate.js";
import type { Recorder } from "../run/recorder.js";
import type { Source } from "../run/source.js";

const SAMPLE = 1000;
/** Trials differ in cost, and a batch that the budget cuts short is of no use. */
const DOLLAR_MARGIN = 1.2;

/** Gives a function that says how many trials in all this share of the budget buys, by what the scope's have cost so far. */
export function affordable(run: Source & Recorder, scope: string, cells: Cell[], share: number): () => number {
  const { budget } = run.project.config;
  const guess = estimate(run.project, cells, { least: SAMPLE, most: SAMPLE });
  return () => {
    const { trials, calls, usd } = run.spent(scope);
    const callsEach = Math.max(1, Math.ceil(trials > 0 ? calls / trials : guess.calls.least / SAMPLE));
    const usdEach = DOLLAR_MARGIN * (trials > 0 ? (usd ?? 0) / trials : (guess.usd?.least ?? 0) / SAMPLE);
    const byDollars = usdEach > 0 ? (budget.usd * share - (usd ?? 0)) / usdEach : Number.POSITIVE_INFINITY;
    return trials + Math.max(0, Math.floor(Math.min((budget.calls * share - calls) / callsEach, byDollars)));
  };
}

/** A number of trials that several plans draw on. Past it, a plan is told that its trials did not run. */
export class TrialLimit {
  #left: number;

  constructor(trials: number) {
    this.#left = trials;
  }

  *bound<Ask, Answer>(plan: Plan<Ask, Answer>): Plan<Ask, Answer> {
    let step = plan.next([]);
    while (!step.done) {
      const batch: Batch<Ask> = step.value;
      this.#left -= batch.asks.length;
      step = plan.next(this.#left >= 0 ? yield batch : batch.asks.map((): Observation => ({ outcome: "unrun" })));
    }
    return step.value;
  }
}
