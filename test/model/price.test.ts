import { expect, test } from "vitest";
import { costOf } from "../../src/model/price.js";

const usage = { input: 1e6, output: 2e6, cacheRead: 10e6, cacheWrite: 4e6 };

test("each kind of token has its own price", () => {
  expect(costOf(usage, { input: 1, output: 5, cacheRead: 0.1, cacheWrite: 2 })).toBeCloseTo(1 + 10 + 1 + 8);
});

test("cached tokens with no price of their own are not assumed to be cheap", () => {
  expect(costOf(usage, { input: 1, output: 5 })).toBeCloseTo(1 + 10 + 10 + 5);
});
