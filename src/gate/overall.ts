// Bets about the suite as a whole. Their cells are drawn at random, so that no chosen few speak for the rest.

import { shuffled } from "../util/random.js";
import type { Cell, Side } from "./cell.js";
import { rate, scoreOf, size, sum } from "./count.js";
import type { Plan } from "./plan.js";
import { forfeited, isGraded, lossOf, type Pair, type Trials } from "./trials.js";
import type { Ask } from "./types.js";
import { Wealth } from "./wealth.js";

const WORSE_CONFIRMED = 40;
const WITHOUT_SAMPLE = 12;
const HOPELESS = 0.12;
const MOST_PAIRS = 120;

interface Wager {
  phase: string;
  against: Side;
  threshold: number;
  difference: (pair: Pair) => number;
}

function* wins(trials: Trials, cells: readonly Cell[], wager: Wager): Plan<Ask, boolean> {
  const wealth = new Wealth();
  let tied = 0;
  // A run of ties earns nothing, so it is hopeless too.
  for (let pairs = 0; pairs < MOST_PAIRS && tied < 20 && wealth.value > HOPELESS && !trials.halt; ) {
    const some = shuffled(cells, trials.random).slice(0, trials.width / 2);
    for (const pair of yield* trials.run(wager.phase, some, [], wager.against)) {
      const difference = wager.difference(pair);
      wealth.bet(difference);
      tied = difference === 0 ? tied + 1 : 0;
      pairs++;
    }
    if (wealth.value >= wager.threshold) return true;
  }
  return false;
}

/** Whether the candidate is clearly worse than no skill. Earlier counts raise the suspicion; fresh pairs confirm it. */
export function* worseThanWithout(trials: Trials, cells: readonly Cell[]): Plan<Ask, boolean> {
  const bare = cells.filter((cell) => cell.given.without);
  // Always the same ones, so that later nights find their trials.
  const sample = bare.filter((_cell, at) => at % Math.ceil(bare.length / WITHOUT_SAMPLE) === 0);
  yield* trials.run(
    "without",
    [],
    sample.filter((cell) => size(cell.without) === 0).map((cell) => ({ cell, side: "without" })),
  );
  const known = cells.filter((cell) => size(cell.without) > 0 && size(cell.candidate) > 0);
  const isBehind = (by: typeof scoreOf): boolean =>
    sum(known, (cell) => by(cell.without) - by(cell.candidate)) > 0.05 * known.length;
  if (!isBehind(rate) || !isBehind(scoreOf)) return false;
  return yield* wins(trials, known, {
    phase: "without",
    against: "without",
    threshold: WORSE_CONFIRMED,
    difference: lossOf,
  });
}

/** Whether the candidate uses fewer tokens in most pairs (a sign test), and used fewer in total. */
export function* savesTokens(trials: Trials, cells: readonly Cell[], threshold: number): Plan<Ask, boolean> {
  if (cells.length === 0) return false;
  let saved = 0;
  const difference = ({ reference, candidate }: Pair) => {
    if (forfeited(candidate)) return -1;
    if (!isGraded(reference) || !isGraded(candidate) || !reference.tokens || !candidate.tokens) return 0;
    saved += reference.tokens - candidate.tokens;
    return Math.sign(reference.tokens - candidate.tokens);
  };
  return (yield* wins(trials, cells, { phase: "tokens", against: "base", threshold, difference })) && saved > 0;
}
