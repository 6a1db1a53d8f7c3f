// Errors in the shapes that each provider documents, or that its users have reported. None was recorded by us.
import { expect, test } from "vitest";
import { failureOf } from "../../src/model/failure.js";
import { makeCall } from "../support/builders.js";
import { start } from "./hosted.js";

const anthropic = (type, message) => ({ type: "error", error: { type, message } });
const openai = (code, message) => ({ error: { message, type: "invalid_request_error", param: null, code } });
const openrouter = (code, message, metadata) => ({ error: { code, message, metadata } });
const gemini = (code, status, message, details) => [{ error: { code, message, status, details } }];
const geminiQuota = (quotaId, retryDelay) =>
  gemini(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota, please check your plan and billing details.", [
    { "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations: [{ quotaId, quotaValue: "10" }] },
    { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay },
  ]);

test.each([
  ["Anthropic, overloaded", "anthropic", 529, anthropic("overloaded_error", "Overloaded")],
  ["OpenAI, tokens a minute", "responses", 429, openai("rate_limit_exceeded", "Rate limit reached for m (TPM).")],
  ["Gemini, a minute's quota", "chat", 429, geminiQuota("GenerateRequestsPerMinutePerProjectPerModel", "0s")],
  ["Gemini, overloaded", "chat", 503, gemini(503, "UNAVAILABLE", "The model is overloaded.")],
  ["OpenRouter, in flight", "chat", 402, openrouter(402, "Wait.", { limit_source: "openrouter_in_flight_budget" })],
  [
    "llama-server, starting",
    "chat",
    503,
    { error: { code: 503, message: "Loading model", type: "unavailable_error" } },
  ],
])("waits and slows down: %s", async (_, api, status, body) => {
  const { ask, notes } = await start(api, [{ status, body }, "ok"]);
  expect((await ask()).value.message.text).toBe("ok");
  expect(notes).toEqual([expect.stringContaining("waits and slows down")]);
});

test("Gemini's delay is read from its body, and its words from the list", () => {
  const error = geminiQuota("GenerateRequestsPerMinutePerProjectPerModel", "45s");
  const thrown = Object.assign(new Error("429"), { status: 429, headers: new Headers(), error });
  expect(failureOf(thrown, { role: {}, model: "m", url: "https://example.com", key: null })).toMatchObject({
    kind: "limited",
    wait: 45_000,
    message: expect.stringMatching(/answered 429: You exceeded/),
  });
});

const KEY_LIMIT = { limit_source: "openrouter_key_limit", resets_at: "2027-01-01T00:00:00Z" };

test.each([
  ["Gemini, a day's quota", 429, geminiQuota("GenerateRequestsPerDayPerProjectPerModel", "9s"), "quota", "tomorrow"],
  ["OpenRouter, a key's budget", 403, openrouter(403, "Budget limit exceeded", KEY_LIMIT), "quota", "2027-01-01 00:00"],
  ["OpenRouter, no credit", 402, openrouter(402, "Insufficient credits."), "fatal", "credit is used up"],
  ["Gemini, a wrong key", 400, gemini(400, "INVALID_ARGUMENT", "API key not valid."), "fatal", "key is missing"],
  ["LiteLLM, a budget", 422, { error: { message: "Spent.", type: "budget_exceeded" } }, "fatal", "credit is used up"],
  ["Ollama, no tools", 400, openai(null, "library/m:latest does not support tools"), "fatal", "`loading: inline`"],
  [
    "Anthropic, no workspace",
    400,
    anthropic("invalid_request_error", "anthropic-workspace-id is required"),
    "fatal",
    "`headers:",
  ],
  ["OpenRouter, a large request", 402, openrouter(402, "No.", { reason: "weight_exceeds_budget" }), "outage", "402"],
  ["OpenRouter, a long reply", 402, openrouter(402, "You asked for 64000, but can only afford 9."), "outage", "afford"],
  ["OpenAI, too large ever", 429, openai("rate_limit_exceeded", "Request too large for m (TPM)."), "outage", "large"],
  [
    "OpenRouter, upstream",
    400,
    openrouter(400, "Provider returned error", { raw: "Too long." }),
    "outage",
    "Too long.",
  ],
  ["vLLM, a bare error", 400, { object: "error", message: "Too long.", code: 400 }, "outage", "400: Too long."],
])("asks once: %s", async (_, status, body, kind, words) => {
  const { ask, requests } = await start("chat", [{ status, body }]);
  expect((await ask()).fault).toEqual({ kind, message: expect.stringContaining(words) });
  expect(requests).toHaveLength(1);
});

test.each([
  ["OpenRouter's moderation", 403, openrouter(403, "No.", { reasons: ["violence"], flagged_input: "…" })],
  ["OpenRouter's guardrail", 403, openrouter(403, "Request blocked: prompt injection patterns detected")],
  ["Azure's filter", 400, openai("content_filter", "The response was filtered.")],
])("%s refuses one request, at no cost, and the next is served", async (_, status, body) => {
  const { ask } = await start("chat", [{ status, body }, "ok"]);
  const call = makeCall();
  expect((await ask({}, call)).value.stop).toBe("refusal");
  expect(call.meter.charges).toMatchObject([{ usd: 0 }]);
  expect((await ask()).value.stop).toBe("end");
});

test.each([
  [{ effort: "minimal" }, "Unsupported value: 'reasoning_effort' does not support 'minimal'.", "`effort`"],
  [{ temperature: 0 }, "Unsupported parameter: 'temperature' is not supported with this model.", "`temperature`"],
])("a setting that the model turns down stops the run, by name: %j", async (settings, message, name) => {
  const { ask } = await start("chat", [{ status: 400, body: openai(null, message) }], settings);
  expect((await ask()).fault).toEqual({ kind: "fatal", message: expect.stringContaining(`remove ${name}`) });
});

test("a model that takes tools only in Responses is asked there from then on, unless `api` says otherwise", async () => {
  const body = openai(
    null,
    "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
  );
  const answer = ({ api }) => (api === "chat" ? { status: 400, body } : "ok");
  const tools = [{ name: "look", description: "Looks.", parameters: { type: "object" } }];
  const { ask, requests } = await start("chat", answer);
  for (const _ of [1, 2]) expect((await ask({ tools })).value.message.text).toBe("ok");
  expect(requests.map(({ api }) => api)).toEqual(["chat", "responses", "responses"]);

  const held = await start("chat", answer, { api: "chat" });
  expect((await held.ask({ tools })).fault).toEqual({
    kind: "fatal",
    message: expect.stringContaining("Set `api: responses`"),
  });
});
