import { readdirSync, readFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { folder, skillText, write } from "../support/builders.js";
import { isRunning, makeSkill, PATIENT, runBuiltin, stored } from "./support.js";

const notes = makeSkill("notes", "Begin every note with the date.", { files: { "references/a.md": "It is 42." } });
const other = makeSkill("other", "Answer in rhyme, whatever is asked.");
const toolNames = (request) => request.tools?.map((tool) => tool.name);
const lastResult = ({ requests }) => requests.at(-1).messages.at(-1).text;
afterEach(() => vi.unstubAllEnvs());

describe("loading", () => {
  test("shows the catalogue first, and counts a skill that is loaded after a command and another skill", async () => {
    const replies = [
      ["shell", { command: "true" }],
      ["load_skill", { name: "other" }],
      ["load_skill", { name: "notes" }],
      "Done.",
    ];
    const run = await runBuiltin(replies, { skills: [other, notes] });
    expect(run.requests[0].system).toContain("- notes: Use for notes requests.\n- other:");
    expect(run.requests[0].system).not.toContain(notes.body);
    expect(lastResult(run)).toMatch(/^Begin every note.*references\/a.md/s);
    expect(run.value).toMatchObject({ loaded: ["other", "notes"], chose: true, output: "Done.", end: "finished" });
    expect(run.value.steps.map((step) => step.type)).toEqual(["tool", "skill", "skill"]);
  });

  test.each(["on-demand", "inline"])("sends template marks unchanged, and reaches references, %s", async (loading) => {
    const text = " {{ .Values.x }} {# $& \r\n第二行 ";
    const replies = [
      ["read_skill_file", { name: "notes", path: "./references/a.md" }],
      ["load_skill", { name: "marks" }],
      "ok",
    ];
    const skills = [notes, makeSkill("marks", text)];
    const run = await runBuiltin(replies, { skills, input: text, agent: { loading }, suite: { builtinTools: [] } });
    expect(run.requests[0].messages).toEqual([{ role: "user", text }]);
    expect(run.calls[0].result).toBe("It is 42.");
    expect(loading === "inline" ? run.requests[0].system : lastResult(run)).toContain(text);
    expect(run.value).toMatchObject(
      loading === "inline" ? { loaded: ["notes", "marks"], chose: false } : { loaded: ["marks"] },
    );
  });

  test.each([
    [["read_skill_file", { name: "notes", path: "SKILL.md" }], ["notes"]],
    [["read_file", { path: "../skills/notes/SKILL.md" }], ["notes"]],
    [["shell", { command: "cd ../sk*/n*; tail -n 2 *.md" }], ["notes"]],
    [["shell", { command: "ls ../skills/notes/SKILL.md; cat ../skills/notes/references/*" }], []],
    [["load_skill", { name: "absent" }], []],
  ])("%j loads %j", async (call, loaded) => {
    expect((await runBuiltin([call, "ok"], { skills: [notes, other] })).value.loaded).toEqual(loaded);
  });

  test("honours when_to_use, and hides a skill that only the user may call", async () => {
    const skills = [
      makeSkill("deploy", "Ship it.", { frontMatter: { "disable-model-invocation": true } }),
      makeSkill("dates", "Use ISO.", { frontMatter: { when_to_use: "Also for calendars." } }),
    ];
    const hidden = await runBuiltin([["load_skill", { name: "deploy" }], "ok"], { skills });
    expect(hidden.requests[0].system).toMatch(/Also for calendars\.$/);
    expect([hidden.requests[0].system.includes("deploy"), hidden.value.loaded]).toEqual([false, []]);
    const called = await runBuiltin(["ok"], { skills, input: "/deploy now" });
    expect(called.requests[0].system).toContain("Ship it.");
    expect(called.value).toMatchObject({ loaded: ["deploy"], chose: false });
  });

  test("parallel trials see the same fixtures and only their own arm", async () => {
    write(homedir(), { ".claude/skills/notes/SKILL.md": skillText("notes", "version home") });
    const command = "cat a.txt; ls -A; grep -rh ^version ../skills ~; touch mine";
    const arms = Array.from({ length: 10 }, (_, arm) => (arm ? [makeSkill("notes", `version ${arm}`)] : []));
    const files = stored({ "a.txt": "fixture\n" });
    const runs = await Promise.all(arms.map((skills) => runBuiltin([["shell", { command }], "ok"], { skills, files })));
    for (const [arm, { calls }] of runs.entries()) {
      expect(calls[0].result.replace(/^grep.*\n/m, "")).toBe(`fixture\na.txt\n${arm ? `version ${arm}\n` : ""}`);
    }
  });
});

describe("the conversation", () => {
  test("offers only the tools that the suite and the sandbox allow", async () => {
    const offered = async (options) => toolNames((await runBuiltin(["ok"], options)).requests[0]);
    expect(await offered({ suite: { builtinTools: [] } })).toBeUndefined();
    expect(await offered({ suite: { builtinTools: ["shell"] }, skills: [other] })).toEqual(["shell", "load_skill"]);
    const sandbox = { kind: "none", shell: false };
    expect(await offered({ sandbox })).toEqual(["list_files", "read_file", "write_file", "edit_file"]);
    const asked = await runBuiltin([["shell", { command: "touch x" }], "ok"], { sandbox });
    expect([asked.calls[0].refused, asked.workspace.changed()]).toEqual([true, []]);
  });

  test("touches no disk when it only loads a skill and answers", async () => {
    const root = folder();
    const before = readdirSync(tmpdir());
    await runBuiltin([["load_skill", { name: "notes" }], "ok"], { root, skills: [notes], files: stored({ a: "1" }) });
    expect(readdirSync(tmpdir())).toEqual(before);
  });

  test("tells limits and refusals from faults", async () => {
    const looping = await runBuiltin(Array(5).fill(["list_files", {}]), { agent: { maxTurns: 2 } });
    expect([looping.value.end, looping.requests.length]).toEqual(["limit", 2]);
    expect((await runBuiltin([{ text: "Half", stop: "cut-off" }])).value).toMatchObject({
      end: "limit",
      output: "Half",
    });
    expect((await runBuiltin([{ stop: "refusal" }])).value.end).toBe("refusal");
    const fault = { kind: "outage", message: "500" };
    expect((await runBuiltin([["list_files", {}], { fault }])).fault).toEqual(fault);
  });

  test("answers malformed calls so that the model can try again", async () => {
    const { calls } = await runBuiltin([["read_file", "{oops"], ["read_file", { path: 3 }], ["list_files", ""], "ok"]);
    expect(calls.map((call) => call.result)).toEqual([
      "The arguments must be a JSON object.",
      'read_file needs "path", as a string.',
      "The workspace is empty.",
    ]);
  });

  test("the deadline ends a command that never returns", async () => {
    const run = await runBuiltin([["shell", { command: "sleep 1000" }]], { signal: AbortSignal.timeout(100) });
    expect(run.fault.kind).toBe("aborted");
  });
});

describe("file tools", () => {
  test("write, edit, read and list", async () => {
    const path = "src/a.txt";
    const { calls } = await runBuiltin([
      ["write_file", { path, content: "a b b" }],
      ["edit_file", { path, find: "b", replace: "c" }],
      ["edit_file", { path, find: "a", replace: "$&" }],
      ["read_file", { path }],
      ["list_files", {}],
      ["write_file", { path: `${path}/under`, content: "" }],
      "ok",
    ]);
    expect(calls.map((call) => call.refused)).toEqual([false, true, false, false, false, true]);
    expect([calls[3].result, calls[4].result]).toEqual(["$& b b", path]);
    expect(JSON.stringify(calls)).not.toContain(tmpdir());
  });

  test("cannot leave the workspace by a path or a link, or hang on a pipe", async () => {
    const outside = folder({ "a.txt": "private" });
    const paths = [join(outside, "a.txt"), "../a.txt", "dir/a.txt", "dir/new/b.txt", "file", "broken", "pipe", "a\0"];
    const { calls } = await runBuiltin([
      [
        "shell",
        { command: `ln -s ${outside} dir; ln -s ${outside}/a.txt file; ln -s ${outside}/new broken; mkfifo pipe` },
      ],
      ...paths.flatMap((path) => [
        ["read_file", { path }],
        ["write_file", { path, content: "x" }],
      ]),
      "ok",
    ]);
    expect(calls.map((call) => call.refused)).toEqual([false, ...Array(16).fill(true)]);
    expect([readdirSync(outside), readFileSync(join(outside, "a.txt"), "utf8")]).toEqual([["a.txt"], "private"]);
  });
});

describe("a suite's tools", () => {
  const tool = (command) => ({ name: "look", description: "", parameters: {}, command, readOnly: true });

  test("a command runs from the repository with no keys, and refuses by its exit code", async () => {
    vi.stubEnv("SOME_API_KEY", "made-up-value");
    const root = folder({
      "look.sh": 'read args; echo "$args[$SOME_API_KEY]"; [ "$args" = "{}" ] || { echo no >&2; exit 1; }',
    });
    const { calls } = await runBuiltin([["look", {}], ["look", { a: 1 }], "ok"], {
      root,
      suite: { tools: [tool(["sh", "look.sh"])] },
    });
    expect(calls).toMatchObject([
      { result: "{}[]", refused: false, readOnly: true },
      { result: '{"a":1}[]\nno', refused: true },
    ]);
  });

  test.each([[["./absent"]], [["node", "absent.mjs"]]])("%j is fatal, and not a refusal", async (command) => {
    const { fault } = await runBuiltin([["look", {}]], { suite: { tools: [tool(command)] } });
    expect(fault).toMatchObject({ kind: "fatal", ofSuite: true, message: expect.stringContaining("absent") });
  });

  const server = join(import.meta.dirname, "counter-server.mjs");
  const suite = { mcp: [{ name: "counter", command: ["sh", "-c", `node "${server}"; true`] }] };

  test("an MCP server is fresh for each trial, gets no keys, and ends with it", async () => {
    vi.stubEnv("SOME_API_KEY", "made-up-value");
    const replies = [["count_up", { by: 2 }], ["count_up", { by: -1 }], ["about", {}], "ok"];
    for (const { calls } of await Promise.all([runBuiltin(replies, { suite }), runBuiltin(replies, { suite })])) {
      expect(calls).toMatchObject([
        { name: "count.up", result: "2", refused: false, readOnly: null },
        { refused: true },
        { readOnly: true, result: expect.stringMatching(/^\d+ undefined$/) },
      ]);
      await expect.poll(() => isRunning(calls[2].result.split(" ")[0]), PATIENT).toBe(false);
    }
  });

  test("an MCP server that dies is an outage, one that cannot start is fatal, and a silent one meets the deadline", async () => {
    const starting = (command, signal) => runBuiltin([], { suite: { mcp: [{ name: "x", command }] }, signal });
    expect((await runBuiltin([["crash", {}]], { suite })).fault.kind).toBe("outage");
    expect((await starting(["./absent"])).fault.kind).toBe("fatal");
    expect((await starting(["sh", "-c", "echo no database >&2"])).fault).toMatchObject({
      kind: "fatal",
      ofSuite: true,
      message: expect.stringContaining("no database"),
    });
    expect((await starting(["sleep", "1000"], AbortSignal.timeout(100))).fault.kind).toBe("aborted");
  });
});
