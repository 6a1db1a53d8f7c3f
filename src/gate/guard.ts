import { BreakSearch } from "./breaks.js";
import { type Cell, comparable, indexes, unreachable } from "./cell.js";
import { size, sum } from "./count.js";
import { gotEasier } from "./drift.js";
import { findErosion, looksEroded } from "./erosion.js";
import { missable } from "./missable.js";
import type { Plan } from "./plan.js";
import { Trials } from "./trials.js";
import type { Ask, Cause, GuardInput, GuardResult } from "./types.js";

/** What the guard usually spends on a cell, from the benchmark. */
const USUAL_PER_CELL = 5;

/** Looks for a loss: in one arm, in one case, or spread over many. */
export function* guard(input: GuardInput): Plan<Ask, GuardResult> {
  return yield* runGuard(new Trials(input), 1);
}

/** `strictness` divides the odds at which a loss counts as unlikely. */
export function* runGuard(trials: Trials, strictness: number): Plan<Ask, GuardResult> {
  yield* trials.measure(trials.cells);
  const cells = trials.cells.filter(comparable);
  const search = new BreakSearch(trials, cells, strictness);
  return conclude(trials, yield* findLoss(trials, cells, search, strictness), search.retried);
}

function* findLoss(trials: Trials, cells: Cell[], search: BreakSearch, strictness: number): Plan<Ask, Cause | null> {
  let broke = yield* search.run({ pauseAt: trials.asked + 1.5 * cells.length });
  // An erosion keeps many cases in doubt at once, so it is cheaper to settle it first.
  if (broke.length === 0 && looksEroded(cells) && (yield* findErosion(trials, cells, strictness))) {
    return { kind: "eroded" };
  }
  if (broke.length === 0) broke = yield* search.run();
  if (broke.length === 0 && gotEasier(cells)) broke = yield* search.run({ easier: true });
  if (broke.length > 0) return { kind: "broke", cells: indexes(broke) };
  return (yield* findErosion(trials, cells, strictness)) ? { kind: "eroded" } : null;
}

/** About what the guard has still to spend. */
export function trialsToGuard({ cells, repeats }: Trials): number {
  const left = (cell: Cell) =>
    Math.max(1, Math.max(repeats, USUAL_PER_CELL) - size(cell.candidate)) + (size(cell.base) === 0 ? repeats : 0);
  return sum(cells.filter(comparable), left);
}

/** The result of a search that found `loss`, or none. */
export function conclude(trials: Trials, loss: Cause | null, retried: readonly Cell[]): GuardResult {
  if (!loss) trials.haltIfLopsided();
  const skipped = indexes(trials.cells.filter(unreachable));
  const result = { retried: indexes(retried), skipped, missable: null, trialsToSettle: null };
  if (trials.halt) {
    return { ...result, verdict: "inconclusive", causes: [trials.halt], trialsToSettle: trialsToGuard(trials) };
  }
  if (loss) return { ...result, verdict: "regressed", causes: [loss] };
  return { ...result, verdict: "held", causes: [], missable: missable(trials.cells.filter(comparable)) };
}
