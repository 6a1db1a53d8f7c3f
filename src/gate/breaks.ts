import { shuffled } from "../core/random.js";
import type { Belief } from "./belief.js";
import { byCase, type Cell } from "./cell.js";
import { rate, size } from "./count.js";
import type { Plan } from "./plan.js";
import { lossOf, type Single, type Trials } from "./trials.js";
import type { Ask } from "./types.js";
import { Wealth } from "./wealth.js";

/** A case is cleared when the odds of each of these losses have fallen this low. */
const CLEARED = { broke: 0.005, halved: 0.025 };
const SUSPECT = 100;
/** A cell still in doubt after this many trials of the candidate becomes a suspect. */
const MOST_SINGLES = 14;
const MOST_PAIRS = 60;

interface Watch {
  arms: Cell[];
  /** The arms that need another trial. */
  open: Cell[];
  odds: number;
  suspect: boolean;
  wealth: Wealth;
  pairs: number;
}

export interface Breaks {
  broke: Cell[];
  retried: Cell[];
}

function reassess(watch: Watch, trials: Trials, belief: Belief, strictness: number): void {
  const passing = watch.arms.filter((cell) => belief.baseRate(cell) >= 0.5);
  const halved = passing.reduce((odds, cell) => odds * belief.odds(cell, "halved"), Math.sign(passing.length));
  watch.odds = halved;
  watch.open = watch.arms.filter((cell) => {
    const broke = belief.odds(cell, "broke");
    watch.odds = Math.max(watch.odds, broke);
    if (broke * strictness > CLEARED.broke) return true;
    if (!passing.includes(cell)) return size(cell.candidate) === 0;
    return size(cell.candidate) < trials.repeats || halved * strictness > CLEARED.halved;
  });
  const worn = watch.open.some((cell) => size(cell.candidate) >= MOST_SINGLES + trials.repeats);
  watch.suspect ||= watch.odds >= SUSPECT || worn;
  if (watch.suspect && watch.odds >= SUSPECT) {
    // Pairs on an arm that looks sound would only dilute the bet.
    const failing = watch.open.filter((cell) => rate(cell.candidate) < 0.75 && cell.candidate.failed > 0);
    if (failing.length > 0) watch.open = failing;
  }
  if (watch.pairs >= MOST_PAIRS + trials.repeats * watch.arms.length) watch.open = [];
}

/** Where the candidate fails and the base may fail too, it is the base that needs another look. */
function nextSide(cell: Cell, belief: Belief): Single {
  const baseInDoubt = cell.candidate.failed > cell.candidate.passed && belief.baseRate(cell) < 0.5;
  return { cell, side: baseInDoubt && size(cell.base) < size(cell.candidate) + MOST_SINGLES ? "base" : "candidate" };
}

/** Runs the candidate on each case until a large loss there is unlikely, or is confirmed on fresh pairs. */
export function* findBreaks(
  trials: Trials,
  belief: Belief,
  cells: readonly Cell[],
  strictness: number,
): Plan<Ask, Breaks> {
  let watches = shuffled(byCase(cells), trials.random).map(
    (arms): Watch => ({ arms, open: arms, odds: 1, suspect: false, wealth: new Wealth(), pairs: 0 }),
  );
  // More cases raise more false suspects.
  const confirmed = 40 + 4 * watches.length;
  const wide = Math.max(2 * trials.width, cells.length / 4);
  const losses = new Map<Cell, number>();
  let touched = watches;

  while (!trials.halt) {
    for (const watch of touched) reassess(watch, trials, belief, strictness);
    watches = watches.filter(({ open }) => open.length > 0).sort((a, b) => b.odds - a.odds);
    const [first] = watches;
    if (!first) break;
    // A likely break ends the guard, so little else is paid for beside it.
    const limit = first.odds >= SUSPECT ? trials.width : wide;
    const paired: Cell[] = [];
    const singles: Single[] = [];
    touched = [];
    for (const watch of watches) {
      if (2 * paired.length + singles.length >= limit) break;
      touched.push(watch);
      for (const cell of watch.open) {
        if (watch.suspect) paired.push(cell);
        else singles.push(nextSide(cell, belief));
      }
    }
    for (const pair of yield* trials.run(first.suspect ? "confirm" : "guard", paired, singles)) {
      const watch = touched.find(({ arms }) => arms.includes(pair.cell));
      if (!watch) continue;
      watch.wealth.bet(lossOf(pair));
      watch.pairs++;
      losses.set(pair.cell, (losses.get(pair.cell) ?? 0) + lossOf(pair));
    }
    const broke = touched
      .filter(({ suspect, wealth }) => suspect && wealth.value >= confirmed)
      .flatMap(({ arms }) => {
        const net = (cell: Cell) => losses.get(cell) ?? 0;
        const worst = Math.max(...arms.map(net));
        return arms.filter((cell) => net(cell) >= worst / 3);
      });
    if (broke.length > 0) return { broke, retried: [...losses.keys()] };
  }
  return { broke: [], retried: [...losses.keys()] };
}
