import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readClaudeEvents } from "../../src/agent/cli/claude-events.js";
import { readCodexEvents } from "../../src/agent/cli/codex-events.js";
import { readReply } from "../../src/agent/cli/reply.js";
import { stepsOf } from "../../src/agent/cli/transcript.js";
import { APIS } from "../support/mock-apis.js";
import { makeSkill } from "./support.js";

/** With no newline after the last line. */
const lines = (...events) => events.map((event) => JSON.stringify(event)).join("\n");
const said = (...content) => ({ type: "assistant", message: { model: "m", content } });
const use = (id, name, input) => ({ type: "tool_use", id, name, input });
const got = (tool_use_id, content, is_error) => ({
  type: "user",
  message: { content: [{ type: "tool_result", tool_use_id, content, is_error }] },
});
const item = (id, fields, type = "item.completed") => ({ type, item: { id, ...fields } });
const ran = (command, aggregated_output = "", exit_code = 0) => ({
  type: "command_execution",
  command,
  aggregated_output,
  exit_code,
});

const SKILLS = [
  makeSkill("ours", "Always count the beans twice."),
  makeSkill("other", "Never water the cactus at noon."),
];
const stepsIn = ({ actions }) => stepsOf(actions, SKILLS, [], new Map());

describe("Claude Code's events", () => {
  test("a skill counts as loaded after a command and another skill, and one that failed to load does not", () => {
    const account = readClaudeEvents(
      lines(
        { type: "system", subtype: "init" },
        said(
          { type: "thinking", thinking: "Hm." },
          use("1", "Bash", { command: "ls" }),
          use("2", "Skill", { skill: "other" }),
        ),
        got("2", "Launching"),
        got("1", [{ type: "text", text: "a.txt" }]),
        said(use("3", "Skill", { skill: "absent" }), use("4", "Skill", { skill: "ours" })),
        got("3", "Unknown", true),
        got("4", "Launching"),
        { type: "user", message: { content: [{ type: "text", text: SKILLS[0].body }] } },
        said({ type: "text", text: "Two." }),
        { type: "result", subtype: "success", is_error: false, result: "Two.", total_cost_usd: 0.5 },
      ),
    );
    expect(account).toMatchObject({ end: "finished", output: "Two.", usd: 0.5 });
    expect(stepsIn(account)).toEqual({
      loaded: ["other", "ours"],
      steps: [
        { type: "tool", name: "Bash", args: { command: "ls" }, result: "a.txt", refused: false, readOnly: null },
        { type: "skill", name: "other" },
        { type: "tool", name: "Skill", args: { skill: "absent" }, result: "Unknown", refused: true, readOnly: true },
        { type: "skill", name: "ours" },
      ],
    });
  });

  test("an API error is a failure, though its subtype is success", () => {
    const synthetic = {
      type: "assistant",
      message: { model: "<synthetic>", content: [{ type: "text", text: "500" }] },
    };
    const result = { type: "result", subtype: "success", is_error: true, terminal_reason: "api_error", result: "500" };
    expect(readClaudeEvents(lines(synthetic, result))).toMatchObject({ actions: [], end: "failed", output: "500" });
  });
});

describe("Codex's events", () => {
  test("a skill counts as loaded when its instructions are printed, and not when its file is listed", () => {
    const account = readCodexEvents(
      lines(
        { type: "error", message: "Reconnecting" },
        item("0", ran("/bin/bash -lc 'ls ../skills/ours/SKILL.md'", "../skills/ours/SKILL.md")),
        item("1", ran(`/bin/bash -c "sed -n '1,99p' ../skills/other/SKILL.md"`, SKILLS[1].body)),
        item("2", ran("/bin/bash -c 'cd ../skills/ours && cat *.md'", SKILLS[0].body)),
        item("3", ran("/bin/bash -c 'sleep 99'", "", null), "item.started"),
        item("4", { type: "agent_message", text: "Two." }),
        { type: "turn.completed", usage: { input_tokens: 10, cached_input_tokens: 4, output_tokens: 1 } },
      ),
    );
    expect(account).toMatchObject({ end: "finished", output: "Two.", usage: { input: 6, cacheRead: 4, output: 1 } });
    expect(stepsIn(account).steps).toMatchObject([
      { name: "shell", args: { command: "ls ../skills/ours/SKILL.md" } },
      { type: "skill", name: "other" },
      { name: "shell", refused: false },
      { type: "skill", name: "ours" },
      { name: "shell", args: { command: "sleep 99" }, refused: true },
    ]);
  });

  test("any command comes back out of the shell's quoting", () => {
    const quotings = [
      (text) => `'${text.replaceAll("'", `'"'"'`)}'`,
      (text) => `"${text.replace(/[\\"$`]/g, "\\$&")}"`,
    ];
    fc.assert(
      fc.property(
        fc.string({ unit: fc.constantFrom(..."a '\"\\$`\n日") }),
        fc.constantFrom(...quotings),
        (command, quote) => {
          const [action] = readCodexEvents(lines(item("0", ran(`/bin/bash -c ${quote(command)}`)))).actions;
          expect(action.args).toEqual({ command });
        },
      ),
    );
  });
});

test.each([
  ["Claude Code", readClaudeEvents, (text) => [said({ type: "text", text }), { type: "result", result: text }]],
  ["Codex", readCodexEvents, (text) => [item("0", { type: "agent_message", text }), { type: "turn.completed" }]],
])("%s: any answer is read among stray lines, and output that is cut short has no end", (_, read, events) => {
  fc.assert(
    fc.property(
      fc.string({ unit: "grapheme" }),
      fc.array(fc.oneof(fc.json(), fc.string())),
      fc.nat(),
      (text, noise, cut) => {
        const stdout = [...noise, lines(...events(text))].join("\r\n");
        expect(read(stdout)).toMatchObject({ end: "finished", output: text, actions: [] });
        expect(read(stdout.slice(0, cut % stdout.length)).end).toBeNull();
      },
    ),
  );
});

test.each(["anthropic", "responses"])("a reply of %s gives its usage, whether streamed or not", (api) => {
  const counts = fc.record({ input: fc.nat(), output: fc.nat(), cacheRead: fc.nat(), cacheWrite: fc.nat() });
  fc.assert(
    fc.property(counts, fc.string(), fc.constantFrom("end", "cut-off"), (usage, text, stop) => {
      const document = APIS[api].write({ id: 1, text, toolCalls: [], model: "m", stop, usage });
      const frames = APIS[api]
        .events(document)
        .map((event) => `event: ${event.type}\r\ndata: ${JSON.stringify(event)}\r\n\r\n`);
      const expected = { model: "m", usage, whole: true, stop: stop === "end" ? undefined : "limit" };
      expect(readReply(frames.join(""))).toEqual(expected);
      expect(readReply(JSON.stringify(document, null, 2))).toEqual(expected);
      expect(readReply(frames.slice(0, -2).join("")).whole).toBe(false);
    }),
  );
});
