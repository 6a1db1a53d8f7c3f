import { shuffled } from "../util/random.js";
import { byCase, type Cell, toCells } from "./cell.js";
import { addTo, scoreOf, size, sum } from "./count.js";
import { compared, netOf } from "./moves.js";
import type { Plan } from "./plan.js";
import { squaresOf } from "./targets.js";
import { isGraded, type Trials } from "./trials.js";
import type { Ask } from "./types.js";

/** In standard errors: a clear gain, a likely loss, and enough when the rounds are used up. */
const NET = { clear: 1.3, loss: -0.5, last: 0.5 };
const ROUNDS = { least: 2, most: 6 };
/** In a large suite no number of rounds could show one case's gain in the total. Each case past 50 is allowed 2 points. */
const LARGE = { cases: 50, slack: 0.02 };

/**
 * The net change in cases, and its standard error. The guard repeats a cell until it looks sound, which flatters a plain
 * mean. So outside the cases that carried the gain, each cell weighs as much as its trials.
 */
function estimate(
  cells: readonly Cell[],
  gained: Set<string>,
  noise: (cell: Cell) => number,
): { net: number; error: number } {
  const weight = ({ base, candidate }: Cell): number => 1 / (1 / size(base) + 1 / size(candidate));
  const known = cells.filter(compared);
  const carriers = known.filter(({ given }) => gained.has(given.case));
  const rest = known.filter(({ given }) => !gained.has(given.case));
  const scale = byCase(rest).length / (sum(rest, weight) || 1);
  const variance =
    sum(byCase(carriers), (arms) => sum(arms, (cell) => noise(cell) / weight(cell)) / arms.length ** 2) +
    scale ** 2 * sum(rest, (cell) => weight(cell) * noise(cell));
  const others = scale * sum(rest, (cell) => weight(cell) * (scoreOf(cell.candidate) - scoreOf(cell.base)));
  return { net: netOf(carriers) + others, error: Math.sqrt(variance) };
}

/** Whether the skill's cases gain in all, given those that `moved`. With `clearly`, a likely gain is not enough. */
export function* gainsInAll(
  trials: Trials,
  cells: readonly Cell[],
  moved: Cell[],
  clearly: boolean,
): Plan<Ask, boolean> {
  if (trials.steady) return netOf(cells) > 1e-6;
  const squares = (cell: Cell): number => squaresOf(cell.base) + squaresOf(cell.candidate);
  const freedom = (cell: Cell): number => Math.max(0, size(cell.base) + size(cell.candidate) - 2);
  const gained = new Set(moved.map(({ given }) => given.case));
  const slack = clearly ? 0 : LARGE.slack * Math.max(0, byCase(cells).length - LARGE.cases);
  // The model may have drifted since the earlier trials, so the new pairs are also read by themselves.
  const fresh = toCells(
    trials.cells.map(({ given }) => ({ ...given, base: { passed: 0, failed: 0 }, candidate: undefined })),
  );

  for (let round = 0; !trials.halt; round++) {
    const usual = sum(cells, squares) / (sum(cells, freedom) || 1);
    const noise = ({ index }: Cell): number => {
      const cell = trials.cells[index] as Cell;
      return (squares(cell) + 2 * usual) / (freedom(cell) + 2);
    };
    const readings = (round < ROUNDS.least ? [cells] : [cells, fresh]).map((some) => estimate(some, gained, noise));
    const above = (z: number, allowed = 0): boolean => readings.some(({ net, error }) => net + allowed > z * error);
    if (above(NET.clear, slack) && above(NET.loss)) return true;
    if (round >= ROUNDS.least && !above(NET.loss)) return false;
    if (round >= ROUNDS.most) return !clearly && above(NET.last);
    for (const pair of yield* trials.run("net", shuffled(cells, trials.random))) {
      const cell = fresh[pair.cell.index] as Cell;
      if (isGraded(pair.reference)) addTo(cell.base, pair.reference);
      if (isGraded(pair.candidate)) addTo(cell.candidate, pair.candidate);
    }
  }
  return false;
}
