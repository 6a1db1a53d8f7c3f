import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { commandAgent } from "../../src/agent/command.js";
import { readAnswer } from "../../src/agent/command-answer.js";
import { ToolCall } from "../../src/core/agent.js";
import { Usage } from "../../src/core/call.js";
import { AgentSettings } from "../../src/core/config.js";
import { DEFAULT_SETTINGS } from "../../src/core/suite.js";
import { folder, makeCall } from "../support/builders.js";
import { makeSkill, stored, workspaceWith } from "./support.js";

afterEach(() => vi.unstubAllEnvs());

async function run(script, { call = makeCall(), input = "Hello.", skills = [], ...settings } = {}) {
  const root = folder({ script });
  const agent = commandAgent(AgentSettings.parse({ provider: "command", command: ["sh", "script"], ...settings }), {
    root,
  });
  const workspace = workspaceWith(stored({ "a.txt": "fixture" }), { root });
  const result = await agent.run({ input, skills, settings: DEFAULT_SETTINGS, workspace }, call);
  return { ...result, meter: call.meter, workspace };
}

test("gets the input whole, the fixtures and the skills, and may end without a newline", async () => {
  const script = `const fs = require("fs"), { input, skills } = JSON.parse(fs.readFileSync(0));
    const read = (path) => fs.readFileSync(path, "utf8");
    process.stdout.write([input, read("a.txt"), read(skills[0].path + "/a.md"), skills[0].path].join("|"));`;
  const skills = [makeSkill("notes", "Take notes.", { files: { "a.md": "reference" } })];
  const { value, meter, workspace } = await run(script, {
    command: ["node", "script"],
    input: "第一行\n第二行",
    skills,
  });
  expect(value).toMatchObject({
    output: "第一行\n第二行|fixture|reference|../skills/notes",
    loaded: null,
    toolsReported: false,
  });
  expect([meter.calls, meter.charges[0].usd, workspace.changed()]).toEqual([1, 0, []]);
});

test("reads a report of tools, skills and usage, and leaves a named model to be priced", async () => {
  const toolCalls = [
    "ls",
    { name: "q", input: { a: 1 }, error: "denied" },
    { function: { name: "f", arguments: '{"b":2}' } },
  ];
  const report = {
    output: { total: 3 },
    toolCalls,
    skillsUsed: [{ name: "notes" }],
    usage: { prompt_tokens: 7, outputTokens: 2 },
  };
  const { value, meter } = await run(`echo '${JSON.stringify(report)}'`, { model: "m" });
  expect(value).toMatchObject({ output: '{"total":3}', loaded: ["notes"], toolsReported: true });
  expect(value.steps.slice(1)).toMatchObject([
    { name: "ls" },
    { args: { a: 1 }, refused: true, result: "denied" },
    { name: "f", args: { b: 2 } },
  ]);
  expect(meter.charges).toEqual([{ model: "m", usage: { input: 7, output: 2, cacheRead: 0, cacheWrite: 0 } }]);
});

test.each(["../skills/notes", "../skills/notes/", "../skills/notes/SKILL.md", "plugin:notes"])(
  "a skill that is reported as %s counts as loaded",
  async (used) => {
    const report = JSON.stringify({ output: "", skillsUsed: [used, "a/other"] });
    const { value } = await run(`echo '${report}'`, { skills: [makeSkill("notes", "Take notes.")] });
    expect(value.loaded).toEqual(["notes", "a/other"]);
  },
);

test.each([0, 2])("reads a report that follows log lines, indented by %i", async (indent) => {
  const report = JSON.stringify({ output: "Hi.", toolCalls: [{ name: "ls" }] }, null, indent);
  const { value } = await run(`echo 'Starting...'; echo '${report}'`);
  expect(value).toMatchObject({ output: "Hi.", steps: [{ name: "ls" }], toolsReported: true });
});

test.each([
  'Use this:\n{"output": "dist"}',
  '{"total": 3}',
  "[1]",
  '{"output": "cut',
  "Not logged in users get a 401.",
])("%s is just text", async (text) => {
  expect((await run(`echo '${text}'`)).value.output).toBe(text);
});

test.each([
  ["echo partial; echo boom >&2; exit 2", "outage", /exited with code 2: boom/],
  ["kill -9 $$", "outage", /was killed/],
  ["echo 'Not logged in · Please run /login'", "fatal", /not logged in/],
  ["echo 'Error: you are not logged in' >&2; exit 1", "fatal", /not logged in/],
  ["./absent", "fatal", /cannot start.*absent/],
  ['echo "sent $MY_API_KEY" >&2; exit 1', "outage", /sent \$MY_API_KEY$/],
])("%s is %s", async (script, kind, message) => {
  vi.stubEnv("MY_API_KEY", "made-up-value");
  expect((await run(script)).fault).toEqual({ kind, message: expect.stringMatching(message) });
});

test("does not start past the budget, and stops at the deadline", async () => {
  const spent = await run("touch ran", { call: makeCall({ limit: 0 }) });
  expect([spent.fault.kind, spent.workspace.changed()]).toEqual(["budget", []]);
  expect((await run("sleep 1000", { call: makeCall({ signal: AbortSignal.timeout(100) }) })).fault.kind).toBe(
    "aborted",
  );
});

test("any report gives well-formed calls and usage", () => {
  const value = fc.jsonValue();
  const call = fc.record({ name: fc.string(), args: value, result: value, error: value }, { requiredKeys: [] });
  const report = fc.record({
    output: value,
    toolCalls: fc.oneof(value, fc.array(call)),
    skillsUsed: value,
    usage: fc.record({ input: value }),
  });
  fc.assert(
    fc.property(report, (fields) => {
      const answer = readAnswer(JSON.stringify(fields));
      expect(answer.output).toBeTypeOf("string");
      expect(Usage.parse(answer.usage).input).toBeGreaterThanOrEqual(0);
      ToolCall.array().nullable().parse(answer.toolCalls);
    }),
  );
});
