import { shuffled } from "../util/random.js";
import { Belief, CHANGES } from "./belief.js";
import { byCase, type Cell } from "./cell.js";
import { pooled, rate, size, sum } from "./count.js";
import type { Plan } from "./plan.js";
import { lossOf, type Pair, type Single, type Trials } from "./trials.js";
import type { Ask } from "./types.js";
import { Wealth } from "./wealth.js";

/** A case is cleared when the odds of each of these losses have fallen this low. */
const CLEARED = { broke: 0.002, masked: 0.004, halved: 0.035 };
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

function reassess(watch: Watch, trials: Trials, belief: Belief, strictness: number, easier: boolean): void {
  const passing = watch.arms.filter((cell) => belief.baseRate(cell) >= 0.5);
  const together = pooled(passing, (cell) => cell.candidate);
  const halved = sum(passing, (cell) => belief.odds(cell, CHANGES.halved, together) / passing.length);
  watch.odds = halved;
  watch.open = watch.arms.filter((cell) => {
    const broke = belief.odds(cell, CHANGES.broke);
    watch.odds = Math.max(watch.odds, broke);
    if (broke * strictness > CLEARED.broke) return true;
    if (easier && belief.odds(cell, CHANGES.masked) > CLEARED.masked) return true;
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

/** Once the candidate has failed a few times, the doubt is mostly over whether the base fails there too. */
function nextSide(cell: Cell, belief: Belief): Single {
  const { base, candidate } = cell;
  const inCase = pooled(cell.arms, (arm) => arm.candidate);
  const failing = belief.baseRate(cell) < 0.5 ? rate(candidate) < 0.5 : inCase.failed >= 2 && rate(inCase) < 0.75;
  const baseInDoubt = failing && candidate.failed > 0 && size(base) < size(candidate) + 3;
  return { cell, side: baseInDoubt ? "base" : "candidate" };
}

/** Runs the candidate on each case until a large loss there is unlikely, or is confirmed on fresh pairs. */
export class BreakSearch {
  private readonly belief: Belief;
  /** More cases raise more false suspects, so this grows with them. */
  private readonly confirmed: number;
  /** For each cell that got pairs, those the candidate lost less those it won. */
  private readonly losses = new Map<Cell, number>();
  private readonly watches: Watch[];

  constructor(
    private readonly trials: Trials,
    private readonly cells: readonly Cell[],
    private readonly strictness: number,
  ) {
    this.belief = new Belief(cells);
    this.watches = shuffled(byCase(cells), trials.random).map((arms) => ({
      arms,
      open: arms,
      odds: 1,
      suspect: false,
      wealth: new Wealth(),
      pairs: 0,
    }));
    this.confirmed = 40 + 4 * this.watches.length;
  }

  get retried(): Cell[] {
    return [...this.losses.keys()];
  }

  /** Answers with the next cells that broke. It pauses after `pauseAt` trials, unless a break looks likely. */
  *run({ pauseAt = Infinity, easier = false } = {}): Plan<Ask, Cell[]> {
    const { trials, belief } = this;
    let waiting = this.watches.filter(({ wealth }) => wealth.value < this.confirmed);
    let touched = waiting;
    while (!trials.halt) {
      for (const watch of touched) reassess(watch, trials, belief, this.strictness, easier);
      waiting = waiting.filter(({ open }) => open.length > 0).sort((a, b) => b.odds - a.odds);
      const [first] = waiting;
      if (!first || (first.odds < SUSPECT && trials.asked >= pauseAt)) break;
      // A likely break ends the guard, so little else is paid for beside it.
      const limit = first.odds >= SUSPECT ? trials.width / 2 : Math.max(2 * trials.width, this.cells.length / 4);
      const paired: Cell[] = [];
      const singles: Single[] = [];
      touched = [];
      for (const watch of waiting) {
        if (2 * paired.length + singles.length >= limit) break;
        touched.push(watch);
        if (watch.suspect) paired.push(...watch.open);
        else for (const cell of watch.open) singles.push(nextSide(cell, belief));
      }
      const pairs = yield* trials.run(first.suspect ? "confirm" : "guard", paired, singles);
      const broke = pairs.length > 0 ? touched.flatMap((watch) => this.settle(watch, pairs)) : [];
      if (broke.length > 0) return broke;
    }
    return [];
  }

  /** Scores a case's new pairs, and names its arms that broke once that is confirmed. */
  private settle(watch: Watch, pairs: readonly Pair[]): Cell[] {
    for (const pair of pairs) {
      if (!watch.arms.includes(pair.cell)) continue;
      watch.wealth.bet(lossOf(pair));
      watch.pairs++;
      this.losses.set(pair.cell, this.lost(pair.cell) + lossOf(pair));
    }
    if (watch.wealth.value < this.confirmed) return [];
    const worst = Math.max(...watch.arms.map((cell) => this.lost(cell)));
    return watch.arms.filter((cell) => this.lost(cell) >= worst / 3);
  }

  private lost(cell: Cell): number {
    return this.losses.get(cell) ?? 0;
  }
}
