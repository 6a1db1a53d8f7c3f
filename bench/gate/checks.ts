import { check } from "../../src/gate/check.js";
import { draw, simulate } from "../../src/gate/simulate.js";
import type { GateCell } from "../../src/gate/types.js";
import { seeded } from "../../src/util/random.js";

export interface PullRequest {
  cases: number;
  arms: number;
  rate: number;
  maxTrials: number;
  /** The pass rates of further checks on each case. They are independent, and "one case" spares them. */
  more?: number[];
}

export const SIX_CASES: PullRequest = { cases: 6, arms: 1, rate: 0.85, maxTrials: 180 };

/** The candidate's pass rate on each case, given the base's. */
export const CHANGES = {
  harmless: (rate: number) => rate,
  "one case to 0.15": (rate: number, index: number) => (index === 0 ? 0.15 : rate),
  "all down 0.25": (rate: number) => rate - 0.25,
};

/** The results of `check` on simulated pull requests, each with its cost. */
export function runChecks(request: PullRequest, change: (rate: number, index: number) => number, worlds: number) {
  const random = seeded(2026);
  const caseOf = (cell: number) => Math.floor(cell / request.arms);
  const cells = Array.from(
    { length: request.cases * request.arms },
    (_, i): GateCell => ({ case: `${caseOf(i)}`, set: "regression", applies: true, base: { passed: 0, failed: 0 } }),
  );
  return Array.from({ length: worlds }, (_, seed) => {
    const plan = check({ cells, repeats: 3, seed, maxTrials: request.maxTrials });
    const { answer, trials } = simulate(plan, ({ cell, side }) => {
      const under = (rate: number, index: number) => draw(side === "candidate" ? change(rate, index) : rate, random);
      const first = under(request.rate, caseOf(cell));
      if (!request.more) return first;
      const scores = [first, ...request.more.map((rate) => under(rate, -1))].map(({ outcome }) =>
        Number(outcome === "pass"),
      );
      return { outcome: scores.includes(0) ? "fail" : "pass", scores };
    });
    return { ...answer, trials };
  });
}
