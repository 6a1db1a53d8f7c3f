import { addTo } from "../../src/gate/count.js";
import { decide } from "../../src/gate/decide.js";
import { look } from "../../src/gate/look.js";
import type { Observation, Tally } from "../../src/gate/plan.js";
import { draw, simulate } from "../../src/gate/simulate.js";
import { proofThreshold } from "../../src/gate/threshold.js";
import { isGraded } from "../../src/gate/trials.js";
import type { Ask, GateCell } from "../../src/gate/types.js";
import type { Random } from "../../src/util/random.js";
import type { Setting, TrueCell } from "./world.js";

const REPEATS = 3;
const THRESHOLD = proofThreshold(0.05, 1);

export interface Decision {
  accepted: boolean;
  trials: number;
}

/** One change's look, proof and guard, with the default settings. It is told the counts from discovery, and nothing of the true rates. */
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

  const cells = truth.map((cell): GateCell & { candidate: Tally } => ({
    case: cell.case,
    set: cell.split === "heldout" ? "heldout" : "regression",
    applies: cell.split !== "unrelated",
    base: { passed: 0, failed: 0 },
    candidate: { passed: 0, failed: 0 },
  }));
  for (let round = 0; round < REPEATS; round++) {
    cells.forEach(({ base }, i) => {
      const { outcome } = trial(truth[i].base);
      if (outcome === "pass") base.passed++;
      if (outcome === "fail") base.failed++;
    });
  }

  const seed = Math.floor(random() * 2 ** 32);
  const observer =
    (chosen: number[]) =>
    ({ cell, side }: Ask, phase: string): Observation => {
      onTrial?.(phase);
      const at = chosen[cell];
      const seen = trial(side === "candidate" ? truth[at].candidate : truth[at].base);
      if (side !== "without" && isGraded(seen)) addTo(cells[at][side], seen);
      return seen;
    };
  const all = [...cells.keys()];
  const visible = all.filter((at) => cells[at].set === "regression" && !truth[at].together);
  const looked = simulate(look({ cells: visible.map((at) => cells[at]), repeats: REPEATS, seed }), observer(visible));
  // What looks like a trade is proved and guarded too, and queued if its loss was chance.
  if (!["clean", "trade"].includes(looked.answer.kind)) return { accepted: false, trials: looked.trials };
  const plan = decide({ cells, repeats: REPEATS, seed, threshold: THRESHOLD, requireHeldoutGain: false });
  const { answer, trials } = simulate(plan, observer(all));
  return { accepted: answer.verdict === "improved", trials: looked.trials + trials };
}
