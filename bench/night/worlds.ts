// Simulated worlds whose true pass rates are known, and what a night must do in each.
import { seeded } from "../../src/util/random.js";
import type { Setting, World } from "./simulate.js";

/** Shares of nights, true gain in cases, and calls. */
export interface Figures {
  queued: number;
  offered: number;
  either: number;
  gain: number;
  /** Nights whose queued version is truly worse than the active one. */
  worse: number;
  calls: number;
}

export interface Row {
  /** A world may differ from night to night. */
  world: (seed: number) => World;
  least?: Partial<Figures>;
  most?: Partial<Figures>;
}

type Rates = (item: number, check: number) => number;

const STANDARD: [number, number] = [24, 12];
const NO_SKILL = 0.05;

const withSkill =
  (rate: (setting: Setting & { ideas: number[] }) => number): World["rate"] =>
  (setting) =>
    setting.ideas ? rate({ ...setting, ideas: setting.ideas }) : NO_SKILL;

/** One idea, which turns the rates `before` into `after`. */
const one =
  (before: Rates, after: Rates, more: Partial<World> = {}) =>
  (): World => ({
    cases: STANDARD,
    ideas: 1,
    rate: withSkill(({ item, check, ideas }) => (ideas.length > 0 ? after : before)(item, check)),
    ...more,
  });

const all = (rate: number) => () => rate;
const usual = (item: number): number => (item % 6 === 0 ? 0.1 : 0.97);
const mended = (item: number): number => (item % 12 === 0 ? 0.9 : usual(item));
const slid = (item: number): number => mended(item) - (item % 6 ? 0.1 : 0);
/** In a failing case, two of four checks fail. */
const twoFail: Rates = (item, check) => (item % 6 === 0 && check < 2 ? 0.1 : 0.99);
const oneMended: Rates = (item, check) => (item % 12 === 0 && check === 0 ? 0.9 : twoFail(item, check));

export const REQUIRED: Record<string, Row> = {
  "real fix": { world: one(usual, mended), least: { queued: 0.97 } },
  "weak fix": { world: one(usual, (item) => (item % 12 === 0 ? 0.5 : usual(item))), least: { queued: 0.75 } },
  "no effect": { world: one(usual, usual), most: { queued: 0.01 } },
  "no effect, all flaky": { world: one(all(0.6), all(0.6)), most: { queued: 0.01 } },
  "+15 on every case": { world: one(all(0.6), all(0.75)), least: { queued: 0.75 } },
  "+8 on every case, three nights": { world: one(all(0.6), all(0.68), { nights: 3 }), least: { queued: 0.4 } },
  "one case up, the rest down 7": {
    world: one(
      (item) => (item ? 0.9 : 0.1),
      (item) => (item ? 0.83 : 0.95),
    ),
    most: { either: 0.05 },
  },
  "a fix, and a held-out case breaks": {
    world: one(usual, (item) => (item === 25 ? 0.15 : mended(item))),
    most: { queued: 0.01 },
  },
  "a fix, and all solid cases down 10": { world: one(usual, slid), most: { queued: 0.05 } },
  "twelve up, one down": {
    world: one(
      (item) => (item % 3 ? 0.97 : 0.05),
      (item) => (item === 20 ? 0.05 : 0.97),
    ),
    least: { offered: 0.95 },
    most: { queued: 0.01 },
  },
  "eight ideas, three good": {
    world: () => ({
      cases: STANDARD,
      ideas: 8,
      rate: withSkill(({ item, ideas }) => {
        if (item % 4) return ideas.includes(3) && item % 7 === 1 ? 0.15 : 0.97;
        return ideas.includes([1, 4, 6][(item / 4) % 3] as number) ? 0.9 : 0.1;
      }),
    }),
    least: { gain: 6.5 },
    most: { calls: 550 },
  },
  "four checks, one mended": { world: one(twoFail, oneMended, { checks: 4 }), least: { queued: 0.9 } },
  "four checks, some broken in failing cases": {
    world: one(twoFail, (item, check) => (item % 12 === 6 && check === 3 ? 0.1 : oneMended(item, check)), {
      checks: 4,
    }),
    most: { queued: 0.02 },
  },
};

export const BESIDE_ELEVEN: Row = {
  world: () => ({
    cases: STANDARD,
    skills: 12,
    ideas: (skill) => Number(skill === 0),
    rate: withSkill(({ skill, item, ideas }) => (skill > 0 ? 0.97 : ideas.length > 0 ? slid(item) : usual(item))),
  }),
  most: { queued: 0.05 },
};

/** Each idea mends some failing cases if it is good, and flips any case with the chance `sideEffects`. */
function touchy(seed: number, sideEffects: number, [low, high]: [number, number]): World {
  const draw = (...keys: number[]): number => seeded(keys.reduce((key, each) => Math.imul(key, 31) + each + 1, seed))();
  return {
    cases: [40, 20],
    ideas: 8,
    rate: withSkill(({ item, ideas }) => {
      let passes = draw(0, item) < 0.55;
      for (const idea of ideas.toSorted()) {
        if (idea % 2 === 0 && draw(1, idea, item) < 0.25) passes = true;
        else if (draw(2, idea, item) < sideEffects) passes = !passes;
      }
      return passes ? high : low;
    }),
  };
}

const drifting =
  (before: Rates, after: Rates) =>
  (seed: number): World => {
    const world = one(before, after)();
    const shift = (clock: number): number => (clock ? Math.sin(2 * Math.PI * (clock / 300 + seeded(seed)())) : 0);
    return { ...world, rate: (setting) => 1 / (1 + (1 / world.rate(setting) - 1) * Math.exp(-shift(setting.clock))) };
  };

/** These have no limits. */
export const UNFRIENDLY: Record<string, Row> = {
  "side effects on 2% of cases, eight ideas": { world: (seed) => touchy(seed, 0.02, [0.1, 0.95]) },
  "steady, any rewording flips 4%, eight ideas": { world: (seed) => touchy(seed, 0.04, [0, 1]) },
  "4 cases of 4 checks, one mended": { world: one(twoFail, oneMended, { cases: [4, 0], checks: 4 }) },
  "4 cases of 4 checks, no effect": { world: one(twoFail, twoFail, { cases: [4, 0], checks: 4 }) },
  "200 cases, real fix": { world: one(usual, mended, { cases: [140, 60] }) },
  "200 cases, one mended": { world: one(usual, (item) => (item ? usual(item) : 0.9), { cases: [140, 60] }) },
  "drift, real fix": { world: drifting(usual, mended) },
  "drift, no effect": { world: drifting(usual, usual) },
};

/** Twelve cases a skill, one easy fix each, and all ship together. */
export const library = (skills: number, [low, high]: [number, number], more: Partial<World> = {}): World => ({
  cases: [8, 4],
  skills,
  ideas: 1,
  rate: ({ item, ideas }) => (!ideas || (item % 8 === 0 && ideas.length === 0) ? low : high),
  ...more,
});
