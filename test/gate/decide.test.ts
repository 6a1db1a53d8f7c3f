import { describe, expect, it } from "vitest";
import { decide } from "../../src/gate/decide.js";
import { guard } from "../../src/gate/guard.js";
import { simulate } from "../../src/gate/simulate.js";
import { proofThreshold } from "../../src/gate/threshold.js";
import { ERROR, FAIL, FIXED, gateInput, judge, model, PASS, share, solid, TIMEOUT, times, UNGRADED } from "./lab.js";

const VARIED = { agreed: 0, varied: true, reworded: false };
const NO_COUNTS = { base: { passed: 0, failed: 0 } };

describe("a model that never varies", () => {
  it.each([1, 3])("accepts a clear fix of a lone case at %i repeats", (repeats) => {
    const result = judge([FIXED], { repeats });
    expect(result).toMatchObject({ verdict: "improved", causes: [{ kind: "gain", cells: [0] }], heldoutGain: null });
    expect(result.proof.value).toBeGreaterThanOrEqual(160);
    expect(result.trials).toBeLessThanOrEqual(25);
  });

  it("accepts a fix beside one passing case in few trials", () => {
    const result = judge([FIXED, ...solid(1)], { repeats: 1 });
    expect(result.verdict).toBe("improved");
    expect(result.trials).toBeLessThanOrEqual(32);
  });

  it.each([1, 3])("names the case that breaks while the mean rises, at %i repeats", (repeats) => {
    const result = judge([FIXED, FIXED, { base: 1, candidate: 0 }, ...solid(1)], { repeats });
    expect(result).toMatchObject({ verdict: "regressed", retried: [2], missable: null });
    expect(result.causes[0]).toEqual({ kind: "broke", cells: [2] });
    expect(result.trials).toBeLessThanOrEqual(55);
  });

  it.each([
    [1, [2]],
    [0, [1, 2]],
  ])("names only the arms that broke", (alone, cells) => {
    const arms = [alone, 0].map((candidate) => ({ base: 1, candidate, given: { case: "both" } }));
    expect(judge([FIXED, ...arms]).causes[0]).toEqual({ kind: "broke", cells });
  });

  it("drops a change that fixes nothing at the screen", () => {
    const result = judge([{ base: 0, candidate: 0 }, ...solid(5)]);
    expect(result).toMatchObject({ verdict: "no-gain", causes: [{ kind: "screened-out" }], missable: null });
    expect(result.trials).toBeLessThanOrEqual(5);
  });

  it("spends nothing when nothing fails", () => {
    expect(judge(solid(3))).toMatchObject({ verdict: "no-gain", causes: [{ kind: "nothing-failing" }], trials: 0 });
  });

  it("calls a harmful change regressed without a gain only when told to guard", () => {
    const truth = [{ base: 1, candidate: 0 }, ...solid(2)];
    expect(judge(truth).verdict).toBe("no-gain");
    expect(judge(truth, { alwaysGuard: true }).causes).toEqual([{ kind: "broke", cells: [0] }]);
    expect(judge(solid(2), { alwaysGuard: true }).verdict).toBe("no-gain");
  });

  it("pays for no repeats, where one that varies runs every passing cell `repeats` times", () => {
    const runs = (varied) => {
      const counts = [0, 0, 0, 0];
      const seen = { agreed: 100, varied, reworded: false };
      simulate(guard(gateInput(solid(4), { repeats: 200, seen })), ({ cell, side }) => {
        if (side === "candidate") counts[cell]++;
        return PASS;
      });
      return counts;
    };
    expect(runs(false)).toEqual([1, 1, 1, 1]);
    expect(Math.min(...runs(true))).toBeGreaterThanOrEqual(200);
  });

  it("never takes a change that moves nothing for a gain", () => {
    const truth = [{ base: 0, candidate: 0 }, ...solid(3)];
    expect(share(100, (seed) => judge(truth, { seed, threshold: 2 }).verdict === "improved")).toBe(0);
  });
});

describe("the proof", () => {
  it("accepts the fix of a flaky case when nothing fails worse", () => {
    const truth = [{ base: 0.6, candidate: 0.99 }, ...solid(3)];
    expect(share(300, (seed) => judge(truth, { seed }).verdict === "improved")).toBeGreaterThan(0.9);
  });

  it("takes no gain from held-out or neighbouring cases", () => {
    const truth = ["heldout", "neighbour"].map((set) => ({ ...FIXED, given: { set } }));
    expect(judge([...truth, ...solid(1)]).verdict).toBe("no-gain");
  });

  it("goes on from the wealth of an earlier test", () => {
    const { proof } = judge([FIXED]);
    const added = (value) => judge([FIXED], { earlier: { value, pairs: 50 } }).proof.pairs - 50;
    expect(added(proof.value)).toBe(0);
    expect(added(0.01)).toBeGreaterThan(proof.pairs);
  });

  it("asks more of each later proof, so that all of them share alpha", () => {
    expect([1, 2, 3].map((nth) => Math.round(proofThreshold(0.05, nth)))).toEqual([33, 133, 300]);
    const chances = times(10_000, (n) => 1 / proofThreshold(0.05, n + 1));
    expect(chances.reduce((sum, chance) => sum + chance)).toBeLessThan(0.05);
  });

  it("reports a held-out gain, and can require one", () => {
    const heldout = (candidate) => [FIXED, { base: 0, candidate, given: { set: "heldout" } }];
    expect(judge(heldout(1), { requireHeldoutGain: true })).toMatchObject({ verdict: "improved", heldoutGain: true });
    expect(judge(heldout(0))).toMatchObject({ verdict: "improved", heldoutGain: false });
    for (const truth of [heldout(0), [FIXED]]) {
      const result = judge(truth, { requireHeldoutGain: true });
      expect([result.verdict, result.causes[0].kind]).toEqual(["no-gain", "no-heldout-gain"]);
    }
  });
});

describe("the comparison with no skill", () => {
  const suite = (without) => [
    FIXED,
    ...times(3, () => ({ base: 0, candidate: 0, without, given: { without: { passed: 3, failed: 0 } } })),
  ];

  it("refuses a fix that is still clearly worse than no skill", () => {
    expect(judge(suite(1))).toMatchObject({
      verdict: "regressed",
      causes: [{ kind: "worse-than-without" }, { kind: "gain", cells: [0] }],
    });
  });

  it("does not rest on the earlier counts", () => {
    expect(judge(suite(0)).verdict).toBe("improved");
  });
});

describe("a shorter candidate", () => {
  const using =
    (tokens, observation = PASS) =>
    (random) => ({ ...observation, tokens: tokens + Math.floor(random() * 50) });
  const suite = (tokens) => times(4, () => ({ base: using(1000), candidate: using(tokens) }));

  it("is leaner when it keeps every case and saves tokens", () => {
    expect(judge(suite(950), { mayBeLeaner: true })).toMatchObject({ verdict: "leaner", causes: [{ kind: "saving" }] });
    const missable = (options) => judge(suite(950), { seen: VARIED, ...options }).missable.oneCase;
    expect(missable({ mayBeLeaner: true })).toBeLessThan(missable({ alwaysGuard: true }));
  });

  it("is almost never leaner when it saves nothing", () => {
    const leaner = share(1000, (seed) => judge(suite(1000), { mayBeLeaner: true, seed }).verdict === "leaner");
    expect(leaner).toBeLessThanOrEqual(1 / 160);
  });

  it("is not leaner when tokens are not reported", () => {
    expect(judge(solid(4), { mayBeLeaner: true }).causes.at(-1)).toEqual({ kind: "no-saving" });
  });

  it("is regressed when the saving costs a case", () => {
    const truth = [...suite(900), { base: using(1000), candidate: using(900, FAIL) }];
    expect(judge(truth, { mayBeLeaner: true }).causes).toEqual([{ kind: "broke", cells: [4] }]);
  });
});

describe("trials without a grade", () => {
  it("is inconclusive when 4 of 11 base cells keep timing out", () => {
    const truth = [FIXED, ...solid(6), ...times(4, () => ({ base: () => TIMEOUT, candidate: 1 }))];
    const result = judge(truth);
    expect(result).toMatchObject({ verdict: "inconclusive", causes: [{ kind: "errors", cells: [7, 8, 9, 10] }] });
    expect(result.trialsToSettle).toBeGreaterThan(0);
  });

  it("is inconclusive when 4 of every 11 base trials time out", () => {
    for (let seed = 0; seed < 20; seed++) {
      let n = seed;
      const base = () => ((n++ * 4) % 11 < 4 ? TIMEOUT : FAIL);
      const truth = [{ base, candidate: 1, given: { base: { passed: 0, failed: 3 } } }, ...solid(10)];
      expect(judge(truth, { seed }).verdict).toBe("inconclusive");
    }
  });

  it("ends quickly in a total outage", () => {
    const down = () => ERROR;
    const result = judge(times(30, () => ({ base: down, candidate: down, given: { base: { passed: 0, failed: 3 } } })));
    expect([result.verdict, result.causes[0].kind]).toEqual(["inconclusive", "errors"]);
    expect(result.trials).toBeLessThanOrEqual(24);
  });

  it("drops a case that is never graded", () => {
    const result = judge([FIXED, { base: () => UNGRADED, candidate: () => UNGRADED }]);
    expect(result.verdict).toBe("improved");
    expect(result.trials).toBeLessThanOrEqual(27);
  });

  it.each([UNGRADED, TIMEOUT, ERROR])("does not let a candidate hide a break as %o", (lost) => {
    for (const seen of [VARIED, undefined]) {
      const verdicts = times(300, (seed) => {
        let hid = false;
        const candidate = (random) => {
          const hides = random() < 0.85;
          hid ||= hides;
          return hides ? lost : PASS;
        };
        const { verdict } = judge([FIXED, { base: 1, candidate }, ...solid(4)], { seed, seen });
        // A steady model's cell may be run only once, and then it may have hidden nothing.
        return hid || seen ? verdict : null;
      });
      expect(verdicts.filter((verdict) => verdict === "improved").length).toBeLessThanOrEqual(3);
      expect(verdicts).not.toContain("regressed");
    }
  });

  it("counts a candidate's own timeouts against it in the proof", () => {
    const truth = times(4, () => ({ base: 0.4, candidate: (random) => (random() < 0.4 ? PASS : TIMEOUT) }));
    expect(share(1000, (seed) => judge(truth, { seed }).proof.value >= 160)).toBeLessThanOrEqual(1 / 160);
  });

  it("says how many more trials it needs when the budget ends", () => {
    const truth = [FIXED, ...solid(5)];
    const needed = judge(truth).trials;
    for (let budget = 0; budget < needed; budget++) {
      const observe = model(truth, 1);
      let left = budget;
      const { answer } = simulate(decide(gateInput(truth)), (ask) =>
        left-- > 0 ? observe(ask) : { outcome: "unrun" },
      );
      expect(answer).toMatchObject({ verdict: "inconclusive", causes: [{ kind: "budget" }], missable: null });
      expect(Math.abs(answer.trialsToSettle - (needed - budget))).toBeLessThan(needed / 3);
    }
  });
});

describe("the guard alone", () => {
  const run = (truth) => simulate(guard(gateInput(truth)), model(truth, 1)).answer;

  it("measures cells that have no base counts", () => {
    const truth = [0, 1, 1].map((base, i) => ({ base, candidate: i === 1 ? 1 : 0, given: NO_COUNTS }));
    expect(run(truth)).toMatchObject({ verdict: "regressed", causes: [{ kind: "broke", cells: [2] }] });
  });

  it.each([
    [false, "held", [1]],
    [true, "regressed", []],
    [undefined, "regressed", []],
  ])("skips a neighbour's case only if the skill is known not to load there", (loaded, verdict, skipped) => {
    const given = { set: "neighbour", onlyIfLoaded: true };
    expect(run([...solid(1), { base: () => ({ ...PASS, loaded }), candidate: 0, given }])).toMatchObject({
      verdict,
      skipped,
    });
  });

  it("finds a broad loss in a suite of noisy cases", () => {
    const truth = times(24, () => ({ base: 0.65, candidate: 0.35, given: NO_COUNTS }));
    const caught = share(
      100,
      (seed) => simulate(guard(gateInput(truth, { seed })), model(truth, seed)).answer.verdict === "regressed",
    );
    expect(caught).toBeGreaterThan(0.85);
  });
});

describe("a trade", () => {
  const BROKEN = { base: 1, candidate: 0 };
  const traded = (truth, options) => judge([...truth, ...solid(2)], { trades: true, ...options });

  it("gains at least twice what it loses, and stays regressed", () => {
    expect(traded([FIXED, FIXED, BROKEN])).toMatchObject({ verdict: "regressed", trade: true });
    expect(traded([FIXED, FIXED, FIXED, BROKEN, BROKEN])).toMatchObject({ verdict: "regressed", trade: false });
    expect(traded([FIXED, FIXED, BROKEN], { trades: false }).trade).toBe(false);
  });

  it.each([{ critical: true }, { applies: false }, { set: "neighbour" }])("never gives up a case with %o", (given) => {
    expect(traded([...times(6, () => FIXED), { ...BROKEN, given }])).toMatchObject({
      verdict: "regressed",
      trade: false,
    });
  });
});
