import { describe, expect, it } from "vitest";
import { calibrate } from "../../src/gate/calibrate.js";
import { meanDifference, wilson } from "../../src/gate/interval.js";
import { FIXED, gateInput, solid, times } from "./lab.js";

describe("intervals", () => {
  it("gives Wilson's interval", () => {
    expect(wilson({ passed: 8, failed: 2 })).toEqual({ low: expect.closeTo(0.49, 2), high: expect.closeTo(0.943, 2) });
    expect(wilson({ passed: 3, failed: 0 })).toEqual({ low: expect.closeTo(0.438, 2), high: 1 });
    expect(wilson({ passed: 0, failed: 0 })).toEqual({ low: 0, high: 1 });
  });

  it("gives a t interval over cases", () => {
    expect(meanDifference([0, 0.1, 0.2])).toEqual({
      mean: expect.closeTo(0.1),
      low: expect.closeTo(-0.148, 2),
      high: expect.closeTo(0.348, 2),
    });
    expect(meanDifference(times(10, (i) => i % 2)).high).toBeCloseTo(0.5 + 2.262 / 6, 3);
  });

  it("claims little from few cases, even when they agree", () => {
    expect(meanDifference([])).toBeNull();
    expect(meanDifference([1])).toEqual({ mean: 1, low: -1, high: 1 });
    expect(meanDifference([0.5, 0.5]).low).toBeLessThan(0);
  });
});

describe("calibration", () => {
  const measured = (truth) => calibrate({ ...gateInput(truth, { repeats: 10 }), repeats: 3 });

  it("finds that a steady suite detects smaller losses than a noisy one", () => {
    const steady = measured([FIXED, ...solid(7)]);
    const noisy = measured(times(8, () => ({ base: 0.6 })));
    expect(steady).toMatchObject({ noise: 0, flaky: [] });
    expect(noisy.flaky).toHaveLength(8);
    expect(noisy.noise).toBeCloseTo(Math.sqrt((0.24 * 10) / 9 / 8));
    expect(steady.gain.size).toBeLessThanOrEqual(0.7);
    expect(steady.lossInOneCase.size).toBeLessThanOrEqual(0.5);
    expect(steady.lossOverall.size).toBeLessThan(noisy.lossOverall.size);
    expect(steady.unchanged.trialsToGuard).toBeLessThan(noisy.unchanged.trialsToGuard);
  });

  it("promises no gain where nothing fails, and nothing where nothing was graded", () => {
    expect(measured(solid(2)).gain).toBeNull();
    expect(measured([{}])).toMatchObject({ gain: null, lossInOneCase: null, lossOverall: null, noise: 0 });
  });
});
