import { ablate } from "../../src/gate/ablate.js";
import { draw, simulate } from "../../src/gate/simulate.js";
import { seeded, shuffled } from "../../src/util/random.js";

export interface Skill {
  instructions: number;
  cases: number;
  /** This many cases each need one instruction. */
  needed: number;
  /** This many other cases each fail because of one instruction. */
  harmful: number;
  high: number;
  low: number;
}

export const FORTY: Skill = { instructions: 40, cases: 6, needed: 3, harmful: 0, high: 0.95, low: 0.1 };
const REPEATS = 3;

/** How often `ablate` marks exactly the right instructions with the right cases, and its mean cost with the base's. */
export function runAblations(skill: Skill, worlds: number): { exact: number; trials: number } {
  const random = seeded(2026);
  const all = Array.from({ length: skill.instructions }, (_, i) => i);
  let exact = 0;
  let trials = 0;
  for (let seed = 0; seed < worlds; seed++) {
    // Case i turns on instruction keys[i].
    const keys = shuffled(all, random).slice(0, skill.needed + skill.harmful);
    const trial = (index: number, removed: number[]) => {
      const passes = index >= keys.length || removed.includes(keys[index]) === index >= skill.needed;
      return draw(passes ? skill.high : skill.low, random);
    };
    const cases = Array.from({ length: skill.cases }, (_, index) => {
      const passed = Array.from({ length: REPEATS }).filter(() => trial(index, []).outcome === "pass").length;
      return { passed, failed: REPEATS - passed };
    });
    const result = simulate(ablate({ instructions: all.length, cases, seed }), (ask) => trial(ask.case, ask.removed));
    const right = result.answer.instructions.every(({ neededBy, harms }, instruction) => {
      const index = keys.indexOf(instruction);
      const [expected, other] = index < skill.needed ? [neededBy, harms] : [harms, neededBy];
      return other.length === 0 && expected.join() === (index < 0 ? "" : `${index}`);
    });
    exact += Number(right);
    trials += result.trials + REPEATS * skill.cases;
  }
  return { exact: exact / worlds, trials: trials / worlds };
}
