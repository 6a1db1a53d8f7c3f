import { expect, test } from "vitest";
import { measure, missed } from "../../bench/night/measure.js";
import { library, REQUIRED } from "../../bench/night/worlds.js";

const NIGHTS = 20;

// So few nights only show a rule that has broken outright. `npm run bench:night` holds the exact limits.
test.each([
  ["real fix", "queued", 18, 20],
  ["+15 on every case", "queued", 12, 20],
  ["no effect", "either", 0, 1],
  ["a fix, and a held-out case breaks", "queued", 0, 1],
  ["twelve up, one down", "offered", 18, 20],
  ["four checks, some broken in failing cases", "queued", 0, 1],
])("in the world of %s, %s on %i to %i nights of 20", async (name, figure, least, most) => {
  const nights = Math.round(NIGHTS * (await measure(REQUIRED[name], NIGHTS, 1))[figure]);
  expect(nights).toBeGreaterThanOrEqual(least);
  expect(nights).toBeLessThanOrEqual(most);
});

test("eight ideas, three of them good, cost about 550 calls", async () => {
  const { gain, calls } = await measure(REQUIRED["eight ideas, three good"], NIGHTS, 1);
  expect(gain).toBeGreaterThan(6.5);
  expect(calls).toBeLessThan(600);
});

test("the benchmark names a figure that misses its limit", () => {
  expect(missed(REQUIRED["eight ideas, three good"], { gain: 7, calls: 551 })).toEqual(["calls"]);
});

test("the cost for each skill does not grow with the library", async () => {
  const each = async (skills) => {
    const { calls, gain } = await measure({ world: () => library(skills, [0, 1]) }, 1, 1);
    expect(gain).toBe(2 * skills);
    return calls / skills;
  };
  expect(await each(10)).toBeLessThanOrEqual(150);
  expect(await each(30)).toBeLessThanOrEqual(1.1 * (await each(3)));
});
