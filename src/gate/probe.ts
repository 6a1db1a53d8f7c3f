// Small plans about one case, whose trials differ in which items are applied: instructions removed, or skills added.
import type { Batch, Observation, Plan } from "./plan.js";
import { isGraded } from "./trials.js";
import { Wealth } from "./wealth.js";

const LOST_IN_A_ROW = 6;
const LEAD = 3;
const MOST_TRIALS = 15;
const CONFIRMED = 20;
const MOST_PAIRS = 40;

/** Why a search ended without an answer. */
export type Unsettled = "budget" | "errors" | "ungraded";

export class Probe<Ask> {
  /** Once set, nothing more is asked, and every answer is void. */
  unsettled: Unsettled | null = null;
  private lostInARow = 0;

  constructor(
    private readonly toAsk: (applied: number[]) => Ask,
    /** The outcome that the items are suspected of causing. */
    private readonly effect: "pass" | "fail",
    readonly random: () => number,
  ) {}

  /** One trial of each set: whether it showed the effect, or null for no grade. */
  *observe(phase: string, ...sets: number[][]): Plan<Ask, (boolean | null)[]> {
    if (this.unsettled) return sets.map(() => null);
    const seen = yield { phase, asks: sets.map((set) => this.toAsk(set.toSorted((a, b) => a - b))) };
    return sets.map((_, i) => this.read(seen[i] ?? { outcome: "unrun" }));
  }

  /** Whether this set usually shows the effect. A quick guide, and no proof. */
  *usually(phase: string, set: number[]): Plan<Ask, boolean> {
    let lead = 0;
    for (let n = 0; n < MOST_TRIALS && Math.abs(lead) < LEAD && !this.unsettled; ) {
      const [shown] = yield* this.observe(phase, set);
      if (shown === null) continue;
      lead += shown ? 1 : -1;
      n++;
    }
    return lead > 0 && !this.unsettled;
  }

  /** Whether fresh pairs show the effect more often with this set than with nothing; wrong at most one time in 20. */
  *confirms(set: number[]): Plan<Ask, boolean> {
    const wealth = new Wealth();
    let net = 0;
    let lostPairs = 0;
    for (let pairs = 0; pairs < MOST_PAIRS && net > 0.2 * pairs - 1.9 && !this.unsettled; ) {
      const swap = this.random() < 0.5;
      const seen = yield* this.observe("confirm", swap ? [] : set, swap ? set : []);
      const [applied, plain] = swap ? seen.toReversed() : seen;
      if (applied === null || plain === null) {
        // One side may be lost every time, and the other's grades then reset the count of errors.
        if (++lostPairs >= LOST_IN_A_ROW) this.unsettled ??= "errors";
        continue;
      }
      lostPairs = 0;
      const difference = Number(applied) - Number(plain);
      wealth.bet(difference);
      net += difference;
      pairs++;
      if (wealth.value >= CONFIRMED) return true;
    }
    return false;
  }

  private read(observation: Observation): boolean | null {
    const { outcome } = observation;
    if (isGraded(observation)) {
      this.lostInARow = 0;
      return outcome === this.effect;
    }
    if (outcome === "unrun") this.unsettled = "budget";
    else if (++this.lostInARow >= LOST_IN_A_ROW) this.unsettled ??= outcome === "error" ? "errors" : "ungraded";
    return null;
  }
}

/** Runs plans side by side, so that their narrow batches make one wide one. */
export function* sideBySide<Ask, Answer>(phase: string, plans: Plan<Ask, Answer>[]): Plan<Ask, Answer[]> {
  let steps = plans.map((plan) => ({ plan, step: plan.next([]) }));
  for (;;) {
    const waiting: Batch<Ask>[] = steps.flatMap(({ step }) => (step.done ? [] : [step.value]));
    if (waiting.length === 0) return steps.flatMap(({ step }) => (step.done ? [step.value] : []));
    const seen = [...(yield { phase, asks: waiting.flatMap(({ asks }) => asks) })];
    steps = steps.map(({ plan, step }) => ({
      plan,
      step: step.done ? step : plan.next(seen.splice(0, step.value.asks.length)),
    }));
  }
}
