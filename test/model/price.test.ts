import { expect, test } from "vitest";
import { costOf, dollarsOf, priceOf } from "../../src/model/price.js";

const usage = { input: 1e6, output: 2e6, cacheRead: 10e6, cacheWrite: 4e6 };

test("each kind of token has its own price", () => {
  expect(costOf(usage, { input: 1, output: 5, cacheRead: 0.1, cacheWrite: 2 })).toBeCloseTo(1 + 10 + 1 + 8);
});

test("cached tokens with no price of their own are not assumed to be cheap", () => {
  expect(costOf(usage, { input: 1, output: 5 })).toBeCloseTo(1 + 10 + 10 + 5);
});

const tokens = { input: 1e5, output: 1e5, cacheRead: 0, cacheWrite: 0 };
const sonnet = { provider: "anthropic", model: "claude-sonnet-4-5" };
const cost = (role, charge = {}, prices = {}) =>
  dollarsOf(role, prices, { model: role.model, usage: tokens, ...charge });

test("a vendor's model has its list price with no set-up, and `prices` overrides it", () => {
  expect(priceOf(sonnet, {})).toEqual({ input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 });
  expect(cost(sonnet, { usage: { ...tokens, input: 0, cacheRead: 1e5 } })).toBeCloseTo(0.03 + 1.5);
  expect(cost(sonnet, {}, { [sonnet.model]: { input: 1, output: 1 } })).toBeCloseTo(0.2);
});

test("a long prompt, cached or not, pays the dearer tier", () => {
  expect(cost(sonnet, { usage: { ...tokens, cacheRead: 2e5 } })).toBeCloseTo(0.6 + 0.12 + 2.25);
});

test.each([
  { baseUrl: "http://127.0.0.1:11434/v1" },
  { baseUrl: "https://gateway.example/v1" },
  { model: "a-model-of-next-year" },
  { provider: "command" },
])("a well-known name gets no list price with %j", (settings) => {
  const role = { provider: "openai", model: "gpt-4o", ...settings };
  expect([priceOf(role, {}), cost(role)]).toEqual([null, null]);
});

test("a listed server has its own prices, by the name that answered", () => {
  const role = { provider: "openai", model: "our-deployment", baseUrl: "https://ours.openai.azure.com/openai/v1" };
  expect([cost(role), cost(role, { answered: "gpt-4o-2024-08-06" })]).toEqual([null, 1.25]);
});

test("a cost that the provider reports stands before the list price, and after the owner's", () => {
  expect(cost(sonnet, { usd: 7 })).toBe(7);
  expect(cost(sonnet, { usd: 7 }, { [sonnet.model]: { input: 1, output: 1 } })).toBeCloseTo(0.2);
});

test("a CLI on a subscription spends no dollars, whatever it reports and whatever its model costs by the token", () => {
  const role = { ...sonnet, provider: "claude-code", login: true };
  expect(cost(role, { usd: 7 }, { [sonnet.model]: { input: 1, output: 1 } })).toBe(0);
  expect(cost({ ...role, login: false })).toBeCloseTo(1.8);
});
