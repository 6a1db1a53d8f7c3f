import { afterEach, expect, test, vi } from "vitest";
import { rowsOf, SCREEN } from "../../src/cli/layout.js";
import { view } from "../../src/cli/views/doctor.js";
import { skillText } from "../support/builders.js";
import { COLOURS, world } from "../support/world.js";

const ON_DEMAND = { loading: "on-demand" };
const NO_TOOLS = { status: 400, body: { error: { message: "library/m does not support tools" } } };
const callsTool = ({ tools, messages }) => (messages.length === 1 ? { toolCalls: [{ name: tools[0] }] } : "OK");
const agentOf = async (repo, input) => (await repo.api.doctor(input)).checks.find(({ name }) => name === "agent");

afterEach(() => vi.unstubAllEnvs());

test("the agent is sent a tool and then its result, and its price is shown", async () => {
  const repo = await world({ agent: ON_DEMAND, answer: callsTool });
  expect(await agentOf(repo)).toMatchObject({ status: "ok", message: expect.stringMatching(/calls tools, at \$1 in/) });
  expect(repo.trials().map(({ messages }) => messages.at(-1).role)).toEqual(["user", "tool"]);
});

test.each([
  ["refuses tools", ON_DEMAND, ({ tools }) => (tools.length ? NO_TOOLS : "OK"), "error", "`loading: inline`"],
  ["refuses tools that no trial has", {}, ({ tools }) => (tools.length ? NO_TOOLS : "OK"), "ok", "answers"],
  ["refuses a result", ON_DEMAND, (asked) => (asked.messages[1] ? { status: 400 } : callsTool(asked)), "error", "400"],
  ["never calls a tool", ON_DEMAND, () => "OK", "warning", "did not call a tool"],
  ["has no price", { model: "new" }, () => "OK", "warning", "no known price"],
])("a model that %s", async (_, agent, answer, status, words) => {
  expect(await agentOf(await world({ agent, answer }))).toMatchObject({
    status,
    message: expect.stringContaining(words),
  });
});

test("an overload is named, and not waited out", async () => {
  const repo = await world({ answer: () => ({ status: 529 }) });
  expect(await agentOf(repo)).toMatchObject({ status: "error", message: expect.stringMatching(/5 tries.*overloaded/) });
});

test("a vendor's variable that has no effect is named, with no call", async () => {
  vi.stubEnv("ANTHROPIC_API_KEY", "made-up");
  vi.stubEnv("ANTHROPIC_BASE_URL", "https://gateway.invalid");
  const repo = await world({ agent: { provider: "anthropic", baseUrl: undefined } });
  expect(await agentOf(repo, { offline: true })).toMatchObject({
    status: "warning",
    message: expect.stringContaining("does not read ANTHROPIC_BASE_URL"),
  });
});

test("the next step is a night only where some case can pass or fail", async () => {
  const repo = await world();
  const next = async () => (await repo.api.doctor({ offline: true })).next.command;
  expect(await next()).toBe("ratchet sweep");
  repo.git("rm", "-rq", "heldout");
  repo.write({ "suites/colours/cases.json": JSON.stringify([{ id: "bare", input: "Hello." }]) });
  expect(await next()).toBe("ratchet prepare");
});

test("on 200 skills it fits a screen, with errors first and one next step, and --all has the rest", async () => {
  const files = { ...COLOURS };
  for (let index = 0; index < 199; index++) {
    const name = `a-skill-with-a-rather-long-name-${index}`;
    files[`skills/${name}/SKILL.md`] =
      ["", "No front matter. See [this](gone.md)."][index % 5] ?? skillText(name, "Hi.");
    if (index % 5 === 2) files[`suites/${name}/cases.yaml`] = "- id: one\n  inptu: Hello.\n";
  }
  const answer = () => ({ status: 401, body: { error: { message: "No. ".repeat(200) } } });
  const repo = await world({ files, answer, config: { improver: undefined } });
  const output = await repo.api.doctor();
  const text = view(output, { all: false });
  expect(rowsOf([text])).toBeLessThanOrEqual(SCREEN);
  expect(text).toMatch(/skills +error +40 suites cannot.*\nagent +error .*401.*\nimprover +error +as for agent\n/);
  expect(text).toMatch(/inptu.*39 more like it/);
  expect(text.split("\n").at(-1)).toMatch(/^Next: ratchet doctor .*skills, agent, improver$/);
  expect(view(output, { all: true }).match(/^(error|warning) /gm)).toHaveLength(output.findings.length);
  expect(output.findings.length).toBeGreaterThan(200);
});
