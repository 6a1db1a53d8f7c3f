import { getEventListeners } from "node:events";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { openModel } from "../../src/model/open.js";
import { makeCall } from "../support/builders.js";
import { mockModel } from "../support/mock-model.js";
import { ROLES, start } from "./hosted.js";

const KEY = "test-key-0123456789";
const TOOL = { name: "look", description: "Looks.", parameters: { type: "object" } };
const SCHEMA = { type: "object", properties: { a: { type: "string" } }, required: ["a"], additionalProperties: false };

afterEach(() => vi.unstubAllEnvs());

describe.each(Object.keys(ROLES))("%s", (api) => {
  test("answers, and charges cached tokens apart from the rest", async () => {
    const usage = { input: 7, output: 3, cacheRead: 100, cacheWrite: 20 };
    const { ask, requests } = await start(api, [{ text: "Hi.", model: "m-2026", usage }]);
    const call = makeCall();
    expect((await ask({}, call)).value).toMatchObject({
      message: { text: "Hi." },
      stop: "end",
      model: "m-2026",
      usage,
    });
    expect(call.meter).toMatchObject({ calls: 1, charges: [{ model: "m", answered: "m-2026", usage }] });
    expect(requests[0].api).toBe(api);
    expect(requests[0].body.stream).toBeFalsy();
    expect(getEventListeners(call.signal, "abort")).toEqual([]);
  });

  test("sends template syntax and any script unchanged", async () => {
    const text = "{{ .Values.x }} {# $& \\n\n日本語 🙂";
    const { ask, requests } = await start(api, ({ input }) => input);
    expect((await ask({ system: text, messages: [{ role: "user", text }] })).value.message.text).toBe(text);
    expect(requests[0].system).toBe(text);
  });

  test("sends a temperature only when set, and prefers the role's token limit", async () => {
    const plain = await start(api, ["ok"]);
    const tuned = await start(api, ["ok"], { temperature: 0, maxTokens: 30_000 });
    await Promise.all([plain.ask({ maxTokens: 50, tools: [] }), tuned.ask({ maxTokens: 50 })]);
    const limit = api === "responses" ? "max_output_tokens" : "max_tokens";
    expect(plain.requests[0].body).not.toHaveProperty("temperature");
    expect(plain.requests[0].body).not.toHaveProperty("tools");
    expect(plain.requests[0].body[limit]).toBe(50);
    expect(tuned.requests[0].body).toMatchObject({ temperature: 0, [limit]: 30_000 });
  });

  test.each([true, false])("carries tool calls and their results (in the provider's form: %s)", async (keepRaw) => {
    const toolCalls = [1, 2].map((at) => ({ name: "look", args: { at } }));
    const { ask, requests } = await start(api, [{ text: "Looking.", toolCalls }, "Done."]);
    const { message, stop } = (await ask({ tools: [TOOL] })).value;
    expect({ stop, calls: message.toolRequests }).toMatchObject({ stop: "tools", calls: toolCalls });

    const results = message.toolRequests.map(({ id, name }) => ({ role: "tool", id, name, text: id, isError: false }));
    const said = keepRaw ? message : { ...message, raw: undefined };
    await ask({ tools: [TOOL], messages: [{ role: "user", text: "Hello." }, said, ...results] });
    expect(requests[1].tools).toEqual(["look"]);
    expect(requests[1].messages.slice(1)).toEqual([
      { role: "assistant", text: "Looking." },
      ...results.map(({ role, text }) => ({ role, text })),
    ]);
  });

  test.each(["cut-off", "refusal"])("reports a %s", async (stop) => {
    const { ask } = await start(api, [{ text: "No", stop }]);
    expect((await ask()).value).toMatchObject({ stop, message: { text: "No" } });
  });

  test("pays for a reply that failed on the way, and asks again", async () => {
    const stop = { chat: "error", responses: "failed", anthropic: "schema_enforcement_failed" }[api];
    const { ask } = await start(api, [{ text: "bad", stop }, "good"]);
    const call = makeCall();
    expect((await ask({}, call)).value.message.text).toBe("good");
    expect(call.meter.charges).toHaveLength(2);
  });

  test.each([
    [401, { message: `Wrong key ${KEY}` }, /key is missing or was refused.*MY_KEY/],
    [403, { message: "No." }, /access was denied/],
    [404, { message: "No such model." }, /model or the address is unknown/],
    [429, { message: "Pay up.", code: "insufficient_quota" }, /quota or credit/],
    [400, { message: "Your credit balance is too low." }, /quota or credit/],
  ])("stops at once on a %i that no retry mends, and names the cause", async (status, error, cause) => {
    vi.stubEnv("MY_KEY", KEY);
    const { ask, requests } = await start(api, [{ status, body: { error } }], { apiKeyEnv: "MY_KEY" });
    const { fault } = await ask();
    expect(fault).toEqual({ kind: "fatal", message: expect.stringMatching(cause) });
    expect(fault.message).not.toContain(KEY);
    const otherWay = api === "anthropic" && [401, 403].includes(status) ? [[undefined, KEY]] : [];
    expect(requests.map(({ headers }) => [headers.authorization, headers["x-api-key"]])).toEqual([
      [`Bearer ${KEY}`, undefined],
      ...otherWay,
    ]);
  });

  test.concurrent.for([
    ["a 500", { status: 500 }],
    ["cut-off JSON", { status: 200, body: '{"choices": [{"mess' }],
    ["a dropped connection", { text: "Hello", cutOff: true }],
    ["no choices", { status: 200, body: { choices: [], output: [] } }],
    ["an empty body", { status: 200, body: "" }],
  ])("makes an outage of %s, and claims each try", async ([, reply]) => {
    const mock = await mockModel(() => reply);
    const model = await openModel({ model: "m", ...ROLES[api](mock) }, { root: ".", emit() {} });
    const call = makeCall();
    const result = await model.complete({ system: "", messages: [{ role: "user", text: "Hi." }] }, call);
    await Promise.all([model.close(), mock.close()]);
    expect([result.fault.kind, call.meter.calls, mock.requests.length]).toEqual(["outage", 3, 3]);
  });

  test("does not repeat a request that was rejected", async () => {
    const { ask, requests } = await start(api, [{ status: 400, body: { error: { message: "Too \x1b[2Jlong." } } }]);
    expect((await ask()).fault).toEqual({ kind: "outage", message: expect.stringContaining("400: Too \\x1b[2Jlong.") });
    expect(requests).toHaveLength(1);
  });

  test("waits as long as Retry-After says", async () => {
    const times = [];
    const { ask } = await start(api, () =>
      times.push(performance.now()) === 1 ? { status: 429, headers: { "retry-after": "0.4" } } : "ok",
    );
    expect((await ask()).ok).toBe(true);
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(400);
  });

  test.each([
    ["a server that never answers", { hang: true }],
    ["a reply that never ends", { text: "Hello", hang: "body" }],
    ["the wait for a retry", { status: 429, headers: { "retry-after": "100" } }],
  ])("ends %s when the signal fires", async (_, reply) => {
    const controller = new AbortController();
    const { ask, requests } = await start(api, () => setTimeout(() => controller.abort(), 50) && reply);
    expect((await ask({}, makeCall({ signal: controller.signal }))).fault.kind).toBe("aborted");
    expect(requests).toHaveLength(1);
  });

  test("sends nothing that the meter refuses, retries included", async () => {
    const { ask, requests } = await start(api, [{ status: 503 }]);
    expect((await ask({}, makeCall({ limit: 1 }))).fault.kind).toBe("budget");
    expect(requests).toHaveLength(1);
  });

  test("takes nothing from the vendor's variables when it talks to another server", async () => {
    const other = await mockModel(() => "wrong server");
    onTestFinished(other.close);
    for (const vendor of ["OPENAI", "ANTHROPIC"]) {
      vi.stubEnv(`${vendor}_BASE_URL`, other.url);
      vi.stubEnv(`${vendor}_CUSTOM_HEADERS`, "x-extra: ambient");
      for (const name of ["API_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID"]) vi.stubEnv(`${vendor}_${name}`, "ambient");
    }
    const { ask, requests } = await start(api, ["ok"]);
    expect((await ask()).value.message.text).toBe("ok");
    expect(JSON.stringify(requests[0].headers)).not.toMatch(/ambient|authorization|api-key/);
    expect(process.env.OPENAI_API_KEY).toBe("ambient");
  });

  test("follows no redirect", async () => {
    const other = await mockModel(() => "moved");
    onTestFinished(other.close);
    const { ask } = await start(api, ({ path }) => ({ status: 307, headers: { location: other.origin + path } }));
    expect((await ask()).fault).toMatchObject({ kind: "fatal", message: expect.stringContaining(other.origin) });
    expect(other.requests).toEqual([]);
  });

  test("puts the schema in words for a server that refuses it, and remembers that", async () => {
    const constrained = ({ body }) => Boolean(body.response_format ?? body.text ?? body.output_config);
    const { ask, requests } = await start(api, (request) => (constrained(request) ? { status: 400 } : '{"a":"b"}'));
    for (const _ of [1, 2]) expect((await ask({ schema: SCHEMA })).value.message.text).toBe('{"a":"b"}');
    expect(requests.map(constrained)).toEqual([true, false, false]);
    expect(requests[2].system).toContain(JSON.stringify(SCHEMA));
  });

  test("reads a bare reply with no usage or model, and warns once", async () => {
    const body = {
      chat: { choices: [{ message: { content: "ok" } }] },
      responses: { output: [{ type: "message", content: [{ text: "ok" }] }] },
      anthropic: { content: [{ type: "text", text: "ok" }] },
    }[api];
    const { ask, notes } = await start(api, [{ status: 200, headers: { "content-type": "text/plain" }, body }]);
    await ask();
    expect((await ask()).value).toMatchObject({ message: { text: "ok" }, stop: "end", model: "m" });
    expect(notes).toEqual([expect.stringContaining("reports no usage")]);
  });
});

test("a burst against a server that takes four at once is paced until all of it is served", async () => {
  let serving = 0;
  const { ask, requests, notes } = await start("chat", async () => {
    if (serving === 4) return { status: 429 };
    serving++;
    await new Promise((resolve) => setTimeout(resolve, 20));
    serving--;
    return "ok";
  });
  const results = await Promise.all(Array.from({ length: 32 }, () => ask()));
  expect(results.filter((result) => !result.ok)).toEqual([]);
  expect(requests.length).toBeGreaterThan(32);
  expect(notes).toEqual([expect.stringContaining("rate limited")]);
});

test("the time to come back is the provider's, however the clock moves meanwhile", async () => {
  const headers = { "retry-after": new Date(Date.UTC(2099, 0, 2, 3, 4)).toUTCString() };
  const { ask } = await start("chat", [{ status: 429, headers }]);
  let now = Date.now();
  const clock = vi.spyOn(Date, "now").mockImplementation(() => now++);
  const { fault } = await ask().finally(() => clock.mockRestore());
  expect(fault.message).toContain("after 2099-01-02 03:04 UTC");
});

test("a wait of an hour is reported, not sat out", async () => {
  const headers = { "retry-after": new Date(Date.now() + 3_600_000).toUTCString() };
  const { ask } = await start("chat", [{ status: 429, headers }, "ok"]);
  expect((await ask()).fault).toMatchObject({
    kind: "quota",
    message: expect.stringMatching(/--resume after \d{4}-\d\d-\d\d \d\d:\d\d UTC/),
  });
  expect((await ask()).ok).toBe(true);
});

test("a gateway's error in a reply with status 200 is read as that error", async () => {
  const { ask } = await start("chat", [{ status: 200, body: { error: { code: 402, message: "Top up." } } }]);
  expect((await ask()).fault).toMatchObject({ kind: "fatal", message: expect.stringContaining("Top up.") });
});

test("a server that is down is an outage that says so", async () => {
  const { ask, mock } = await start("chat", ["ok"]);
  await mock.close();
  expect((await ask()).fault).toMatchObject({ kind: "outage", message: expect.stringContaining("ECONNREFUSED") });
});

test("Chat Completions takes loose tool calls, and the newer name of the token limit", async () => {
  const tool_calls = [{ function: { name: "a", arguments: { x: 1 } } }, { function: { name: "b", arguments: "{x" } }];
  const { ask, requests } = await start("chat", [
    { status: 400, body: { error: { message: "Use 'max_completion_tokens' instead." } } },
    { status: 200, body: { choices: [{ message: { tool_calls }, finish_reason: "stop" }] } },
  ]);
  const { stop, message } = (await ask({ maxTokens: 9 })).value;
  expect([stop, ...message.toolRequests.map(({ args }) => args)]).toEqual(["tools", { x: 1 }, "{x"]);
  expect(new Set(message.toolRequests.map(({ id }) => id)).size).toBe(2);
  expect(requests[1].body.max_completion_tokens).toBe(9);
});

test("Responses stores nothing, and hands reasoning back", async () => {
  const output = [
    { type: "reasoning", id: "r", summary: [], encrypted_content: "sealed" },
    { type: "function_call", call_id: "c", name: "look", arguments: "{}" },
  ];
  const { ask, requests } = await start("responses", [{ status: 200, body: { output } }, "ok"]);
  await ask({ messages: [(await ask()).value.message] });
  expect(requests[1].body).toMatchObject({ store: false, input: output });
});

test("Anthropic goes on after a pause, and marks the prefixes that repeat for caching", async () => {
  const usage = { output: 2 };
  const { ask, requests } = await start("anthropic", [
    { text: "One, ", stop: "pause_turn", usage },
    { text: "two.", usage },
  ]);
  expect((await ask()).value).toMatchObject({ stop: "end", message: { text: "One, two." }, usage: { output: 4 } });
  expect(requests[1].messages.at(-1)).toEqual({ role: "assistant", text: "One, " });

  await ask({ messages: [{ role: "tool", id: "c", name: "look", text: "seen", isError: false }] });
  const marks = ({ body }) => [body.system[0], body.messages[0].content[0]].map((block) => "cache_control" in block);
  expect(marks(requests[0])).toEqual([true, false]);
  expect(marks(requests[2])).toEqual([true, true]);
});

test.each([
  [{ provider: "anthropic" }, "ANTHROPIC_API_KEY is not set"],
  [{ provider: "openai" }, "OPENAI_API_KEY is not set"],
  [{ provider: "openai", apiKeyEnv: "UNSET_KEY" }, "UNSET_KEY is not set"],
  [{ provider: "openai", apiKeyEnv: "TORN_KEY" }, "TORN_KEY holds a line break"],
  [{ provider: "codex" }, "a model is needed here"],
])("%j cannot be opened", async (role, message) => {
  vi.stubEnv("TORN_KEY", "one\ntwo");
  await expect(openModel({ model: "m", ...role }, { root: ".", emit() {} })).rejects.toMatchObject({
    kind: "input",
    message: expect.stringContaining(message),
  });
});
