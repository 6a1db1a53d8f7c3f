// Where a gain may be: in a few failing cells or checks, or spread thinly over many. This steers, and proves nothing.
import { type Belief, CHANGES } from "./belief.js";
import { byCase, type Cell, checksOf } from "./cell.js";
import { scoreOf, size, sum } from "./count.js";
import type { Tally } from "./plan.js";

/** A target is given up when a gain there has become this much less likely. With few of them, patience is cheap. */
const HOPELESS = { few: 0.1, many: 0.14 };
const FEW = 4;
const UNTRIED = { passed: 0, failed: 0 };

export interface Target {
  cell: Cell;
  /** The other failing arms of its case. */
  siblings: Target[];
  /** The room for a gain, before any trial of the candidate. */
  room: number;
  evidence: number;
  /** Of a gain here. Before any trial they are 1 for the roomiest target, and less for the others. */
  odds: number;
  promise: number;
}

/** The failing checks, or the failing cells where a case has only one. */
export class Targets {
  readonly all: Target[];
  /** How many have about the most room. */
  readonly serious: number;
  private readonly mostRoom: number;

  constructor(
    cells: readonly Cell[],
    private readonly belief: Belief,
  ) {
    const failing = cells
      .flatMap((cell) => (checksOf(cell).length > 0 ? cell.checks : cell))
      .filter(({ base }) => base.failed > 1e-6);
    this.all = byCase(failing).flatMap((arms) => {
      const targets = arms
        .map((cell): Target => {
          const room = belief.odds(cell, CHANGES.gained, UNTRIED);
          return { cell, siblings: [], room, evidence: 1, odds: room, promise: 0 };
        })
        .filter(({ room }) => room > 1e-9);
      for (const target of targets) target.siblings = targets.filter((other) => other !== target);
      return targets;
    });
    this.mostRoom = this.all.reduce((most, { room }) => Math.max(most, room), 0);
    this.serious = this.all.filter(({ room }) => room > this.mostRoom / 2).length;
  }

  /** Those still worth a trial, the most promising first. */
  alive(): Target[] {
    const { all, belief } = this;
    for (const target of all) target.evidence = belief.odds(target.cell, CHANGES.gained) / target.room;
    for (const target of all) {
      let others = 1;
      for (const sibling of target.siblings) others *= sibling.evidence;
      // Nine times in ten a gain in one arm comes with a gain in the others, and so does the lack of one.
      const odds = target.room * target.evidence * (9 - 80 / (9 + others));
      target.odds = odds / Math.sqrt(this.mostRoom * target.room);
      target.promise = (1 - 1 / (1 + odds / 4)) * (1 - belief.baseRate(target.cell));
    }
    const hopeless = this.serious <= FEW ? HOPELESS.few : HOPELESS.many;
    return all.filter(({ odds }) => odds > hopeless).sort((a, b) => b.promise - a.promise);
  }
}

/** The sum of squares of a cell's score about its mean, as if its checks were independent. */
export function squaresOf(tally: Tally): number {
  const checks = tally.checks?.length ? tally.checks : [tally];
  return sum(checks, (check) => (check.passed * check.failed) / (size(check) || 1)) / checks.length ** 2;
}

export interface Spread {
  /** The mean variance of one check from trial to trial: 0.25 where every case is a coin flip. */
  noise: number;
  /** The mean gain in score for a cell, and that in standard errors. */
  gain: number;
  z: number;
}

export function spreadOf(cells: readonly Cell[]): Spread {
  const tallies = cells.flatMap(({ base, candidate }) => [base, candidate]);
  const freedom = sum(tallies, (tally) => Math.max(0, size(tally) - 1)) || 1;
  const weightOf = ({ base, candidate }: Cell): number =>
    (size(base) * size(candidate)) / (size(base) + size(candidate) || 1);
  const weight = sum(cells, weightOf) || 1;
  const gain = sum(cells, (cell) => weightOf(cell) * (scoreOf(cell.candidate) - scoreOf(cell.base))) / weight;
  const variance = sum(tallies, squaresOf) / freedom;
  // Each cell weighs the same, since those that fail are repeated most.
  const noiseIn = ({ base, candidate }: Cell): number =>
    sum([base, candidate], (tally) => squaresOf(tally) * (tally.checks?.length || 1)) /
    (sum([base, candidate], (tally) => Math.max(0, size(tally) - 1)) || 1);
  const noise = sum(cells, noiseIn) / (cells.length || 1);
  return { noise, gain, z: variance > 0 ? gain / Math.sqrt(variance / weight) : 0 };
}

/** From this much noise on, many cases have room for a small gain. */
export const FLAKY = 0.11;
