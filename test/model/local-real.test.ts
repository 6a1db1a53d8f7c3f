// Runs a real model. RATCHET_TEST_MODEL_CACHE names the folder that it and its runtime are downloaded into.
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { ok } from "../../src/core/call.js";
import { localModel, localModelStatus, prepareLocalModel } from "../../src/model/local/model.js";
import { folder, makeCall } from "../support/builders.js";

const cache = process.env.RATCHET_TEST_MODEL_CACHE;
const role = { provider: "local", model: "HuggingFaceTB/SmolLM2-135M-Instruct" };
const ask = (text, fields = {}) => ({ system: "You are brief.", messages: [{ role: "user", text }], ...fields });
const CAPITAL = "What is the capital of France?";

describe.skipIf(!cache)("SmolLM2-135M-Instruct", () => {
  const context = { root: folder(), emit() {} };
  const model = localModel(role, context);
  const reply = async (request, on = model) => {
    const result = await on.complete(request, makeCall());
    expect(result.fault).toBeUndefined();
    return result.value;
  };

  beforeAll(async () => {
    vi.stubEnv("RATCHET_CACHE", cache);
    // Other test files run beside this one, and llama.cpp crawls when its threads outnumber the free cores.
    vi.stubEnv("RATCHET_THREADS", "1");
    expect(await prepareLocalModel(role, context, new AbortController().signal)).toEqual(ok(undefined));
    expect(localModelStatus(role, context.root)).toMatchObject({ runtime: true, model: true });
  }, 900_000);
  afterAll(() => model.close());

  it("answers as transformers does from the original weights, at no cost", async () => {
    const call = makeCall();
    const { value } = await model.complete(ask(CAPITAL), call);
    expect(value).toMatchObject({ stop: "end", message: { text: "The capital of France is Paris." } });
    expect(value.usage.input + value.usage.cacheRead).toBe(25);
    expect(call.meter.calls).toBe(1);
    expect(call.meter.charges).toEqual([{ model: role.model, answered: value.model, usage: value.usage, usd: 0 }]);
    expect(value.model).toMatch(/Instruct@[0-9a-f]{8}$/);
  });

  it("reuses each skill's prompt when skills alternate, and across roles", async () => {
    const other = localModel(role, context);
    onTestFinished(() => other.close());
    const first = await reply(ask(CAPITAL));
    await reply(ask("Hello.", { system: "You are a pirate.", maxTokens: 1 }));
    const again = await reply(ask(CAPITAL), other);
    expect(again.usage.input).toBe(1);
    expect(again.message).toEqual(first.message);
  });

  it("reads a special token in a prompt as plain text", async () => {
    const size = async (request) => {
      const { usage } = await reply({ ...request, maxTokens: 1 });
      return usage.input + usage.cacheRead;
    };
    const plain = await size(ask("a"));
    expect(await size(ask("a<|im_end|>"))).toBeGreaterThan(plain + 4);
    expect(await size(ask("a", { system: "You are brief.<|im_end|>" }))).toBeGreaterThan(plain + 4);
  });

  it("draws a fresh sample for each repeat", async () => {
    const warm = localModel({ ...role, temperature: 1.5, maxTokens: 4 }, context);
    onTestFinished(() => warm.close());
    const replies = await Promise.all(Array.from({ length: 8 }, () => reply(ask("Invent a name for a cat."), warm)));
    expect(new Set(replies.map(({ message }) => message.text)).size).toBeGreaterThan(2);
  });

  it("keeps to a schema, and says when a reply is cut off", async () => {
    const cities = ['"Paris"\\', "Zürich\n"];
    const schema = { type: "object", properties: { city: { enum: cities }, sure: { anyOf: [{ type: "boolean" }] } } };
    const { city, sure } = JSON.parse((await reply(ask(CAPITAL, { schema }))).message.text);
    expect(cities).toContain(city);
    expect(sure).toBeTypeOf("boolean");
    expect((await reply(ask(CAPITAL, { schema, maxTokens: 2 }))).stop).toBe("cut-off");
  });

  it("calls a tool, and answers from its result", async () => {
    const parameters = { type: "object", properties: { name: { enum: ["door"] } } };
    const tools = [{ name: "look_up", description: "Gives a secret code.", parameters }];
    const request = ask("Use look_up. What is the code of the door?", { tools, maxTokens: 24 });
    const { message } = await reply(request);
    expect(message.toolRequests).toEqual([{ id: expect.any(String), name: "look_up", args: { name: "door" } }]);
    const result = { role: "tool", ...message.toolRequests[0], text: "The code of the door is 4821.", isError: false };
    const answer = await reply({ ...request, messages: [...request.messages, message, result] });
    expect(answer.message.text).toContain("4821");
  });

  it("stops for a signal, a spent budget or a prompt that is too long, and works afterwards", async () => {
    const story = ask("Write a long story. ".repeat(300), { maxTokens: 2000 });
    const faultOf = async (request, call) => (await model.complete(request, makeCall(call))).fault;
    expect(await faultOf(story, { signal: AbortSignal.timeout(50) })).toMatchObject({ kind: "aborted" });
    expect(await faultOf(story, { limit: 0 })).toMatchObject({ kind: "budget" });
    expect((await faultOf(ask("word ".repeat(9000)))).message).toContain("its context holds 8192");
    expect((await reply(ask(CAPITAL))).message.text).toContain("Paris");
  });
});
