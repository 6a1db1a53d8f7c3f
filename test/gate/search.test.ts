import { describe, expect, it } from "vitest";
import { ablate } from "../../src/gate/ablate.js";
import { findCulprits } from "../../src/gate/bisect.js";
import { draw, simulate } from "../../src/gate/simulate.js";
import { seeded } from "../../src/util/random.js";
import { ERROR, FAIL, PASS, share, UNGRADED } from "./lab.js";

describe("finding culprits", () => {
  function search(suspects, fails, { seed = 1, high = 1, low = 0 } = {}) {
    const random = seeded(seed + 99);
    return simulate(findCulprits({ suspects, seed }), ({ kept }) => draw(fails(kept) ? low : high, random));
  }

  it.each([1, 2, 3, 30])("names the one among %i", (suspects) => {
    for (let culprit = 0; culprit < suspects; culprit++) {
      const { answer, trials } = search(suspects, (kept) => kept.includes(culprit));
      expect(answer).toEqual({ outcome: "found", culprits: [culprit] });
      expect(trials).toBeLessThanOrEqual(45);
    }
  });

  it("tolerates noise", () => {
    const found = (seed) => search(20, (kept) => kept.includes(7), { seed, high: 0.9, low: 0.15 }).answer.culprits;
    expect(share(300, (seed) => found(seed).join() === "7")).toBeGreaterThan(0.9);
  });

  it("names two that fail only together", () => {
    const both = (kept) => kept.includes(3) && kept.includes(11);
    const found = (seed) => search(16, both, { seed, high: 0.95, low: 0.05 }).answer.culprits;
    expect(share(200, (seed) => found(seed).join() === "3,11")).toBeGreaterThan(0.9);
  });

  it("names one of two that each suffice", () => {
    expect([[2], [5]]).toContainEqual(search(8, (kept) => kept.includes(2) || kept.includes(5)).answer.culprits);
  });

  it("says so when there is no difference", () => {
    const outcome = (seed) => search(8, () => false, { seed, high: 0.6 }).answer.outcome;
    expect(share(300, (seed) => outcome(seed) === "no-difference")).toBeGreaterThanOrEqual(0.95);
  });

  it("blames nobody when only a crowd fails", () => {
    expect(search(12, (kept) => kept.length > 8).answer).toEqual({ outcome: "unlocated", culprits: [] });
  });

  it.each([
    [ERROR, "errors"],
    [UNGRADED, "ungraded"],
    [{ outcome: "unrun" }, "budget"],
  ])("stops on %o", (observation, outcome) => {
    const { answer, trials } = simulate(findCulprits({ suspects: 5, seed: 1 }), () => observation);
    expect(answer).toEqual({ outcome, culprits: [] });
    expect(trials).toBeLessThanOrEqual(6);
  });
});

describe("ablation", () => {
  /** Each case says, from the instructions that are present, whether it passes. */
  function run(...behaviours) {
    const cases = behaviours.map(() => ({ passed: 0, failed: 0 }));
    return simulate(ablate({ instructions: 12, cases, seed: 1 }), (ask) => {
      const result = behaviours[ask.case]((instruction) => !ask.removed.includes(instruction));
      return typeof result === "boolean" ? (result ? PASS : FAIL) : result;
    }).answer;
  }
  const marked = ({ instructions }, effect) => instructions.flatMap((one, i) => (one.effect === effect ? [i] : []));

  it("finds every instruction that a case needs, and the cases that need none", () => {
    const result = run(
      (has) => has(2) && has(9),
      (has) => has(9),
      () => true,
    );
    expect(marked(result, "needed")).toEqual([2, 9]);
    expect(result.instructions[9].neededBy).toEqual([0, 1]);
    expect(result.cases.map((one) => one.passesWithNone)).toEqual([false, false, true]);
  });

  it("reports instructions that stand in for each other as one set", () => {
    expect(run((has) => has(1) || has(6)).cases[0].sets).toEqual([[1, 6]]);
  });

  it("finds a harmful instruction, even where the case needs another", () => {
    const result = run(
      (has) => !has(4),
      (has) => has(0) && !has(7),
      () => false,
    );
    expect(marked(result, "harmful")).toEqual([4, 7]);
    expect(result.instructions[7].harms).toEqual([1]);
  });

  it("never misses one, whichever two they are", () => {
    for (let harmful = 0; harmful < 8; harmful++) {
      for (const needed of [...Array(8).keys()].filter((each) => each !== harmful)) {
        const result = run((has) => has(needed) && !has(harmful));
        expect(marked(result, "harmful"), `${needed} is needed`).toEqual([harmful]);
      }
    }
  });

  it("settles the other cases when one only gives errors", () => {
    const result = run(
      () => ERROR,
      (has) => has(3),
    );
    expect(result.cases[0]).toMatchObject({ unsettled: "errors", passesWithNone: null, sets: [] });
    expect(marked(result, "needed")).toEqual([3]);
  });
});
