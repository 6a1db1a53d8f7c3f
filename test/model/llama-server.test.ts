// Replays what a real llama-server answered. With RATCHET_TEST_LLAMA_SERVER set to a server's address, that server is
// asked in its place, and RATCHET_TEST_RECORD=1 keeps its answers. The answers are those of
// SmolLM3-3B, served with `-c 2048 --reasoning-budget 16` and llama.cpp's chat template for Qwen3.
import { readFileSync, writeFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { openTransport } from "../../src/model/transport.js";
import { start } from "./hosted.js";

const { RATCHET_TEST_LLAMA_SERVER: SERVER, RATCHET_TEST_RECORD: RECORD } = process.env;
const TOOL = {
  name: "door_code",
  description: "Gives a door's code.",
  parameters: { oneOf: [{ properties: { door: { type: "string" } }, required: ["door"] }] },
};
const user = (text) => [{ role: "user", text }];
/** The model skips its thinking on plainer questions. */
const DOOR = { messages: user("What is the code of the red door?"), tools: [TOOL] };

/** `fields` are added to each request, in place of starting the server again with other flags. */
async function open(name, api, settings = {}, fields = {}) {
  const file = `test/fixtures/llama-server/${name}.json`;
  const role = { temperature: 0, ...settings };
  if (!SERVER) return start(api, JSON.parse(readFileSync(file, "utf8")), role);

  const transport = openTransport(SERVER);
  const replies = [];
  onTestFinished(() => {
    transport.close();
    if (RECORD) writeFileSync(file, `${JSON.stringify(replies, null, 2)}\n`);
  });
  const headers = new Headers({ "content-type": "application/json" });
  async function forward({ path, body }) {
    const request = { method: "POST", headers, body: JSON.stringify({ ...body, ...fields }) };
    const reply = await transport.fetch(new URL(path, SERVER), request);
    replies.push({ status: reply.status, body: await (body.stream ? reply.text() : reply.json()) });
    return replies.at(-1);
  }
  return start(api, forward, role);
}

describe(SERVER ? "llama-server" : "llama-server, replayed", { timeout: 1_800_000 }, () => {
  test.each([
    ["chat", "chat", {}],
    ["stream", "chat", { stream: true }],
    ["responses", "responses", {}],
    ["messages", "anthropic", {}],
  ])("thinks, calls a tool, and answers from its result with the prefix cached (%s)", async (name, api, settings) => {
    const { ask, notes } = await open(`tool-${name}`, api, { maxTokens: 96, ...settings });
    const first = (await ask(DOOR)).value;
    expect(first).toMatchObject({ stop: "tools", thinking: expect.stringMatching(/\w/) });
    const [call] = first.message.toolRequests;
    expect(call).toMatchObject({ name: TOOL.name, args: { door: expect.stringMatching(/red/i) } });

    const result = { role: "tool", id: call.id, name: call.name, text: "4821", isError: false };
    const second = (await ask({ messages: [...DOOR.messages, first.message, result], tools: [TOOL] })).value;
    expect(second).toMatchObject({ stop: "end", message: { text: expect.stringContaining("4821") } });
    expect(second.message.text).not.toContain("think>");
    expect(second.usage.cacheRead).toBeGreaterThan(second.usage.input);
    expect(notes).toEqual([]);
  });

  test("thinking that is left in the text is taken out of it", async () => {
    const { ask } = await open("think-tags", "chat", { maxTokens: 64 }, { reasoning_format: "none" });
    const { message, thinking } = (await ask(DOOR)).value;
    expect(message).toMatchObject({ text: "", toolRequests: [{ name: TOOL.name }] });
    expect(thinking).toMatch(/\w/);
  });

  test.each(["chat", "responses"])("thinking that uses up the limit is no answer (%s)", async (api) => {
    const { ask } = await open(`ran-out-${api}`, api, { maxTokens: 6 });
    expect((await ask(DOOR)).fault).toEqual({
      kind: "outage",
      message: expect.stringContaining("on thinking"),
    });
  });

  test("a schema holds after the thinking", async () => {
    const schema = { type: "object", properties: { city: { enum: ["Paris", "Rome"] } }, required: ["city"] };
    const { ask, requests } = await open("schema", "chat", { maxTokens: 64 });
    const { message } = (await ask({ messages: user("Name the capital of France in one word."), schema })).value;
    expect([JSON.parse(message.text), requests.length]).toEqual([{ city: "Paris" }, 1]);
  });

  test("a prompt that is too long is an error that says so, and is sent once", async () => {
    const { ask, requests } = await open("too-long", "chat");
    expect((await ask({ system: "word ".repeat(5000) })).fault).toEqual({
      kind: "outage",
      message: expect.stringContaining("context size"),
    });
    expect(requests).toHaveLength(1);
  });
});
