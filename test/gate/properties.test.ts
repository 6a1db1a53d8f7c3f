import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ablate } from "../../src/gate/ablate.js";
import { findCulprits } from "../../src/gate/bisect.js";
import { check } from "../../src/gate/check.js";
import { decide } from "../../src/gate/decide.js";
import { guard } from "../../src/gate/guard.js";
import { draw, simulate } from "../../src/gate/simulate.js";
import { seeded, shuffled } from "../../src/util/random.js";
import { ERROR, FAIL, judge, PASS, share, TIMEOUT, times, UNGRADED } from "./lab.js";

const SETTINGS = { seed: 3, numRuns: 150 };
const count = fc.record({ passed: fc.nat(4), failed: fc.nat(4) });
const cell = fc.record(
  {
    case: fc.constantFrom("a", "b", "c", "d"),
    set: fc.constantFrom("regression", "regression", "heldout", "neighbour"),
    applies: fc.boolean(),
    base: count,
    without: count,
    onlyIfLoaded: fc.boolean(),
    loaded: fc.boolean(),
  },
  { requiredKeys: ["case", "set", "applies", "base"] },
);
const input = fc.record({
  cells: fc.array(cell, { maxLength: 7 }),
  repeats: fc.integer({ min: 1, max: 4 }),
  width: fc.integer({ min: 1, max: 20 }),
  seed: fc.integer(),
  threshold: fc.constantFrom(20, 160),
  requireHeldoutGain: fc.boolean(),
  alwaysGuard: fc.boolean(),
  mayBeLeaner: fc.boolean(),
  maxTrials: fc.nat(300),
});
/** For each cell and side, the observations that it draws from. */
const habits = (...observations) =>
  fc.array(fc.array(fc.constantFrom(...observations), { minLength: 1, maxLength: 5 }), {
    minLength: 21,
    maxLength: 21,
  });
const anything = habits(PASS, PASS, { ...PASS, tokens: 5 }, { ...FAIL, tokens: 9 }, FAIL, ERROR, TIMEOUT, UNGRADED);
const slot = ({ cell, side }) => 3 * cell + ["base", "candidate", "without"].indexOf(side);

function play(plan, bags, toSlot = slot) {
  const random = seeded(1);
  let asked = 0;
  return simulate(plan, (ask) => {
    if (++asked > 20_000) throw new Error("The plan does not end");
    const bag = bags[toSlot(ask)];
    return bag[Math.floor(random() * bag.length)];
  });
}

describe("whatever the trials give", () => {
  it("every plan ends, with figures that are numbers", () => {
    fc.assert(
      fc.property(input, anything, (given, bags) => {
        for (const plan of [decide, guard, check]) {
          const { answer, trials } = play(plan(given), bags);
          expect(answer.trialsToSettle > 0).toBe(answer.verdict === "inconclusive");
          for (const drop of Object.values(answer.missable ?? {})) expect(drop >= 0 && drop <= 1).toBe(true);
          if (plan === check) expect(trials).toBeLessThanOrEqual(given.maxTrials);
        }
        const { seed, width, cells } = given;
        const cases = cells.map(({ base }) => base);
        const ablation = play(ablate({ instructions: width - 1, cases, seed }), bags, (ask) => ask.removed.length);
        expect(ablation.answer.instructions).toHaveLength(width - 1);
        const { answer } = play(findCulprits({ suspects: width - 1, seed }), bags, (ask) => ask.kept.length);
        expect(answer.culprits.length > 0).toBe(answer.outcome === "found");
      }),
      SETTINGS,
    );
  });

  it("the order in which trials finish changes nothing", () => {
    fc.assert(
      fc.property(input, anything, fc.integer(), (given, bags, order) => {
        const before = structuredClone(given);
        const [first, second] = [order, order + 1].map((seed) => {
          const finishing = seeded(seed);
          const plan = decide(given);
          const asked = [];
          let step = plan.next([]);
          while (!step.done) {
            const { asks } = step.value;
            const seen = [];
            for (const i of shuffled([...asks.keys()], finishing)) {
              const bag = bags[slot(asks[i])];
              seen[i] = bag[Math.floor(seeded(asked.length + i)() * bag.length)];
            }
            asked.push(...asks);
            step = plan.next(seen);
          }
          return JSON.stringify([asked, step.value]);
        });
        expect(first).toBe(second);
        expect(given).toEqual(before);
      }),
      SETTINGS,
    );
  });

  it("a proof never runs one cell twice on one side in a batch, and either side may go first", () => {
    const cells = times(3, (i) => ({ case: `${i}`, set: "regression", applies: true, base: { passed: 0, failed: 3 } }));
    const plan = decide({ cells, repeats: 3, seed: 1, threshold: 1e6, requireHeldoutGain: false });
    const leaders = new Set();
    for (let step = plan.next([]); !step.done; ) {
      const { phase, asks } = step.value;
      expect(new Set(asks.map(slot)).size).toBe(asks.length);
      if (phase === "prove") leaders.add(asks[0].side);
      step = plan.next(asks.map(({ side }) => (side === "candidate" ? PASS : FAIL)));
    }
    expect(leaders).toEqual(new Set(["base", "candidate"]));
  });
});

describe("an error is never evidence", () => {
  it.each([PASS, FAIL])("where every graded trial gives %o, nothing is gained or lost", (outcome) => {
    fc.assert(
      fc.property(input, habits(outcome, outcome, outcome, ERROR, TIMEOUT, UNGRADED), (given, bags) => {
        const cells = given.cells.map(({ without, ...rest }) => rest);
        const { answer } = play(decide({ ...given, cells }), bags);
        expect(answer.proof.value).toBeLessThanOrEqual(1);
        expect(["no-gain", "inconclusive"]).toContain(answer.verdict);
        expect(play(check(given), bags).answer.verdict).not.toBe("regressed");
      }),
      SETTINGS,
    );
  });
});

describe("the bound on a false gain", () => {
  it("holds at any pass rates, though discovery made every cell look hopeless", () => {
    const given = { base: { passed: 0, failed: 3 } };
    const rates = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1, maxLength: 6 });
    fc.assert(
      fc.property(rates, (tenths) => {
        const truth = tenths.map((n) => ({ base: n / 10, candidate: n / 10, given }));
        expect(share(300, (seed) => judge(truth, { seed, threshold: 5 }).proof.value >= 5)).toBeLessThanOrEqual(
          0.2 + 0.05,
        );
      }),
      { seed: 3, numRuns: 6 },
    );
  });

  it("holds when the model improves during the proof", () => {
    const proved = share(1000, (seed) => {
      let clock = 0;
      const rising = (random) => draw(Math.min(0.9, 0.1 + clock++ / 40), random);
      const truth = times(2, () => ({ base: rising, candidate: rising, given: { base: { passed: 0, failed: 3 } } }));
      return judge(truth, { seed, threshold: 20 }).proof.value >= 20;
    });
    expect(proved).toBeLessThanOrEqual(0.05);
  });
});
