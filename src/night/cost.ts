// What the parts of a night usually cost, in trials. The sizes come from the benchmark, and only plan the budget.

import { sum } from "../gate/count.js";
import { repeatsNeeded, USUAL_PER_CELL } from "../gate/guard.js";
import type { Repeats } from "../gate/types.js";
import type { Baseline } from "../verdict/baseline.js";
import type { Neighbour } from "./library.js";
import { SURVEY_REPEATS } from "./survey.js";

const PROOF = { steady: 8, varying: 30 };
const WITHOUT = 12;
/** Trials for each regression case, over the proposals of one attempt. */
const LOOK = { steady: 1.5, varying: 2.5 };
/** A skill with something to fix usually takes about this many. */
const USUAL_ATTEMPTS = 3;

/** The share of a neighbour's cases that fail, and so are run without the change too. */
const FAILING = 0.25;
/** Ruling out a slide takes about this many, however few cases a skill has. */
const SLIDE = 80;

export interface Costs {
  survey: number;
  attempt: number;
  /** The proof, and the guard of the skill's own cases. */
  proof: number;
}

export function costsOf({ own, bare }: Baseline, repeats: number, steady: boolean): Costs {
  const regression = own.filter(({ name }) => name.set === "regression");
  const visible = regression.filter(({ name }) => name.arm === "alone").length;
  const again = regression.length * (repeats - 1);
  const surveyed = Math.min(SURVEY_REPEATS, again);
  const guard = steady
    ? own.length - visible + Math.max(0, repeatsNeeded(own) - surveyed - PROOF.steady)
    : own.length * Math.max(repeats, USUAL_PER_CELL - 1);
  const kind = steady ? "steady" : "varying";
  return {
    survey: own.length + (steady ? surveyed : again),
    attempt: Math.ceil(1 + visible * LOOK[kind]),
    proof: Math.ceil(PROOF[kind] + guard + Math.min(WITHOUT, bare.length)),
  };
}

export const usualCost = ({ survey, attempt, proof }: Costs, attempts: number): number =>
  survey + Math.min(attempts, USUAL_ATTEMPTS) * attempt + proof;

/** With many ideas in each attempt, and a stack that fails its guard more than once. */
export const highCost = ({ survey, attempt, proof }: Costs, attempts: number): number =>
  survey + 2 * attempts * attempt + Math.min(attempts + 1, 4) * proof;

/** The guard of the library, with a stack for each of these skills. */
export function libraryCost(neighbours: Neighbour[], stacks: string[], seen: Omit<Repeats, "agreed">): number {
  const ofOne = (cells: number): number =>
    seen.varied ? cells * (USUAL_PER_CELL + 1) + SLIDE : cells * (seen.reworded ? 2 : 1) * (1 + FAILING);
  let trials = 0;
  for (const { name, shipsWith, cells } of neighbours) {
    const reached = cells.length > 0 && stacks.some((other) => other !== name && shipsWith.has(other));
    if (reached) trials += ofOne(cells.length) * (stacks.includes(name) ? 2 : 1);
  }
  return Math.ceil(trials);
}

/** What a night on these skills could take at the most, on a model that varies and with the library's guard. */
export function mostCost(
  baselines: Baseline[],
  { repeats, attempts }: { repeats: number; attempts: number },
  neighbours: Neighbour[],
  stacks: string[],
): number {
  const own = sum(baselines, (baseline) => highCost(costsOf(baseline, repeats, false), attempts));
  return own + libraryCost(neighbours, stacks, { varied: true, reworded: true });
}
