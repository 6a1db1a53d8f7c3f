import { shuffled } from "../core/random.js";
import type { Belief } from "./belief.js";
import type { Cell } from "./cell.js";
import { size, sum } from "./count.js";
import type { Plan } from "./plan.js";
import { gainOf, type Single, type Trials } from "./trials.js";
import type { Ask } from "./types.js";
import type { Wealth } from "./wealth.js";

/** Give up when a gain has become this much less likely than it was before any trial. */
const HOPELESS = 0.15;
/** A cell gets pairs, which cost double, from these odds on. */
const PROMISING = 2;
const PAIRS_PER_NAT = 20;
const SCREENS_PER_CELL = 12;
const UNTRIED = { passed: 0, failed: 0 };

export interface Proof {
  kind: "gain" | "nothing-failing" | "screened-out" | "unproved";
  /** The cells where the candidate won more pairs than it lost. */
  cells: Cell[];
  pairs: number;
}

interface Target {
  cell: Cell;
  /** The room for a gain, before any trial of the candidate. */
  room: number;
  odds: number;
  promise: number;
  net: number;
}

function reassess(targets: Target[], belief: Belief): void {
  const evidence = new Map(targets.map(({ cell, room }) => [cell, belief.odds(cell, "gained") / room]));
  for (const target of targets) {
    const { cell, room } = target;
    // A gain in one arm usually comes with a gain in the others.
    const others = cell.arms.reduce((odds, arm) => (arm === cell ? odds : odds * (evidence.get(arm) ?? 1)), 1);
    const shared = 9 - 80 / (9 + others);
    target.odds = room * (evidence.get(cell) ?? 1) * shared;
    target.promise = (1 - 1 / (1 + target.odds / 4)) * (1 - belief.baseRate(cell));
  }
}

/** Screens the failing cells with the candidate alone, and bets on fresh pairs where it looks better. */
export function* prove(
  trials: Trials,
  belief: Belief,
  cells: readonly Cell[],
  { wealth, threshold, phase }: { wealth: Wealth; threshold: number; phase?: string },
): Plan<Ask, Proof> {
  const failing = shuffled(
    cells.filter((cell) => cell.base.failed > 0),
    trials.random,
  );
  if (failing.length === 0) return { kind: "nothing-failing", cells: [], pairs: 0 };
  const targets = failing
    .map((cell) => ({ cell, room: belief.odds(cell, "gained", UNTRIED), odds: 0, promise: 0, net: 0 }))
    .filter(({ room }) => room > 1e-9);
  const room = sum(targets, (target) => target.room);
  const mostRoom = Math.max(...targets.map((target) => target.room));
  const mostPairs = PAIRS_PER_NAT * Math.log(Math.max(threshold, 20));
  let pairs = 0;

  while (!trials.halt && pairs < mostPairs) {
    reassess(targets, belief);
    if (sum(targets, (target) => target.odds) <= HOPELESS * room) break;
    targets.sort((a, b) => b.promise - a.promise);
    const ready = ({ cell, odds }: Target) => odds >= PROMISING * mostRoom || size(cell.candidate) >= SCREENS_PER_CELL;
    const best = targets[0]?.promise ?? 0;
    const paired = targets.filter((target) => ready(target) && target.promise >= 0.6 * best).slice(0, trials.width / 2);
    if (paired.length === 0) {
      const open = targets.filter((target) => target.promise >= 0.25 * best).slice(0, trials.width);
      const singles = open.map(({ cell }): Single => ({ cell, side: "candidate" }));
      yield* trials.run(phase ?? "screen", [], singles);
      continue;
    }
    // One pair for a cell in a batch: repeats that run at once may share a fate.
    const results = yield* trials.run(
      phase ?? "prove",
      paired.map(({ cell }) => cell),
    );
    for (const pair of results) {
      const target = paired.find(({ cell }) => cell === pair.cell);
      if (target) target.net += gainOf(pair);
      wealth.bet(gainOf(pair));
      pairs++;
    }
    const gained = targets.filter(({ net }) => net > 0).map(({ cell }) => cell);
    if (wealth.value >= threshold && gained.length > 0) return { kind: "gain", cells: gained, pairs };
  }
  return { kind: pairs > 0 ? "unproved" : "screened-out", cells: [], pairs };
}
