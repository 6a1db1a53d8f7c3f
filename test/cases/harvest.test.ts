import { expect, test } from "vitest";
import { folder, skillText } from "../support/builders.js";
import { repository } from "../support/repo.js";
import { world } from "../support/world.js";
import { filesIn, jsonl, SECRET, SHAPES, suiteOf } from "./support.js";

const SKILLS = {
  "skills/colours/SKILL.md": skillText("colours", "Name colours.", "Use for paint, pigment and palette questions."),
  "skills/shapes/SKILL.md": skillText("shapes", "Name shapes."),
};
const ASKED = "What colour is the sky today?";

const user = (content, more) => ({ type: "user", message: { role: "user", content }, ...more });
const assistant = (block, more) => ({ type: "assistant", message: { role: "assistant", content: [block] }, ...more });
const says = (text, more) => assistant({ type: "text", text }, more);
const loads = (skill) => assistant({ type: "tool_use", id: "t1", name: "Skill", input: { skill } });
const fails = (content) => user([{ type: "tool_result", tool_use_id: "t2", is_error: true, content }]);
const CORRECTED = [user(ASKED), loads("colours"), says("Green."), user("No, it is blue.")];

const event = (payload) => ({ type: "event_msg", payload });
const item = (type, more) => event({ type: "item_completed", item: { type, ...more } });
const typed = (text) => item("UserMessage", { content: [{ type: "text", text }] });
const ran = (command, exit_code, aggregated_output) =>
  item("CommandExecution", { command: ["bash", "-lc", command], exit_code, aggregated_output });
const READS = ran("cat .agents/skills/colours/SKILL.md", 0, "Name colours.");
const done = (last_agent_message, more) => event({ type: "task_complete", last_agent_message, ...more });

async function harvest(repo, rows, flags = {}) {
  const path = folder({ "project/session.jsonl": jsonl(...rows) });
  return { ...(await repo.api.harvest({ path, ...flags })), listed: (await repo.api.casesList()).drafts };
}

test.each([
  ["a correction in Claude Code", CORRECTED, "correction"],
  [
    "a correction after an interruption, with a plugin's skill and its injected body",
    [
      user(ASKED),
      loads("art:colours"),
      user("Body.", { isMeta: true }),
      user("[Request interrupted by user]"),
      user("Stop, wrong file"),
    ],
    "correction",
  ],
  [
    "an attributed skill",
    [user(ASKED), says("Green.", { attributionSkill: "colours" }), user("That’s wrong")],
    "correction",
  ],
  [
    "a skill that was run as a command",
    [
      user(`<command-name>/colours</command-name>\n<command-args>${ASKED}</command-args>`),
      says("Green."),
      user("You forgot the clouds"),
    ],
    "correction",
  ],
  [
    "a failed tool in Claude Code",
    [user(ASKED), loads("colours"), fails("Exit code 2\nmix: no such flag")],
    "tool-failure",
  ],
  [
    "a skill asked for afterwards",
    [user(ASKED), says("Green."), user("Use the colours skill for that.")],
    "not-loaded",
  ],
  ["a correction in Codex", [typed(ASKED), READS, done("Green."), typed("Wrong, it is blue.")], "correction"],
  ["a failed command in Codex", [typed(ASKED), READS, ran("mix", 2, "no such flag"), done("Sorry.")], "tool-failure"],
  [
    "a correction in a plain log",
    [{ input: ASKED, output: "Green.", skills: ["colours"], correction: "Blue." }],
    "correction",
  ],
  ["a miss in a plain log", [{ input: ASKED, skills: ["shapes"], expectedSkill: "colours" }], "not-loaded"],
])("%s becomes a draft", async (_name, rows, origin) => {
  const { listed } = await harvest(repository(SKILLS), rows);
  expect(listed).toMatchObject([{ skill: "colours", origin, input: ASKED, set: "regression" }]);
});

test("a corrected request that fits a description is a missed load", async () => {
  const rows = [user("Which pigment suits a warm palette of paint?"), says("Any."), user("That is not what I need")];
  const { listed } = await harvest(repository(SKILLS), rows);
  expect(listed).toMatchObject([{ skill: "colours", origin: "not-loaded", checks: ["skill-used"] }]);
});

test("Claude Code's note of a tool call is not an unreadable line", async () => {
  const note = { type: "call-started", toolUseId: "1", name: "Skill", input: { skill: "colours" } };
  const { listed, unreadable } = await harvest(repository(SKILLS), [note, ...CORRECTED]);
  expect([listed.length, unreadable]).toEqual([1, []]);
});

test("outages, thanks, empty searches, subagents and other skills give no draft", async () => {
  const { listed, passedOver } = await harvest(repository(SKILLS), [
    ...[user(ASKED), loads("colours"), says("API Error: 529", { isApiErrorMessage: true }), user("That didn't work")],
    ...[user("Now the colour of grass"), loads("colours"), fails("curl: Could not resolve host"), fails("Exit code 1")],
    ...[says("Green."), user("No, wrong.", { isSidechain: true }), user("No problem, thanks. And what of snow?")],
    ...[loads("unknown"), says("Black."), user("No, white.")],
    ...[
      typed("And the colour of coal?"),
      READS,
      done(null, { error: { message: "overloaded" } }),
      typed("It didn't work"),
    ],
  ]);
  expect(listed).toEqual([]);
  expect(passedOver.outage).toBe(2);
});

test("with no model the correction is a prose criterion, and a second harvest repeats nothing", async () => {
  const repo = await world({ files: SKILLS });
  const rows = [...CORRECTED, { input: "Name the colour of coal.", skills: ["colours"], correction: "Black." }];
  const first = await harvest(repo, rows, { withoutModel: true, limit: 1 });
  expect(first.listed).toMatchObject([{ checks: [expect.stringMatching(/^judge .*No, it is blue/)], bad: "Green." }]);
  expect(first.passedOver.overLimit).toBe(1);
  await repo.api.casesAccept({ all: true });
  expect((await suiteOf(repo)).cases[0].tags).toEqual(["harvested", "correction"]);
  await harvest(repo, rows, { withoutModel: true });
  await repo.api.casesDiscard({ all: true });
  expect(await harvest(repo, rows)).toMatchObject({ listed: [], passedOver: { known: 2 } });
  expect(repo.mock.requests).toEqual([]);
});

test("a model's checks must fail the answer that the user really got, or the prose stays", async () => {
  const reply = (value) => () =>
    JSON.stringify({ good: "Blue, not green.", bad: "Red.", checks: [{ kind: "contains", value }] });
  const sound = await harvest(await world({ files: SKILLS, proposals: reply("blue") }), CORRECTED);
  expect(sound.listed).toMatchObject([{ checks: [expect.stringMatching(/^contains "blue"/)], bad: "Green." }]);
  const unsound = await harvest(await world({ files: SKILLS, proposals: reply("green") }), CORRECTED);
  expect(unsound.listed).toMatchObject([{ checks: [expect.stringMatching(/^judge/)], good: null }]);
});

test("no secret is sent, stored or printed", async () => {
  const leak = SHAPES.join("\n");
  const proposals = () =>
    JSON.stringify({ good: `Blue ${SHAPES[0]}`, bad: SHAPES[1], checks: [{ kind: "contains", value: "blue" }] });
  const repo = await world({ files: SKILLS, proposals });
  // The long failure is cut in the middle, which must not leave half of a key.
  const rows = [
    ...[user(`${ASKED} ${leak}`), loads("colours"), says(`Green. ${leak}`), user(`No, it is blue. ${leak}`)],
    ...[user("Draw three neat squares"), loads("shapes"), fails(`${leak}\n`.repeat(9)), `{"torn": "${SHAPES[0]}`],
  ];
  const printed = [await repo.text("harvest", folder({ "a.jsonl": jsonl(...rows) })), await repo.api.casesList()];
  const waiting = filesIn(repo.root);
  expect((await repo.api.casesAccept({ all: true })).accepted).toHaveLength(2);
  expect(repo.mock.requests).toHaveLength(2);
  for (const place of [repo.mock.requests, waiting, filesIn(repo.root), printed]) {
    expect(JSON.stringify(place)).toContain("[redacted]");
    expect(JSON.stringify(place)).not.toMatch(new RegExp(`${SECRET.slice(0, 9)}|${SECRET.slice(-9)}`));
  }
});

test("unreadable lines are reported by number, and the rest of a large file is read", async () => {
  const large = says("日本語".repeat(200_000));
  const rows = [`\ufeff${JSON.stringify(user("Hello there, you."))}\r`, large, "{torn", "", { input: 5 }, ...CORRECTED];
  const { unreadable, listed } = await harvest(repository(SKILLS), rows);
  expect(unreadable).toMatchObject([{ count: 2, lines: [3, 5] }]);
  expect(listed).toMatchObject([{ why: expect.stringContaining("session.jsonl:6") }]);
});

test("a path is required, and must hold a log", async () => {
  const repo = repository(SKILLS);
  await expect(repo.api.harvest({})).rejects.toThrow(/path: It is required/);
  await expect(repo.api.harvest({ path: "skills" })).rejects.toThrow(/no \.jsonl file/);
});
