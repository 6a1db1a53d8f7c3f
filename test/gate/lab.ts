import { decide } from "../../src/gate/decide.js";
import { draw, simulate } from "../../src/gate/simulate.js";
import { seeded } from "../../src/util/random.js";

export const PASS = { outcome: "pass" };
export const FAIL = { outcome: "fail" };
export const ERROR = { outcome: "error" };
export const TIMEOUT = { outcome: "error", own: true };
export const UNGRADED = { outcome: "ungraded" };

/** Each side of a cell is a pass rate, or a function of a random source that gives an observation. */
export function model(truth, seed) {
  const random = seeded(seed + 7919);
  return ({ cell, side }) => {
    const behaviour = truth[cell][side];
    return typeof behaviour === "function" ? behaviour(random) : draw(behaviour, random);
  };
}

/** Cells as discovery would leave them; `given` overrides any field. */
export function cellsOf(truth, repeats = 3) {
  return truth.map(({ base, given }, i) => {
    const passed = typeof base === "number" ? Math.round(base * repeats) : 0;
    const failed = typeof base === "number" ? repeats - passed : 0;
    return { case: `case-${i}`, set: "regression", applies: true, base: { passed, failed }, ...given };
  });
}

export function gateInput(truth, { seed = 1, repeats = 3, ...rest } = {}) {
  return { cells: cellsOf(truth, repeats), repeats, seed, threshold: 160, requireHeldoutGain: false, ...rest };
}

export function judge(truth, options = {}) {
  const { answer, trials } = simulate(decide(gateInput(truth, options)), model(truth, options.seed ?? 1));
  return { ...answer, trials };
}

export const times = (n, make) => Array.from({ length: n }, (_, i) => make(i));
export const share = (n, holds) => times(n, holds).filter(Boolean).length / n;
export const solid = (n) => times(n, () => ({ base: 1, candidate: 1 }));
export const FIXED = { base: 0, candidate: 1 };
