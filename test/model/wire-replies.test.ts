// Replies in the shapes that each provider documents, or that its users have reported. None was recorded by us.
import { Ajv } from "ajv";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { splitThinking } from "../../src/model/thinking.js";
import { makeCall } from "../support/builders.js";
import { ROLES, start } from "./hosted.js";

const APIS = Object.keys(ROLES);
const chat = (message, finish_reason = "stop", rest = {}) => ({
  status: 200,
  body: { choices: [{ message, finish_reason }], usage: { prompt_tokens: 9, completion_tokens: 5 }, ...rest },
});
const responses = (output, rest = {}) => ({ status: 200, body: { status: "completed", output, ...rest } });
const said = (text, more) => ({ type: "message", content: [{ type: "output_text", text }], ...more });
const anthropic = (content, stop_reason = "end_turn") => ({ status: 200, body: { content, stop_reason } });

describe("thinking", () => {
  test.each([
    ...APIS.map((api) => ["in tags", api, "<think>Blue?</think>\n\nGreen."]),
    ["after a template's opening tag", "chat", "Blue?\n</think>\nGreen."],
    ["in Gemini's tags", "chat", "<thought>Blue?</thought>Green."],
    ["in Mistral's tags", "chat", "[THINK]Blue?[/THINK]Green."],
    ["after the answer", "chat", "Green. <think>Blue?</think>"],
    ["as DeepSeek's field", "chat", chat({ content: "Green.", reasoning_content: "Blue?" })],
    ["as Ollama's field", "chat", chat({ content: "Green.", reasoning: "Blue?" })],
    ["as Mistral's part", "chat", chat({ content: [{ thinking: [{ text: "Blue?" }] }, { text: "Green." }] })],
    [
      "as a block",
      "anthropic",
      anthropic([
        { type: "thinking", thinking: "Blue?" },
        { type: "text", text: "Green." },
      ]),
    ],
    ["as an item", "responses", responses([{ type: "reasoning", summary: [{ text: "Blue?" }] }, said("Green.")])],
  ])("%s is kept apart from the answer (%s)", async (_, api, reply) => {
    const { ask } = await start(api, [reply]);
    expect((await ask()).value).toMatchObject({ message: { text: "Green." }, thinking: "Blue?" });
  });

  test.each([
    "Wrap it in `<think>` and `</think>`.",
    "Like this:\n```\n<think>a</think>\n```",
    '{"find": "<think>a</think>"}',
    "The <think> tag opens it.",
  ])("an answer about the tags is left whole: %j", (text) => {
    expect(splitThinking(text)).toEqual({ text });
  });

  test("whatever is thought, the answer after it is all that is left", () => {
    const words = fc.string({ unit: "grapheme" }).filter((text) => !/think>|thought>|THINK\]/.test(text));
    fc.assert(
      fc.property(words, words, (thought, answer) => {
        expect(splitThinking(`<think>${thought}</think>${answer}`).text).toBe(answer.trim());
      }),
    );
  });

  const RAN_OUT = {
    chat: { text: "<think>First, the", stop: "cut-off" },
    responses: responses([{ type: "reasoning", summary: [] }], { status: "incomplete" }),
    anthropic: anthropic([{ type: "thinking", thinking: "", signature: "s" }], "max_tokens"),
  };
  const limitOf = ({ body }) => body.max_tokens ?? body.max_output_tokens;

  test.each(APIS)("that uses up Ratchet's own limit gets more room from then on (%s)", async (api) => {
    const { ask, requests } = await start(api, (request) => (limitOf(request) > 8192 ? "Green." : RAN_OUT[api]));
    const request = api === "anthropic" ? {} : { maxTokens: 4096 };
    for (const _ of [1, 2]) expect((await ask(request)).value.message.text).toBe("Green.");
    expect(requests.map(limitOf)).toEqual([request.maxTokens ?? 8192, 32_000, 32_000]);
  });

  test.each(APIS)("that uses up the owner's limit is paid for, and is no answer to grade (%s)", async (api) => {
    const { ask, notes } = await start(api, [RAN_OUT[api]], { maxTokens: 100 });
    const call = makeCall();
    expect((await ask({}, call)).fault).toEqual({ kind: "outage", message: expect.stringContaining("`maxTokens`") });
    expect(call.meter.charges).toHaveLength(1);
    expect(notes.at(-1)).toContain("on thinking");
  });

  test("a long answer that is cut off after a short thought is still the skill's doing", async () => {
    const { ask } = await start("chat", [{ text: `<think>Hm.</think>${"word ".repeat(99)}`, stop: "cut-off" }]);
    expect((await ask()).value.stop).toBe("cut-off");
  });

  test("that shows only in Gemini's total is charged as output, and can use up the limit", async () => {
    const usage = { prompt_tokens: 10, completion_tokens: 2, total_tokens: 512 };
    const { ask } = await start("chat", [chat({ content: "Hi." }, "stop", { usage }), chat({}, "length", { usage })]);
    expect((await ask()).value.usage).toMatchObject({ input: 10, output: 502 });
    expect((await ask()).fault.message).toContain("on thinking");
  });

  test.each([
    ["chat", "low", { reasoning_effort: "low" }],
    ["responses", "low", { reasoning: { effort: "low" } }],
    ["anthropic", "low", { output_config: { effort: "low" } }],
    ["anthropic", "none", { thinking: { type: "disabled" } }],
  ])("`effort` is sent only when set (%s, %s)", async (api, effort, fields) => {
    const [plain, tuned] = [await start(api, ["ok"]), await start(api, ["ok"], { effort })];
    await Promise.all([plain.ask(), tuned.ask()]);
    expect(tuned.requests[0].body).toEqual({ ...plain.requests[0].body, ...fields });
    expect(plain.requests[0].body).not.toHaveProperty(Object.keys(fields)[0]);
  });
});

test.each([
  ["OpenAI's field", "chat", chat({ content: null, refusal: "I can't help." })],
  ["a part", "chat", chat({ content: [{ type: "refusal", refusal: "I can't help." }] })],
  ["Gemini's filter, with no message", "chat", chat(undefined, "content_filter: PROHIBITED_CONTENT")],
  ["a filter", "responses", responses([], { status: "incomplete", incomplete_details: { reason: "content_filter" } })],
  ["an empty turn", "anthropic", anthropic([], "refusal")],
])("a refusal is known as one: %s (%s)", async (_, api, reply) => {
  expect((await (await start(api, [reply])).ask()).value.stop).toBe("refusal");
});

test("what a model says on the way to its answer is not that answer", async () => {
  const output = [said("Blue, maybe.", { phase: "commentary" }), said("Green.", { phase: "final_answer" })];
  expect((await (await start("responses", [responses(output)])).ask()).value.message.text).toBe("Green.");
});

test("OpenRouter's own bill is the charge, with the upstream part where the key is the owner's", async () => {
  const usage = { prompt_tokens: 9, cost: 0.25, cost_details: { upstream_inference_cost: 5 } };
  const replies = [usage, { ...usage, is_byok: true }].map((usage) => chat({ content: "ok" }, "stop", { usage }));
  const { ask } = await start("chat", replies);
  const call = makeCall();
  for (const _ of [1, 2]) await ask({}, call);
  expect(call.meter.charges.map(({ usd }) => usd)).toEqual([0.25, 5.25]);
});

test.each([
  ["Ollama at its default", 6000, 4096, "fp_ollama", true],
  ["Ollama, just over", 3500, 4096, "fp_ollama", true],
  ["Ollama, with earlier turns dropped", 6000, 900, "fp_ollama", true],
  ["Ollama behind a gateway", 6000, 4096, undefined, true],
  ["Ollama with room", 6000, 7000, "fp_ollama", false],
  ["a server that counts loosely", 6000, 10, undefined, false],
  ["a prompt that happens to be that long", 3500, 4096, undefined, false],
])("a prompt that was cut in silence shows in the usage: %s", async (_, words, read, system_fingerprint, isCut) => {
  const usage = { prompt_tokens: read, completion_tokens: 1 };
  const { ask, notes } = await start("chat", [chat({ content: "ok" }, "stop", { usage, system_fingerprint })]);
  const { ok } = await ask({ system: "word ".repeat(words) });
  expect([ok, notes]).toEqual(isCut ? [false, [expect.stringContaining("OLLAMA_CONTEXT_LENGTH")]] : [true, []]);
});

describe("a tool's schema", () => {
  const branch = (kind, field) => ({
    properties: { kind: { const: kind }, [field]: { type: "string" } },
    required: ["kind", field],
  });
  const branches = [branch("id", "id"), branch("name", "name")];
  const cases = [
    { oneOf: branches },
    { type: "object", anyOf: branches },
    { allOf: [{ oneOf: branches }] },
    { $ref: "#/$defs/by", $defs: { by: { oneOf: branches } } },
  ];

  test.each(APIS)("goes out as a plain object that takes every form of the arguments (%s)", async (api) => {
    const { ask, requests } = await start(api, ["ok"]);
    await ask({ tools: cases.map((parameters, at) => ({ name: `find${at}`, description: "Finds.", parameters })) });
    const sent = requests[0].body.tools.map((tool) => tool.input_schema ?? tool.parameters ?? tool.function.parameters);
    expect(sent).toHaveLength(cases.length);
    const ajv = new Ajv({ strict: false });
    for (const { $defs: _, ...schema } of sent) {
      expect(Object.keys(schema).sort()).toEqual(["properties", "required", "type"]);
      const given = [{ kind: "id", id: "7" }, { kind: "name", name: "a" }, { id: "7" }, { kind: "other" }];
      expect(given.map((args) => ajv.validate(schema, args))).toEqual([true, true, false, false]);
    }
  });
});

describe("a stream", () => {
  test("gives the reply that a plain request does", async () => {
    const reply = { text: "Looking.", toolCalls: [1, 2].map((at) => ({ id: `c${at}`, name: "look", args: { at } })) };
    const [plain, streamed] = [await start("chat", [reply]), await start("chat", [reply], { stream: true })];
    expect((await streamed.ask()).value).toEqual((await plain.ask()).value);
    expect(streamed.requests[0].body).toMatchObject({ stream: true, stream_options: { include_usage: true } });
  });

  test("is asked for where the server takes nothing else", async () => {
    const refusal = { status: 400, body: { error: { message: "This model only support stream mode." } } };
    const { ask } = await start("chat", ({ body }) => (body.stream ? "ok" : refusal));
    expect((await ask()).value.message.text).toBe("ok");
  });

  test.each([
    ["breaks off", ""],
    ["ends in an error", 'data: {"error":{"code":502,"message":"Gone."},"choices":[{"finish_reason":"error"}]}\n\n'],
  ])("that %s is no short answer", async (_, end) => {
    const body = `: PROCESSING\n\ndata: {"choices":[{"delta":{"content":"Blue"}}]}\n\n${end}`;
    const { ask } = await start("chat", [{ status: 200, body }, "Green."], { stream: true });
    expect((await ask()).value.message.text).toBe("Green.");
  });
});
