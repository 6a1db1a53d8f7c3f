import { describe, expect, onTestFinished, test } from "vitest";
import { commandAgent } from "../../src/agent/command.js";
import { timeline } from "../../src/core/agent.js";
import { AgentSettings } from "../../src/core/config.js";
import { DEFAULT_SETTINGS } from "../../src/core/suite.js";
import { folder, makeCall, skillText } from "../support/builders.js";
import { mockModel } from "../support/mock-model.js";
import { repository } from "../support/repo.js";
import { makeSkill, runBuiltin, workspaceWith } from "./support.js";

describe("a conversation with the built-in agent", () => {
  test("keeps the messages, the workspace and the loaded skills, with a turn limit for each turn", async () => {
    const load = ["load_skill", { name: "a" }];
    const replies = [
      ...[load, ["write_file", { path: "n", content: "7" }], { text: "Noted.", thinking: "Easy." }],
      ...[load, ["read_file", { path: "n" }], { text: "Seven.", thinking: "Recall." }],
    ];
    const options = { skills: [makeSkill("a", "Do.")], followUps: ["Which?"], agent: { maxTurns: 3 } };
    const { value, requests } = await runBuiltin(replies, options);
    expect(timeline(value)).toMatchObject([
      { type: "skill", name: "a" },
      { name: "write_file" },
      { type: "thinking", text: "Easy." },
      { type: "text", text: "Noted." },
      { type: "user", text: "Which?" },
      { name: "read_file", result: "7" },
      { type: "thinking", text: "Recall." },
    ]);
    expect(value).toMatchObject({ input: "Hello.", output: "Seven.", end: "finished", loaded: ["a"], chose: true });
    expect(requests[3].messages.filter(({ text }) => text).map(({ text }) => text)).toEqual([
      ...["Hello.", "Do.", "Wrote n.", "Noted.", "Which?"],
    ]);
  });

  test("ends at a turn that does not finish, and sends no empty message", async () => {
    const { value, requests } = await runBuiltin(["", { text: "And", stop: "cut-off" }], { followUps: ["b", "c"] });
    expect(value).toMatchObject({ end: "limit", steps: [{ text: "" }], followUps: [{ after: 1, text: "b" }] });
    expect(requests[1].messages.map(({ text }) => text)).toEqual(["Hello.", "(no answer)", "b"]);
  });

  test("gives a hidden skill only from the turn that calls it", async () => {
    const skills = [makeSkill("ship", "Ship $ARGUMENTS.", { frontMatter: { "disable-model-invocation": true } })];
    const { value, requests } = await runBuiltin(["Hi.", "Done."], { skills, followUps: ["/ship v2"] });
    expect(JSON.stringify(requests[0])).not.toContain("Ship");
    expect(requests[1].messages.at(-1).text).toMatch(/Ship v2\.\s+\/ship v2$/);
    expect(value).toMatchObject({ loaded: ["ship"], chose: false });
  });
});

test("a command runs once for each turn, in one workspace, and is given the turns before", async () => {
  const root = folder({ "agent.sh": "cat >> seen; wc -l < seen | tr -d ' '" });
  const agent = commandAgent(AgentSettings.parse({ provider: "command", command: ["sh", "agent.sh"] }), { root });
  const [workspace, call] = [workspaceWith(), makeCall()];
  const task = { input: "a", followUps: ["b"], skills: [], settings: DEFAULT_SETTINGS, workspace };
  const { value } = await agent.run(task, call);
  expect([value.output, value.followUps, call.meter.calls]).toEqual(["2", [{ after: 1, text: "b" }], 2]);
  const history = [
    { role: "user", content: "a" },
    { role: "assistant", content: "1" },
  ];
  const { output } = await workspace.run("cat seen", call.signal);
  expect(output.trim().split("\n").map(JSON.parse)).toEqual([
    { input: "a", skills: [] },
    { input: "b", history, skills: [] },
  ]);
});

test("eval grades the last answer of a conversation, and not the thinking in it", async () => {
  const mock = await mockModel(({ messages }) =>
    messages.length === 1 ? "The blue form." : `<think>Still blue?</think> The green form, for ${messages[0].text}`,
  );
  onTestFinished(mock.close);
  const turns = { input: "returns", followUps: ["It is damaged."] };
  const repo = repository({
    "ratchet.yaml": JSON.stringify({ agent: { provider: "openai", model: "m", baseUrl: mock.url }, repeats: 1 }),
    "skills/forms/SKILL.md": skillText("forms", "Name a form."),
    "suites/forms/cases.json": JSON.stringify([
      { id: "last", ...turns, expected: ["green form, for returns", { "not-contains": "blue" }] },
    ]),
  });
  const { json } = await repo.run("eval", "--arms", "alone");
  expect([json.skills[0].arms.alone.passed, json.spent.calls]).toEqual([1, 2]);
});
