// What the counts say has moved. On a model that varies this is a reading of them, and no proof.
import { Belief } from "./belief.js";
import { byCase, type Cell, checksOf, withChecks } from "./cell.js";
import { rate, scoreOf, size, sum } from "./count.js";

/** A grader's score must move this far to count by itself. Smaller moves count in the net change. */
const STEADY = { up: 0.05, down: 0.15 };
const NOISY = { up: 0.4, down: 0.55, trials: 2 };

export const compared = (cell: Cell): boolean => size(cell.base) > 0 && size(cell.candidate) > cell.forfeits;

/** The cells and checks that went up, and those that went down. */
export function movesIn(cells: readonly Cell[], steady: boolean): { mended: Cell[]; broke: Cell[] } {
  const all = cells.filter(compared).flatMap((cell) => [cell, ...checksOf(cell)]);
  if (steady) {
    const change = (cell: Cell): number => rate(cell.candidate) - rate(cell.base);
    return {
      mended: all.filter((cell) => change(cell) >= STEADY.up),
      broke: all.filter((cell) => -change(cell) >= STEADY.down),
    };
  }
  // A few base trials look more extreme than they are, so the less extreme of two estimates is taken.
  const belief = new Belief(withChecks(cells));
  const changes = (cell: Cell): number[] =>
    [rate(cell.base), belief.baseRate(cell)].map((before) => rate(cell.candidate) - before);
  const repeated = all.filter((cell) => size(cell.candidate) >= NOISY.trials);
  return {
    mended: repeated.filter((cell) => Math.min(...changes(cell)) >= NOISY.up),
    broke: repeated.filter((cell) => -Math.max(...changes(cell)) >= NOISY.down),
  };
}

/** The change in score over these cells, in cases. A case's arms share its weight. */
export function netOf(cells: readonly Cell[]): number {
  const change = (cell: Cell): number => scoreOf(cell.candidate) - scoreOf(cell.base);
  return sum(byCase(cells.filter(compared)), (arms) => sum(arms, change) / arms.length);
}

/** What the cells or checks that moved add up to, in cases, without their sign. A check is its share of its case. */
export function weightOf(moved: readonly Cell[], cells: readonly Cell[]): number {
  const inCell = (cell: Cell): number => {
    const own = moved.filter(({ index }) => index === cell.index);
    const checks = own.filter(({ check }) => check !== null);
    const change = (one: Cell): number => Math.abs(rate(one.candidate) - rate(one.base));
    return checks.length > 0 ? sum(checks, change) / cell.checks.length : sum(own, change);
  };
  const touched = new Set(moved.map(({ index }) => index));
  return sum(byCase(cells.filter(({ index }) => touched.has(index))), (arms) => Math.max(...arms.map(inCell)));
}
