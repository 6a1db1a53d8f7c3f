import { describe, expect, it } from "vitest";
import { runChecks, SIX_CASES } from "../../bench/gate/checks.js";
import { check } from "../../src/gate/check.js";
import { guard } from "../../src/gate/guard.js";
import { draw, simulate } from "../../src/gate/simulate.js";
import { ERROR, gateInput, model, PASS, share, solid, TIMEOUT, times, UNGRADED } from "./lab.js";

function run(truth, maxTrials, seed = 1) {
  const { answer, trials } = simulate(check({ ...gateInput(truth, { seed }), maxTrials }), model(truth, seed));
  return { ...answer, trials };
}
const BROKEN = { base: 1, candidate: 0 };

describe("check", () => {
  it.each([0, 1, 5, 30])("names the one case that broke beside %i sound ones", (sound) => {
    expect(run([BROKEN, ...solid(sound)], 180)).toMatchObject({
      verdict: "regressed",
      causes: [{ kind: "broke", cells: [0] }],
    });
  });

  it("names only the arm that broke", () => {
    const arms = [...solid(1), BROKEN].map((cell) => ({ ...cell, given: { case: "both" } }));
    expect(run([...arms, ...solid(3)], 180).causes).toEqual([{ kind: "broke", cells: [1] }]);
  });

  it.each([60, 390])("names each of several cases that broke, within %i trials", (budget) => {
    expect(run([BROKEN, BROKEN, BROKEN, ...solid(10)], budget).causes).toEqual([{ kind: "broke", cells: [0, 1, 2] }]);
  });

  it("sees one check break in a case that fails either way, though another is mended", () => {
    const scoring = (scores) => () => ({ outcome: "fail", scores });
    const swapped = { base: scoring([1, 0, 0]), candidate: scoring([0, 1, 0]) };
    expect(run([swapped, ...solid(5)], 180).causes).toEqual([{ kind: "broke", cells: [0] }]);
  });

  it("is not fooled by a rising mean", () => {
    expect(run([BROKEN, ...times(4, () => ({ base: 0, candidate: 1 }))], 180).verdict).toBe("regressed");
  });

  it("spends nothing when the budget cannot cover each cell once", () => {
    expect(run(solid(6), 11)).toMatchObject({ verdict: "inconclusive", causes: [{ kind: "budget" }], trials: 0 });
  });

  it.each([12, 14, 16, 18, 20, 30])(
    "never passes a case that failed every one of its runs, within %i trials",
    (budget) => {
      expect(run([BROKEN, ...solid(5)], budget).verdict).not.toBe("held");
    },
  );

  it.each([ERROR, TIMEOUT, UNGRADED])("is inconclusive when a case gives the candidate only %o", (lost) => {
    const result = run([{ base: 1, candidate: () => lost }, ...solid(5)], 180);
    expect(result).toMatchObject({ verdict: "inconclusive", causes: [{ kind: "errors", cells: [0] }] });
  });

  it("passes a harmless change despite a few provider errors", () => {
    const shaky = (random) => (random() < 0.05 ? ERROR : draw(0.85, random));
    const truth = times(6, () => ({ base: shaky, candidate: shaky }));
    expect(share(300, (seed) => run(truth, 180, seed).verdict === "held")).toBeGreaterThanOrEqual(0.95);
  });

  it("drops ungraded cases and skips those that the change cannot reach", () => {
    const ungraded = { base: () => UNGRADED, candidate: () => UNGRADED };
    const far = { base: () => ({ ...PASS, loaded: false }), candidate: 0, given: { onlyIfLoaded: true } };
    expect(run([...solid(2), ungraded, far], 180)).toMatchObject({ verdict: "held", skipped: [3] });
  });
});

describe("what could have been missed", () => {
  const understated = (results, key, drop) =>
    results.filter(({ missable }) => missable && missable[key] < drop).length / results.length;

  it("grows as the budget shrinks", () => {
    const [small, large] = [24, 180].map((budget) => run(solid(6), budget).missable);
    expect(small.oneCase).toBeGreaterThan(large.oneCase);
    expect(small.overall).toBeGreaterThan(large.overall);
  });

  it.each([24, 60, 180])("seldom understates a loss that check let through in %i trials", (maxTrials) => {
    const request = { ...SIX_CASES, maxTrials };
    for (const drop of [0.3, 0.5, 0.7]) {
      const results = runChecks(request, (rate, index) => (index === 0 ? rate - drop : rate), 150);
      expect(understated(results, "oneCase", drop)).toBeLessThanOrEqual(0.1);
    }
    for (const drop of [0.05, 0.15, 0.25]) {
      const results = runChecks(request, (rate) => rate - drop, 150);
      expect(understated(results, "overall", drop)).toBeLessThanOrEqual(0.1);
    }
  });

  it.each([1, 8])("seldom understates a loss that the guard let through on %i cases", (cases) => {
    const guarded = (truth) =>
      times(200, (seed) => simulate(guard(gateInput(truth, { seed })), model(truth, seed)).answer);
    for (const drop of [0.2, 0.35, 0.5]) {
      const results = guarded([{ base: 1, candidate: 1 - drop }, ...solid(cases - 1)]);
      expect(understated(results, "oneCase", drop)).toBeLessThanOrEqual(0.1);
    }
    for (const drop of [0.03, 0.08, 0.15]) {
      const results = guarded(times(cases, () => ({ base: 1, candidate: 1 - drop })));
      expect(understated(results, "overall", drop)).toBeLessThanOrEqual(0.1);
    }
  });
});
