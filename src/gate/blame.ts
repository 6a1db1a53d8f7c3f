// What paired counts say of a loss, for `check`.
import { byCase, type Cell, indexes } from "./cell.js";
import { contrast } from "./contrast.js";
import { pooled, rate } from "./count.js";
import type { Cause } from "./types.js";

/** In standard errors, for the suite as a whole. */
const OVERALL_LOSS = 2.05;
/** The chance, at a single look, of blaming any case falsely. */
const FALSE_BLAME = 0.02;
/** Looking after every round gives chance more tries, so an early verdict needs this much more. */
const EARLY = { oneCase: 0.3, overall: 0.9 };

/** One arm, or all the arms of one case. */
export interface Suspect {
  cells: Cell[];
  /** The loss in standard errors. */
  z: number;
  drop: number;
}

export const lossIn = (cells: readonly Cell[]): number =>
  contrast(cells.map(({ base, candidate }) => [base, candidate]));

/** The cell without the candidate's own errors, which are no evidence of a loss. */
export const gradedOnly = (cell: Cell): Cell => ({
  ...cell,
  candidate: { passed: cell.candidate.passed, failed: cell.candidate.failed - cell.forfeits },
});

/** Worst first. */
export function suspects(cells: readonly Cell[]): Suspect[] {
  return byCase(cells)
    .flatMap((arms) => (arms.length > 1 ? [arms, ...arms.map((cell) => [cell])] : [arms]))
    .map((group) => ({
      cells: group,
      z: lossIn(group),
      drop: rate(pooled(group, (cell) => cell.base)) - rate(pooled(group, (cell) => cell.candidate)),
    }))
    .sort((a, b) => b.z - a.z);
}

export const others = (cells: readonly Cell[], suspect: Suspect | undefined): Cell[] =>
  cells.filter((cell) => cell.arms !== suspect?.cells[0]?.arms);

/** About the normal quantile that shares FALSE_BLAME among this many tests (Hastings' approximation). */
export function blameAt(tests: number): number {
  const t = Math.sqrt(2 * Math.log(tests / FALSE_BLAME));
  return t - (2.30753 + 0.27061 * t) / (1 + 0.99229 * t + 0.04481 * t * t);
}

export function findLoss(cells: readonly Cell[], look: "early" | "last"): Cause | null {
  const early = look === "early";
  const all = suspects(cells);
  const limit = blameAt(all.length) + (early ? EARLY.oneCase : 0);
  const broke = all.filter(({ z }) => z >= limit).flatMap((one) => one.cells.filter((cell) => lossIn([cell]) >= 1));
  if (broke.length > 0) return { kind: "broke", cells: indexes([...new Set(broke)]) };
  // One bad case can carry the total. While trials remain it gets more, so that it can be named.
  const overall = early ? lossIn(others(cells, all[0])) - EARLY.overall : lossIn(cells);
  return overall >= OVERALL_LOSS ? { kind: "eroded" } : null;
}
