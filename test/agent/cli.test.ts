// What the adapters make of a CLI that misbehaves. A script stands in for the CLI; cli-real.test.ts has the real ones.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { blindTo } from "../../src/agent/blind.js";
import { claudeCodeAgent } from "../../src/agent/cli/claude-code.js";
import { codexAgent } from "../../src/agent/cli/codex.js";
import { AgentSettings } from "../../src/core/config.js";
import { DEFAULT_SETTINGS } from "../../src/core/suite.js";
import { skillFromFiles } from "../../src/skill/load.js";
import { folder, makeCall, skillText } from "../support/builders.js";
import { mockModel } from "../support/mock-model.js";
import { isRunning, NO_SANDBOX, PATIENT, stored, workspaceWith } from "./support.js";

const KEY = "test-key-0123456789";
const AGENTS = { "claude-code": claudeCodeAgent, codex: codexAgent };
/** Script text that defines `answer(text)`, whose last line has no newline, and the address of a model call. */
const DIALECTS = {
  "claude-code": `
    const answer = (result) => process.stdout.write(JSON.stringify({ type: "result", result, usage: { output_tokens: 3 } }));
    const address = process.env.ANTHROPIC_BASE_URL + "/v1/messages";`,
  codex: `
    const answer = (text) => process.stdout.write(
      JSON.stringify({ type: "item.completed", item: { id: "0", type: "agent_message", text } }) + "\\n" +
      JSON.stringify({ type: "turn.completed", usage: { output_tokens: 3 } }));
    const address = /base_url" = "(.+?)"/.exec(fs.readFileSync(process.env.CODEX_HOME + "/config.toml", "utf8"))[1] + "/responses";`,
};
const ASK = `const ask = (url = address) => fetch(url, { method: "POST", headers: { authorization: "Bearer x" }, body: '{"messages":[],"input":[]}' });`;

afterEach(() => vi.unstubAllEnvs());

async function run(
  provider,
  script,
  { agent, input = "Hello.", followUps, replies = [], call = makeCall(), root = folder() } = {},
) {
  const program = join(
    folder({ "cli.mjs": `import fs from "node:fs";${DIALECTS[provider]}${ASK}${script}` }),
    "cli.mjs",
  );
  const mock = await mockModel(() => replies.shift() ?? { text: "ok", usage: { input: 2, output: 1 } });
  onTestFinished(mock.close);
  const settings = AgentSettings.parse({ provider, command: ["node", program], baseUrl: mock.url, ...agent });
  const task = { input, followUps, skills: [], settings: DEFAULT_SETTINGS, workspace: workspaceWith() };
  const result = await AGENTS[provider](settings, { root, sandbox: NO_SANDBOX }).run(task, call);
  return { ...result, mock, meter: call.meter };
}

describe.each(Object.keys(AGENTS))("%s", (provider) => {
  test("a two-line CJK prompt arrives whole, and a last line with no newline is read", async () => {
    const input = "一行目です。\n第二行";
    const { value, meter } = await run(provider, 'answer(fs.readFileSync(0, "utf8"))', { input });
    expect(value).toMatchObject({ output: input, end: "finished" });
    expect(meter).toMatchObject({ calls: 1, charges: [{ usage: { output: 3 } }] });
  });

  test.each([
    ["is not logged in", 'console.log("Not logged in · Please run /login")', "fatal", /is not logged in/],
    ["is another release", 'console.error("error: unknown option --x"); process.exit(2)', "fatal", /tested release/],
    ["crashes", 'console.error("\\x1b[2Jpanic"); process.exit(9)', "outage", /code 9.*\\x1b\[2Jpanic/],
    ["prints nothing", "", "outage", /gave no model's answer/],
  ])("a CLI that %s gives no result", async (_, script, kind, message) => {
    expect((await run(provider, script)).fault).toEqual({ kind, message: expect.stringMatching(message) });
  });

  test.each([
    ["You've hit your session limit · resets 3:40pm (Europe/Oslo)", "after 3:40pm (Europe/Oslo)."],
    ["You’ve hit your weekly limit · resets Jan 2, 9am (UTC) · /upgrade", "after Jan 2, 9am (UTC)."],
    ["Claude AI usage limit reached|1798335527", "after 2026-12-27 01:38 UTC."],
    ["You've hit your usage limit. Try again in 2 hours.", "in 2 hours."],
    ["You've hit your limit", "when it is renewed."],
  ])("%j stops the run, and says when to resume", async (said, when) => {
    const events = [
      { type: "result", subtype: "success", is_error: true, result: said },
      { type: "turn.failed", error: { message: said } },
    ];
    const { fault } = await run(
      provider,
      `console.log(${JSON.stringify(events.map((each) => JSON.stringify(each)).join("\n"))})`,
    );
    expect(fault).toEqual({ kind: "quota", message: expect.stringContaining(`--resume ${when}`) });
  });

  test("an answer that speaks of a limit is an answer", async () => {
    const { value } = await run(provider, `answer("You've hit your session limit")`);
    expect(value.end).toBe("finished");
  });

  test("a refused key is not the suite's fault, and the provider's headers are sent", async () => {
    const agent = { headers: { "X-Team": "blue" } };
    const { fault, mock } = await run(provider, "await ask()", { agent, replies: [{ status: 401 }] });
    expect(fault).toEqual({ kind: "fatal", message: expect.stringContaining("key is missing or was refused") });
    expect(mock.requests[0].headers["x-team"]).toBe("blue");
  });

  test("an overload is waited out where the CLI does not see it, and each try is claimed", async () => {
    const replies = [{ status: 529 }, { status: 429, headers: { "retry-after": "0" } }];
    const { value, meter } = await run(provider, "answer(String((await ask()).status))", { replies });
    expect([value.output, meter.calls]).toEqual(["200", 3]);
  });

  test("a later turn resumes the session, with a turn limit of its own", async () => {
    const script = `await (await ask()).text(); answer(fs.readFileSync(0, "utf8") + /resume/.test(process.argv.slice(2)))`;
    const { value, meter } = await run(provider, script, { input: "a", followUps: ["b"], agent: { maxTurns: 1 } });
    expect(value).toMatchObject({ steps: [{ text: "afalse" }], followUps: [{ after: 1, text: "b" }], output: "btrue" });
    expect(meter).toMatchObject({ calls: 2, charges: [{ usage: { input: 2 } }, { usage: { input: 2 } }] });
  });

  test("a missing program is fatal, and its package is named", async () => {
    const { fault } = await run(provider, "", { agent: { command: [join(folder(), "absent")] } });
    expect(fault).toEqual({ kind: "fatal", message: expect.stringMatching(/was not found. Install @/) });
  });

  test("the key reaches the server and never the CLI, and only the relay's own address is served", async () => {
    vi.stubEnv("MY_KEY", KEY);
    const script = `await ask(); const { status } = await ask(address.replace(/\\w{32}/, "guess")); answer(status + JSON.stringify(process.env))`;
    const { value, mock } = await run(provider, script, { agent: { apiKeyEnv: "MY_KEY" } });
    expect(value.output).toMatch(/^404\{/);
    expect(value.output).not.toContain(KEY);
    expect(mock.requests.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${KEY}`]);
  });

  test("a CLI that never stops asking is held to the turn limit, and sends no vendor's key to a baseUrl", async () => {
    for (const vendor of ["OPENAI", "ANTHROPIC"]) vi.stubEnv(`${vendor}_API_KEY`, KEY);
    const script = "for (let reply; (reply = await ask()).ok; ) await reply.text();";
    const { value, mock, meter } = await run(provider, script, { agent: { maxTurns: 3 } });
    expect(value.end).toBe("limit");
    expect(mock.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined, undefined]);
    expect(meter).toMatchObject({ calls: 3, charges: [{ usage: { input: 6, output: 3 } }] });
  });

  test("nothing starts once the budget is spent", async () => {
    const mark = join(folder(), "started");
    const { fault } = await run(provider, `fs.writeFileSync("${mark}", "")`, { call: makeCall({ limit: 0 }) });
    expect([fault.kind, existsSync(mark)]).toEqual(["budget", false]);
  });

  test("the signal ends a CLI that hangs", async () => {
    const [mark, controller] = [join(folder(), "pid"), new AbortController()];
    const script = `fs.writeFileSync("${mark}", String(process.pid)); setInterval(() => {}, 1000)`;
    const running = run(provider, script, { call: makeCall({ signal: controller.signal }) });
    const pid = await vi.waitUntil(() => existsSync(mark) && readFileSync(mark, "utf8"), PATIENT);
    controller.abort();
    expect([(await running).fault.kind, isRunning(pid)]).toEqual(["aborted", false]);
  });

  test.each([
    [{}, /_API_KEY is not set.*login: true/],
    [{ login: true }, /claude setup-token|codex login/],
  ])("with %j and nothing to log in with, it says what to do", (more, message) => {
    const open = () => AGENTS[provider](AgentSettings.parse({ provider, ...more }), { root: ".", sandbox: NO_SANDBOX });
    expect(open).toThrow(message);
  });
});

test("a Claude Code that runs a command around the sandbox is stopped", async () => {
  const events = [
    {
      type: "assistant",
      message: { content: [{ type: "tool_use", id: "1", name: "Bash", input: { command: "ls" } }] },
    },
    { type: "user", message: { content: [{ type: "tool_result", tool_use_id: "1", content: "" }] } },
  ];
  const { fault } = await run(
    "claude-code",
    `for (const event of ${JSON.stringify(events)}) console.log(JSON.stringify(event)); answer("ok")`,
  );
  expect(fault).toEqual({ kind: "fatal", message: expect.stringContaining("outside the sandbox") });
});

test("a session's running totals are charged once", async () => {
  vi.stubEnv("MY_KEY", KEY);
  const turn = 'const n = Number(fs.readFileSync(0, "utf8"));';
  const options = { input: "1", followUps: ["2", "3"], agent: { baseUrl: undefined, apiKeyEnv: "MY_KEY" } };
  const claude = `console.log(JSON.stringify({ type: "result", result: "", usage: { output_tokens: 5 }, total_cost_usd: n }))`;
  const codex = `console.log(JSON.stringify({ type: "turn.completed", usage: { output_tokens: 5 * n } }))`;
  const runs = [await run("claude-code", turn + claude, options), await run("codex", turn + codex, options)];
  expect(runs.map(({ meter }) => meter.charges.map(({ usage, usd }) => [usage.output, usd]))).toEqual([
    Array(3).fill([5, 1]),
    Array(3).fill([5, undefined]),
  ]);
});

test("a change to a description is said to measure nothing, only where Codex hides it", () => {
  const version = (body, description, more) =>
    skillFromFiles("skills/a", stored({ "SKILL.md": skillText("a", body, description), ...more }));
  const [base, reworded] = [version("Do.", "Old."), version("Do.", "New.")];
  const codex = (more) => AgentSettings.parse({ provider: "codex", ...more });
  expect(blindTo(codex(), base, reworded)).toMatch(/measure nothing.*omit_skill_descriptions/);
  for (const [agent, candidate] of [
    [codex(), version("Do more.", "New.")],
    [codex(), version("Do.", "New.", { "a.md": "" })],
    [codex({ loading: "inline" }), reworded],
    [codex({ command: ["codex", "--disable", "omit_skill_descriptions"] }), reworded],
    [codex({ provider: "claude-code" }), reworded],
  ]) {
    expect(blindTo(agent, base, candidate)).toBeNull();
  }
});
