import { shuffled } from "../util/random.js";
import { BreakSearch } from "./breaks.js";
import { type Cell, comparable, flawless, indexes, unreachable, withChecks } from "./cell.js";
import { size, sum } from "./count.js";
import { gotEasier } from "./drift.js";
import { findErosion, looksEroded } from "./erosion.js";
import { movesIn } from "./moves.js";
import type { Plan } from "./plan.js";
import { type Single, Trials } from "./trials.js";
import type { Ask, Cause, GuardInput, GuardResult } from "./types.js";
import { unseenLoss } from "./unseen-loss.js";

/** What the guard usually spends on a cell of a model that varies, from the benchmark. */
export const USUAL_PER_CELL = 5;
/** The repeats that must agree before one trial speaks for a cell. A small suite needs fewer in all. */
export const AGREEING = { inAll: 32, aCell: 5 };
/** Each side of a cell that flipped is run this often. */
const FLIP_TRIALS = 3;

export interface Guarding {
  /** Divides the odds at which a loss counts as unlikely. */
  strictness?: number;
  /** Whether to look for more, with these cells or checks broken. */
  goOn?: (broke: Cell[]) => boolean;
}

/** What a search for losses found. */
export interface Losses {
  broke: Cell[];
  eroded: boolean;
  retried: Cell[];
}

/** Looks for a loss: in one check, in one arm, in one case, or spread over many. */
export function* guard(input: GuardInput): Plan<Ask, GuardResult> {
  const trials = new Trials(input);
  return resultOf(trials, yield* findLosses(trials));
}

export function* findLosses(trials: Trials, guarding: Guarding = {}): Plan<Ask, Losses> {
  return (trials.steady && (yield* findFlips(trials))) || (yield* findDrops(trials, guarding));
}

/** On a steady model: each cell once, and again only what flipped. Null as soon as a repeat disagrees. */
function* findFlips(trials: Trials): Plan<Ask, Losses | null> {
  const cells = (): Cell[] => trials.cells.filter(comparable);
  yield* trials.fill("guard", "candidate", cells(), () => (trials.seen.reworded ? 2 : 1));
  // What passes now has lost nothing, whatever it did before.
  yield* trials.measure(cells().filter((cell) => cell.given.set !== "neighbour" || !flawless(cell.candidate)));
  const flipped = indexes(movesIn(cells(), true).broke).map((index) => trials.cells[index] as Cell);
  for (let pairs = 1; pairs < FLIP_TRIALS && trials.steady; pairs++) yield* trials.run("confirm", flipped);

  const needed = flipped.length > 0 ? 0 : repeatsNeeded(cells());
  while (trials.steady && !trials.halt && trials.seen.agreed < needed) {
    const least = shuffled(cells(), trials.random).sort((a, b) => size(a.candidate) - size(b.candidate));
    const singles = least.slice(0, needed - trials.seen.agreed).map((cell): Single => ({ cell, side: "candidate" }));
    if (singles.length === 0) break;
    yield* trials.run("guard", [], singles);
  }
  if (!trials.steady || cells().some((cell) => cell.forfeits > 0)) return null;
  return { broke: movesIn(flipped, true).broke, eroded: false, retried: flipped };
}

function* findDrops(trials: Trials, { strictness = 1, goOn }: Guarding): Plan<Ask, Losses> {
  trials.seen.varied = true;
  yield* trials.measure(trials.cells);
  const cells = trials.cells.filter(comparable);
  const search = new BreakSearch(trials, withChecks(cells), strictness);
  const broke: Cell[] = [];
  const found = (eroded: boolean): Losses => ({ broke, eroded, retried: search.retried });
  const sound = (): Cell[] => cells.filter((cell) => !broke.some(({ given }) => given.case === cell.given.case));
  function* ends(options?: Parameters<BreakSearch["run"]>[0]): Plan<Ask, boolean> {
    for (let more = yield* search.run(options); more.length > 0; more = yield* search.run(options)) {
      broke.push(...more);
      if (!goOn?.(broke)) return true;
    }
    return false;
  }

  if (yield* ends({ pauseAt: trials.asked + 1.5 * cells.length })) return found(false);
  // An erosion keeps many cases in doubt at once, so it is cheaper to settle it first.
  if (looksEroded(sound()) && (yield* findErosion(trials, sound(), strictness))) return found(true);
  if ((yield* ends()) || (gotEasier(cells) && (yield* ends({ easier: true })))) return found(false);
  return found(yield* findErosion(trials, sound(), strictness));
}

/** About what the guard has still to spend, with the repeats that a proof needs `before` it. */
export function trialsToGuard({ cells, repeats, steady, seen }: Trials, before = 0): number {
  const open = cells.filter(comparable);
  const unmeasured = sum(open, (cell) => Number(size(cell.base) === 0));
  const each = Math.max(repeats, USUAL_PER_CELL);
  if (!steady) return before + unmeasured + sum(open, (cell) => Math.max(1, each - size(cell.candidate)));
  const unseen = sum(open, (cell) => Number(size(cell.candidate) === 0));
  return unmeasured + unseen + Math.max(1, before, repeatsNeeded(open) - seen.agreed);
}

export const repeatsNeeded = (cells: unknown[]): number => Math.min(AGREEING.inAll, AGREEING.aCell * cells.length);

export function resultOf(trials: Trials, { broke, eroded, retried }: Losses): GuardResult {
  const causes: Cause[] = [
    ...(broke.length > 0 ? [{ kind: "broke" as const, cells: indexes(broke) }] : []),
    ...(eroded ? [{ kind: "eroded" as const }] : []),
  ];
  const result = conclude(trials, causes[0] ?? null, retried);
  const { steady } = trials;
  return { ...result, steady, ...(steady && { missable: null }), ...(result.verdict === "regressed" && { causes }) };
}

/** The result of a search that found `loss`, or none. */
export function conclude(trials: Trials, loss: Cause | null, retried: readonly Cell[]): GuardResult {
  if (!loss) trials.haltOnUnevenErrors();
  const skipped = indexes(trials.cells.filter(unreachable));
  const result = { retried: indexes(retried), skipped, missable: null, trialsToSettle: null };
  if (trials.halt) {
    return { ...result, verdict: "inconclusive", causes: [trials.halt], trialsToSettle: trialsToGuard(trials) };
  }
  if (loss) return { ...result, verdict: "regressed", causes: [loss] };
  return { ...result, verdict: "held", causes: [], missable: unseenLoss(trials.cells.filter(comparable)) };
}
