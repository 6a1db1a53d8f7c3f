import { describe, expect, it } from "vitest";
import { FORTY, runAblations } from "../../bench/gate/ablations.js";
import { CHANGES, runChecks, SIX_CASES } from "../../bench/gate/checks.js";
import { measure, missed, VARIATIONS } from "../../bench/gate/measure.js";
import { ratchet } from "../../bench/gate/product.js";
import { applyRule, RULES } from "../../bench/gate/rules.js";
import { KINDS, STANDARD } from "../../bench/gate/world.js";

describe("the benchmarks, on few worlds", () => {
  it("the gate keeps its limits in the standard world", () => {
    const row = measure(ratchet, STANDARD, () => 200, 1);
    // One world in 200 is half a point.
    expect(missed(row, KINDS, 0.005)).toEqual([]);
  });

  it("the gate keeps its limits on the small suite", () => {
    const { setting, judged } = VARIATIONS["6 + 3 + 2 cases"];
    const row = measure(ratchet, setting, () => 200, 1);
    expect(missed(row, judged, 0.005)).toEqual([]);
  });

  it("a rule that only compares scores misses them", () => {
    const rule = (cells, random) => applyRule(RULES["validation score up"], cells, random);
    const row = measure(rule, STANDARD, () => 100, 1);
    expect(missed(row, KINDS, 0.005)).toEqual(expect.arrayContaining(["fix", "none", "trade"]));
  });

  it.each([
    ["harmless", "held", 0.95],
    ["one case to 0.15", "regressed", 0.9],
    ["all down 0.25", "regressed", 0.9],
  ])("check calls %s %s within 180 trials", (change, verdict, least) => {
    const results = runChecks(SIX_CASES, CHANGES[change], 600);
    expect(results.filter((result) => result.verdict === verdict).length / 600).toBeGreaterThanOrEqual(least);
    expect(Math.max(...results.map((result) => result.trials))).toBeLessThanOrEqual(180);
  });

  it("ablation finds exactly the three needed instructions of forty", () => {
    const { exact, trials } = runAblations(FORTY, 300);
    expect(exact).toBeGreaterThanOrEqual(0.9);
    expect(trials).toBeLessThanOrEqual(150);
  });
});
