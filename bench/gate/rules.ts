// Other ways to accept a change, restated here and not run from their own tools. The base's trials are free for
// them, as discovery is for the gate: a sweep pays for those once.

import { sum } from "../../src/gate/count.js";
import { type Random, shuffled } from "../../src/util/random.js";
import type { Decision } from "./product.js";
import type { TrueCell } from "./world.js";

/** Runs a cell `runs` times and gives the share that passed. */
type Run = (cell: TrueCell, runs?: number) => number;
interface Lab {
  cells: TrueCell[];
  random: Random;
  known: Run;
  base: Run;
  candidate: Run;
}

const mean = (values: number[]) => sum(values, (value) => value) / values.length;

function deviation(values: number[]): number {
  const centre = mean(values);
  return Math.sqrt(sum(values, (value) => (value - centre) ** 2) / (values.length - 1));
}

const alone = ({ cells }: Lab, split: TrueCell["split"]) =>
  cells.filter((cell) => cell.split === split && !cell.together);

const scoreUp = (lab: Lab, cells: TrueCell[]) => sum(cells, lab.candidate) > sum(cells, lab.known);

function pairedBound(lab: Lab, cells: TrueCell[], runs: number, errors: number): boolean {
  const differences = cells.map((cell) => lab.candidate(cell, runs) - lab.known(cell, runs));
  return mean(differences) > (errors * deviation(differences)) / Math.sqrt(cells.length);
}

function batchThenValidation(lab: Lab): boolean {
  for (;;) {
    const batch = shuffled(alone(lab, "regression"), lab.random).slice(0, 3);
    const before = sum(batch, lab.base);
    if (before < batch.length) return sum(batch, lab.candidate) > before && scoreUp(lab, alone(lab, "heldout"));
  }
}

function singleBet(lab: Lab): boolean {
  let wealth = 1;
  for (let round = 0; round < 3; round++) {
    for (const cell of shuffled(lab.cells, lab.random)) {
      wealth *= 1 + (lab.candidate(cell) - lab.known(cell)) / 2;
      if (wealth >= 20) return true;
    }
  }
  return false;
}

function aboveSpread(lab: Lab): boolean {
  const [before, after] = [lab.known, lab.candidate].map((run) => [1, 2, 3].map(() => sum(lab.cells, run)));
  return mean(after) - mean(before) > Math.max(deviation(before), deviation(after));
}

function fixedDesign(lab: Lab, runs: number): boolean {
  let gain = 0;
  let variance = 0;
  let worst = 0;
  for (const cell of lab.cells) {
    const before = lab.known(cell, runs);
    const after = lab.candidate(cell, runs);
    gain += after - before;
    variance += (before * (1 - before) + after * (1 - after)) / (runs - 1);
    worst = Math.max(worst, before - after);
  }
  return gain > 2.33 * Math.sqrt(variance) && worst < 0.6;
}

export const RULES: Record<string, (lab: Lab) => boolean> = {
  "validation score up": (lab) => scoreUp(lab, alone(lab, "heldout")),
  "3-case batch up, then validation up": batchThenValidation,
  "validation up by 1 standard error, 3 runs": (lab) => pairedBound(lab, alone(lab, "heldout"), 3, 1),
  "1 run of every cell, score up": (lab) => scoreUp(lab, lab.cells),
  "3 runs, gain above the spread": aboveSpread,
  "3 runs, paired 95% bound": (lab) => pairedBound(lab, [...lab.cells, ...lab.cells, ...lab.cells], 1, 1.96),
  "up to 3 runs, one bet to 20": singleBet,
  "5 runs, z test, no cell down": (lab) => fixedDesign(lab, 5),
  "10 runs, z test, no cell down": (lab) => fixedDesign(lab, 10),
};

export function applyRule(rule: (lab: Lab) => boolean, cells: TrueCell[], random: Random): Decision {
  let trials = 0;
  const runner =
    (side: "base" | "candidate", price: number): Run =>
    (cell, runs = 1) => {
      trials += price * runs;
      let passed = 0;
      for (let i = 0; i < runs; i++) if (random() < cell[side]) passed++;
      return passed / runs;
    };
  const lab = { cells, random, known: runner("base", 0), base: runner("base", 1), candidate: runner("candidate", 1) };
  return { accepted: rule(lab), trials };
}
