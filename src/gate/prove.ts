import { shuffled } from "../util/random.js";
import { Belief } from "./belief.js";
import { type Cell, flawless, withChecks } from "./cell.js";
import { size, trialScore } from "./count.js";
import { movesIn } from "./moves.js";
import type { Plan } from "./plan.js";
import { FLAKY, spreadOf, type Target, Targets } from "./targets.js";
import { gainOf, type Single, type Trials } from "./trials.js";
import type { Ask } from "./types.js";

/** A target gets pairs, which cost double, from these odds on. */
const PROMISING = 2;
const PAIRS_PER_NAT = 20;
const SCREENS_PER_CELL = 12;
const MOST_STAKE = 0.9;
/** A thin gain takes many pairs. Those that one night has no room for go on in the next. */
const SPREAD = { aNight: 400, inAll: 1200, least: 0.15, most: 0.45, hopeless: 0.15, z: 0.3 };

/**
 * A bet on fresh pairs. Each multiplies `value` by 1 + stake × difference, and the cell and the stake are chosen
 * before the pair is run. With no true gain, `value` ever reaches T with probability at most 1/T (Ville's inequality).
 */
export interface Bet {
  value: number;
  pairs: number;
  threshold: number;
}

export interface Proof {
  kind: "gain" | "spread" | "nothing-failing" | "screened-out" | "unproved" | "unfinished";
  /** The cells or checks that carried the gain. */
  cells: Cell[];
}

/** Bets on the candidate wherever its gain seems to be, until `bet` reaches its threshold or there is no hope. */
export function* prove(trials: Trials, cells: readonly Cell[], bet: Bet, phase?: string): Plan<Ask, Proof> {
  const failing = shuffled(
    cells.filter((cell) => !flawless(cell.base)),
    trials.random,
  );
  if (bet.value >= bet.threshold) return { kind: "gain", cells: [] };
  if (failing.length === 0) return { kind: "nothing-failing", cells: [] };
  if (trials.steady && bet.value >= 1) {
    const proof = yield* repeatFlips(trials, failing, bet, phase);
    if (proof) return proof;
  }
  const before = bet.pairs;
  const flaky = (): boolean => spreadOf(cells).noise >= FLAKY;
  const carried = yield* betOnTargets(trials, cells, failing, bet, flaky(), phase);
  if (carried) return { kind: "gain", cells: carried };
  if (flaky()) return { kind: yield* betOnAll(trials, cells, bet, before, phase), cells: [] };
  return { kind: bet.pairs > 0 ? "unproved" : "screened-out", cells: [] };
}

/**
 * While the model is steady, a few pairs that repeat a flip exactly are enough. With no true gain a pair does so at
 * most one time in four, whatever the rates. Null as soon as a repeat disagrees.
 */
function* repeatFlips(trials: Trials, failing: Cell[], bet: Bet, phase?: string): Plan<Ask, Proof | null> {
  for (let at = 0; at < failing.length; at += 3 * trials.width) {
    yield* trials.fill(phase ?? "screen", "candidate", failing.slice(at, at + 3 * trials.width), () => 1);
  }
  const { mended } = movesIn(failing, true);
  if (mended.length === 0) return trials.seen.reworded || !trials.steady ? null : { kind: "screened-out", cells: [] };
  const flips = [...new Map(mended.map((cell) => [cell.index, cell])).values()];
  // One pair more than the threshold asks for, since the other bets may still be tried after this one.
  const needed = 1 + Math.ceil(Math.log(bet.threshold / bet.value) / Math.log(4));
  for (let won = 0; won < needed; ) {
    if (trials.halt || !trials.steady) return null;
    won += (yield* trials.run(phase ?? "prove", flips.slice(0, needed - won))).length;
  }
  if (!trials.steady) return null;
  bet.value *= 4 ** (needed - 1);
  bet.pairs += needed;
  return { kind: "gain", cells: mended };
}

/** Kelly's stake for these chances of passing. */
function stakeFor(before: number, after: number): number {
  const [win, loss] = [after * (1 - before), before * (1 - after)];
  return Math.min(MOST_STAKE, Math.max(SPREAD.least, (win - loss) / (win + loss)));
}

/** Screens the failing cells with the candidate alone, and bets where it looks better. Null if that proves nothing. */
function* betOnTargets(
  trials: Trials,
  cells: readonly Cell[],
  failing: Cell[],
  bet: Bet,
  flaky: boolean,
  phase?: string,
): Plan<Ask, Cell[] | null> {
  const belief = new Belief(withChecks(cells));
  const targets = new Targets(failing, belief);
  // Among many flaky cases a few always look better.
  const luck = flaky ? Math.max(1, targets.serious) : 1;
  const stakeOn = ({ cell, odds }: Target): number => {
    const before = belief.baseRate(cell);
    const ifGained = (cell.candidate.passed + 2 * Math.min(0.92, before + 0.6)) / (size(cell.candidate) + 2);
    return stakeFor(before, before + ((ifGained - before) * odds) / (odds + 2 * luck));
  };
  const won = new Map<Cell, number>();
  const last = bet.pairs + PAIRS_PER_NAT * Math.log(Math.max(bet.threshold, 20));

  while (!trials.halt && bet.pairs < last) {
    const alive = targets.alive();
    const best = alive[0]?.promise ?? 0;
    const chosen = alive
      .filter(({ cell, odds }) => odds >= PROMISING * luck || (luck === 1 && size(cell.candidate) >= SCREENS_PER_CELL))
      .filter(({ promise }) => promise >= 0.6 * best);
    // One pair for a cell in a batch: repeats that run at once may share a fate.
    const paired = chosen
      .filter(({ cell }, at) => chosen.findIndex((other) => other.cell.index === cell.index) === at)
      .slice(0, trials.width / 2);
    if (paired.length === 0) {
      const open = alive.filter(
        ({ cell, promise }) => promise >= 0.25 * best && (luck === 1 || size(cell.candidate) < 4),
      );
      if (open.length === 0) break;
      const singles = open.slice(0, trials.width).map(({ cell }): Single => ({ cell, side: "candidate" }));
      yield* trials.run(phase ?? "screen", [], singles);
      continue;
    }
    const stakes = paired.map(stakeOn);
    const pairs = yield* trials.run(
      phase ?? "prove",
      paired.map(({ cell }) => cell),
    );
    pairs.forEach((pair, at) => {
      won.set(pair.cell, (won.get(pair.cell) ?? 0) + gainOf(pair));
      bet.value *= 1 + (stakes[at] ?? 0) * Math.sign(gainOf(pair));
      bet.pairs++;
    });
    const lead = Math.max(...won.values());
    if (bet.value >= bet.threshold) return [...won].flatMap(([cell, net]) => (net > 0 && net >= lead / 3 ? cell : []));
  }
  return null;
}

/** Small stakes on every case that has room, for a gain that no single case shows. */
function* betOnAll(
  trials: Trials,
  cells: readonly Cell[],
  bet: Bet,
  before: number,
  phase = "prove",
): Plan<Ask, Proof["kind"]> {
  yield* trials.fill(phase, "candidate", cells, () => 2);
  const hopeless = SPREAD.hopeless * Math.min(1, before > 0 ? 1 : bet.value);
  while (!trials.halt && bet.value < bet.threshold) {
    const { noise, gain, z } = spreadOf(cells);
    if (z < SPREAD.z || bet.value < hopeless || bet.pairs >= SPREAD.inAll) return "unproved";
    if (bet.pairs - before >= SPREAD.aNight) return "unfinished";
    const stake = Math.min(SPREAD.most, Math.max(SPREAD.least, gain / (2 * noise)));
    const roomy = cells.filter(({ base, candidate }) => !flawless(base) || !flawless(candidate));
    for (const pair of yield* trials.run(phase, shuffled(roomy, trials.random).slice(0, trials.width))) {
      bet.value *= 1 + stake * gainOf(pair, Math.sign(trialScore(pair.candidate) - trialScore(pair.reference)));
      bet.pairs++;
    }
  }
  return trials.halt ? "unproved" : "spread";
}
