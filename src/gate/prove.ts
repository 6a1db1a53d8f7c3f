import { shuffled } from "../util/random.js";
import { type Belief, CHANGES } from "./belief.js";
import { byCase, type Cell } from "./cell.js";
import { size } from "./count.js";
import type { Plan } from "./plan.js";
import { gainOf, type Single, type Trials } from "./trials.js";
import type { Ask } from "./types.js";
import type { Wealth } from "./wealth.js";

/** A cell is given up when a gain there has become this much less likely. With few cells, patience is cheap. */
const HOPELESS = { few: 0.1, many: 0.14 };
const FEW = 6;
/** A cell gets pairs, which cost double, from these odds on. */
const PROMISING = 2;
const PAIRS_PER_NAT = 20;
const SCREENS_PER_CELL = 12;
const UNTRIED = { passed: 0, failed: 0 };

export interface Proof {
  kind: "gain" | "nothing-failing" | "screened-out" | "unproved";
  /** The cells that carried the gain. */
  cells: Cell[];
  pairs: number;
}

interface Target {
  cell: Cell;
  /** The other failing arms of its case. */
  siblings: Target[];
  /** The room for a gain, before any trial of the candidate. */
  room: number;
  evidence: number;
  odds: number;
  promise: number;
  net: number;
}

function reassess(targets: Target[], belief: Belief): void {
  for (const target of targets) target.evidence = belief.odds(target.cell, CHANGES.gained) / target.room;
  for (const target of targets) {
    let others = 1;
    for (const sibling of target.siblings) others *= sibling.evidence;
    // Nine times in ten a gain in one arm comes with a gain in the others, and so does the lack of one.
    target.odds = target.room * target.evidence * (9 - 80 / (9 + others));
    target.promise = (1 - 1 / (1 + target.odds / 4)) * (1 - belief.baseRate(target.cell));
  }
}

function toTargets(failing: readonly Cell[], belief: Belief): Target[] {
  return byCase(failing).flatMap((arms) => {
    const targets = arms
      .map((cell): Target => {
        const room = belief.odds(cell, CHANGES.gained, UNTRIED);
        return { cell, siblings: [], room, evidence: 1, odds: room, promise: 0, net: 0 };
      })
      .filter(({ room }) => room > 1e-9);
    for (const target of targets) target.siblings = targets.filter((other) => other !== target);
    return targets;
  });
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
  const targets = toTargets(failing, belief);
  const mostRoom = Math.max(...targets.map((target) => target.room));
  const serious = targets.filter(({ room }) => room > mostRoom / 2).length;
  const hopeless = mostRoom * (serious <= FEW ? HOPELESS.few : HOPELESS.many);
  const mostPairs = PAIRS_PER_NAT * Math.log(Math.max(threshold, 20));
  let pairs = 0;

  while (!trials.halt && pairs < mostPairs) {
    reassess(targets, belief);
    const alive = targets.filter(({ odds }) => odds > hopeless).sort((a, b) => b.promise - a.promise);
    if (alive.length === 0) break;
    const best = alive[0]?.promise ?? 0;
    const paired = alive
      .filter(({ cell, odds }) => odds >= PROMISING * mostRoom || size(cell.candidate) >= SCREENS_PER_CELL)
      .filter(({ promise }) => promise >= 0.6 * best)
      .slice(0, trials.width / 2);
    if (paired.length === 0) {
      const open = alive.filter((target) => target.promise >= 0.25 * best).slice(0, trials.width);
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
    if (wealth.value < threshold) continue;
    const lead = Math.max(...targets.map(({ net }) => net));
    const gained = targets.filter(({ net }) => net >= lead / 3).map(({ cell }) => cell);
    if (lead > 0) return { kind: "gain", cells: gained, pairs };
  }
  return { kind: pairs > 0 ? "unproved" : "screened-out", cells: [], pairs };
}
