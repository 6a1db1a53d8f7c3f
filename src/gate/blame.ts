// What paired counts say of a loss, for `check`.
import { byCase, type Cell, indexes } from "./cell.js";
import { contrast } from "./contrast.js";
import { checkOf, pooled, rate, scoreOf, size } from "./count.js";
import type { Count, Tally } from "./plan.js";
import type { Cause } from "./types.js";

/** In standard errors, for the suite as a whole. */
const OVERALL_LOSS = 2.05;
/** The chance, at a single look, of blaming any case falsely. */
const FALSE_BLAME = 0.02;
/** Looking after every round gives chance more tries, so an early verdict needs this much more. */
const EARLY = { oneCase: 0.3, overall: 0.9 };
/** A drop this large looks like a break, however few the trials. */
export const OUTRIGHT = 0.75;

/** One arm, or all the arms of one case, in whole trials or in one check. */
export interface Suspect {
  cells: Cell[];
  count: Counting;
  /** The loss in standard errors. */
  z: number;
  drop: number;
}

type Counting = (tally: Tally) => Count;

const whole: Counting = (tally) => tally;
/** A share varies no more than a pass or a failure does, so to count it as trials errs toward no loss. */
const shareOfChecks: Counting = (tally) => ({
  passed: size(tally) * scoreOf(tally),
  failed: size(tally) * (1 - scoreOf(tally)),
});

const lossBy = (cells: readonly Cell[], count: Counting): number =>
  contrast(cells.map(({ base, candidate }) => [count(base), count(candidate)]));

/** A case that fails either way can lose only in its checks. */
export const lossIn = (cells: readonly Cell[]): number => Math.max(lossBy(cells, whole), lossBy(cells, shareOfChecks));

/** The cell without the candidate's own errors, which are no evidence of a loss. */
export function gradedOnly(cell: Cell): Cell {
  const less = ({ passed, failed }: Count): Count => ({ passed, failed: Math.max(0, failed - cell.forfeits) });
  return { ...cell, candidate: { ...less(cell.candidate), checks: cell.candidate.checks?.map(less) } };
}

/** Whole trials, and each check that tells more: one that went as they did on the base cannot fall further than they do. */
function countingsOf(cells: Cell[]): Counting[] {
  const apart = cells.flatMap(({ base }) =>
    (base.checks ?? []).flatMap(({ passed }, check) => (passed === base.passed ? [] : check)),
  );
  return [whole, ...[...new Set(apart)].map((check) => (tally: Tally) => checkOf(tally, check))];
}

/** Worst first. */
export function suspects(cells: readonly Cell[]): Suspect[] {
  return byCase(cells)
    .flatMap((arms) => (arms.length > 1 ? [arms, ...arms.map((cell) => [cell])] : [arms]))
    .flatMap((group) =>
      countingsOf(group).map((count) => ({
        cells: group,
        count,
        z: lossBy(group, count),
        drop: rate(pooled(group, ({ base }) => count(base))) - rate(pooled(group, ({ candidate }) => count(candidate))),
      })),
    )
    .sort((a, b) => b.z - a.z);
}

/** The cells of the other cases. */
export const others = (cells: readonly Cell[], suspected: Suspect[]): Cell[] =>
  cells.filter(({ arms }) => !suspected.some((one) => one.cells[0]?.arms === arms));

/** About the normal quantile that shares FALSE_BLAME among this many tests (Hastings' approximation). */
export function blameAt(tests: number): number {
  const t = Math.sqrt(2 * Math.log(tests / FALSE_BLAME));
  return t - (2.30753 + 0.27061 * t) / (1 + 0.99229 * t + 0.04481 * t * t);
}

export function findLoss(cells: readonly Cell[], look: "early" | "last"): Cause | null {
  const early = look === "early";
  const all = suspects(cells);
  const limit = blameAt(all.length) + (early ? EARLY.oneCase : 0);
  const broke = all.filter(({ z }) => z >= limit);
  if (broke.length > 0) return naming(broke);
  // A few bad cases can carry the total. While trials remain they get more, so that they can be named.
  const fell = all.filter(({ z, drop }) => z >= 1 && drop > OUTRIGHT);
  const overall = early ? lossIn(others(cells, [...all.slice(0, 1), ...fell])) - EARLY.overall : lossIn(cells);
  if (overall < OVERALL_LOSS) return null;
  return fell.length > 0 && lossIn(others(cells, fell)) < 1 ? naming(fell) : { kind: "eroded" };
}

function naming(broke: Suspect[]): Cause {
  const arms = broke.flatMap(({ cells, count }) => cells.filter((cell) => lossBy([cell], count) >= 1));
  return { kind: "broke", cells: indexes(arms) };
}
