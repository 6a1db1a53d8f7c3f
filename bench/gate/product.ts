import { decide } from "../../src/gate/decide.js";
import type { Observation } from "../../src/gate/plan.js";
import { draw, simulate } from "../../src/gate/simulate.js";
import { proofThreshold } from "../../src/gate/threshold.js";
import type { Ask, GateCell } from "../../src/gate/types.js";
import type { Random } from "../../src/util/random.js";
import type { Setting, TrueCell } from "./world.js";

const REPEATS = 3;
const THRESHOLD = proofThreshold(0.05, 1);

export interface Decision {
  accepted: boolean;
  trials: number;
}

/** The product's gate with its default settings. It is told the counts from discovery, and nothing of the true rates. */
export function ratchet(
  truth: TrueCell[],
  random: Random,
  setting: Setting,
  onTrial?: (phase: string) => void,
): Decision {
  const { errors = 0, drift } = setting;
  const offset = random();
  let clock = -truth.length * REPEATS;
  const trial = (rate: number): Observation => {
    const shift = drift?.(clock++, offset);
    if (errors > 0 && random() < errors) return { outcome: "error" };
    return draw(shift ? rate / (rate + (1 - rate) * Math.exp(-shift)) : rate, random);
  };

  const cells = truth.map(
    (cell): GateCell => ({
      case: cell.case,
      set: cell.split === "heldout" ? "heldout" : "regression",
      applies: cell.split !== "unrelated",
      base: { passed: 0, failed: 0 },
    }),
  );
  for (let round = 0; round < REPEATS; round++) {
    cells.forEach(({ base }, i) => {
      const { outcome } = trial(truth[i].base);
      if (outcome === "pass") base.passed++;
      if (outcome === "fail") base.failed++;
    });
  }

  const seed = Math.floor(random() * 2 ** 32);
  const plan = decide({ cells, repeats: REPEATS, seed, threshold: THRESHOLD, requireHeldoutGain: false });
  const { answer, trials } = simulate(plan, ({ cell, side }: Ask, phase) => {
    onTrial?.(phase);
    return trial(side === "candidate" ? truth[cell].candidate : truth[cell].base);
  });
  return { accepted: answer.verdict === "improved", trials };
}
