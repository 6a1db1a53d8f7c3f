import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { measureCorpus } from "../../bench/corpus.js";
import { casesToYaml } from "../../src/suite/write.js";
import { RatchetError } from "../../src/util/errors.js";
import { folder, skillText, write } from "../support/builders.js";
import { importCases, no, repository, suiteIn, suiteOf, yes } from "./support.js";

const EVALS = "skills/a/evals/evals.json";
const judge = (criterion) => yes("judge", { criterion });
const used = yes("skill-used", { name: null });
const convert = (files, ...rest) => importCases(repository(files), Object.keys(files)[0], ...rest);
const lost = ({ skipped }) => skipped.map(({ what, line }) => `${what} ${line}`);

describe("a skill's own evals", () => {
  it.each([
    [
      { evals: [{ id: 0, prompt: "P", expected_output: "O", assertions: ["A"] }] },
      { id: "eval-0", note: "O", checks: [judge("A")] },
    ],
    [{ evals: [{ prompt: "P", expected_output: "O" }] }, { note: "O", checks: [judge("O")] }],
    [{ evals: [{ prompt: "P", assertions: ["A"], expectations: ["A"] }] }, { checks: [judge("A")] }],
    [{ cases: [{ name: "No checks", prompt: "P" }] }, { id: "no-checks", checks: [] }],
    [
      [{ question: "P", expected_behavior: "B", ground_truth: "G", expected_skill: "a" }],
      { note: "G", checks: [judge("B"), used] },
    ],
    [[{ question: "P", expected_behavior: ["B"], expected_skill: null }], { applies: false, checks: [judge("B")] }],
    [
      [
        {
          task: "P",
          assertions: [
            { id: "1.1", text: "A" },
            { name: "n", description: "D", expected: false },
          ],
        },
      ],
      { checks: [judge("A"), no("judge", { criterion: "D" })] },
    ],
    [
      [
        {
          prompt: "P",
          assertions: [
            { type: "output_contains", pattern: "2.1" },
            { type: "output_not_contains", pattern: "a|b" },
            { type: "content_regex", value: "(?i)x" },
            { type: "file_exists", path: "f" },
            { type: "command_succeeds", command: "make" },
          ],
        },
      ],
      {
        checks: [
          yes("contains", { text: "2.1" }),
          no("regex", { source: "a|b" }),
          yes("regex", { source: "x", flags: "i" }),
          yes("file-exists", { path: "f" }),
          yes("run", { command: "make" }),
        ],
      },
    ],
  ])("are read in place, shape %#", async (content, expected) => {
    const suite = await suiteOf({ [EVALS]: content });
    expect(suite).toMatchObject({ cases: [{ input: "P", set: "regression", file: EVALS, ...expected }], findings: [] });
  });

  it("include trigger lists", async () => {
    const queries = [
      { id: 1, query: "Yes", should_trigger: true },
      { query: "No", should_trigger: false },
    ];
    const { cases } = await suiteOf({
      [EVALS]: [{ id: 1, prompt: "P" }],
      "skills/a/evals/trigger-eval.json": { queries },
    });
    expect(cases).toMatchObject([
      { id: "eval-1" },
      { id: "trigger-1", checks: [used] },
      { applies: false, checks: [] },
    ]);
  });

  it("take fixtures from the skill, evals/ or the repository, and say what is left out", async () => {
    const { cases, findings } = await suiteOf({
      [EVALS]: [
        {
          prompt: "P",
          files: ["evals/x", "y", "z", "gone", "heldout/a/f/h"],
          assertions: [{ type: "odd", value: "v", description: "D" }],
          setup: "s",
        },
        { id: 2 },
      ],
      ...Object.fromEntries(
        ["skills/a/evals/x", "skills/a/evals/y", "z", "heldout/a/f/h"].map((path) => [path, "text"]),
      ),
    });
    expect([Object.keys(cases[0].files), cases[0].checks]).toEqual([["evals/x", "y", "z"], [judge("D")]]);
    expect(findings.map(({ code }) => code.replace("-skipped", ""))).toEqual([
      "fixture",
      "fixture",
      "check",
      "field",
      "case",
    ]);
  });

  it("give way to the native cases that were imported from them", async () => {
    const root = repository({
      [EVALS]: {
        evals: [
          { id: 1, prompt: "One" },
          { id: 2, prompt: "Two" },
        ],
      },
    });
    const { cases } = await importCases(root, EVALS);
    write(root, { "heldout/a/imported.yaml": casesToYaml(cases.slice(0, 1)).text });
    expect((await suiteIn(root)).cases).toMatchObject([
      { id: "eval-2" },
      { id: "eval-1", set: "heldout", hash: cases[0].hash },
    ]);
  });

  it("turn globs into commands that pass and fail as they should", async () => {
    const assertions = [
      { type: "file_matches_glob", glob: "src/**/*.{js,ts}", content_pattern: "it's|other" },
      { type: "dir_exists", path: "src/a b" },
      { type: "max_file_count", path: "src", max: 1 },
      { type: "file_matches_glob", glob: "src/**", content_pattern: "(?i)IT'\\w" },
    ];
    const [{ checks }] = (await suiteOf({ [EVALS]: [{ prompt: "P", assertions }] })).cases;
    const passes = (files) =>
      checks.map(({ command }) => spawnSync("sh", ["-c", command], { cwd: folder(files) }).status === 0);
    expect(passes({ "src/a b/x.ts": "it's" })).toEqual([true, true, true, true]);
    expect(passes({ "src/x.js": "no", "src/x.md": "other" })).toEqual([false, false, false, false]);
  });
});

describe("importing", () => {
  it("converts promptfoo, with its linked tests and defaults", async () => {
    const imported = await convert({
      "e/promptfooconfig.yaml":
        "prompts: ['Say {{ word }}']\ndefaultTest: { assert: [{ type: is-json }] }\ntests: [file://t/*.yaml, file://gone.yaml]",
      "e/t/one.yaml": `- description: First test
  vars: { word: $& }
  assert:
    - { type: not-icontains, value: '{{word}}' }
    - { type: contains-any, value: [a.b, c] }
    - { type: llm-rubric, value: Kind }
    - { type: similar, value: Near }
- vars: { word: [a, b] }`,
    });
    const checks = [
      yes("json-schema", { schema: true }),
      no("contains", { text: "$&", ignoreCase: true }),
      yes("regex", { source: "a\\.b|c" }),
      judge("Kind"),
    ];
    expect(imported).toMatchObject({ dialect: "promptfoo", cases: [{ id: "first-test", input: "Say $&", checks }] });
    expect(lost(imported)).toEqual(["file 3", "case 8", "check 7"]);
  });

  it("turns promptfoo's routing tests into checks on loading, for one skill", async () => {
    const test = (skill, value) => ({
      metadata: { skill, type: "trigger" },
      vars: { prompt: skill + value },
      assert: [{ type: "equals", value }],
    });
    const imported = await convert({ "t.json": [test("a", "a"), test("a", "b"), test("b", "b")] }, "a");
    expect(imported.drafts.map(({ skill }) => skill)).toEqual(["a", "a", "b"]);
    expect(imported.cases.slice(0, 2)).toMatchObject([{ checks: [used] }, { applies: false, checks: [] }]);
  });

  it("converts waza's tasks and trigger tests", async () => {
    const imported = await convert({
      "e/eval.yaml":
        "skill: a\ngraders: [{ type: text, config: { regex_not_match: [(?i)oops] } }]\ntasks: [tasks/*.yaml]",
      "e/tasks/t.yaml": `id: t
inputs: { prompt: P, files: [{ path: f.py }] }
expected: { output_contains: [x], behavior: { max_tool_calls: 2, max_tokens: 9 } }
graders:
  - { type: code, config: { assertions: ["len(output.split()) < 9", "len(errors) == 0"] } }
  - { type: file, config: { must_not_exist: [tmp] } }`,
      "e/fixtures/f.py": "pass",
    });
    const checks = [
      yes("contains", { text: "x" }),
      yes("max-tool-calls", { limit: 2 }),
      no("regex", { source: "oops", flags: "i" }),
      yes("max-words", { limit: 8 }),
      no("file-exists", { path: "tmp" }),
    ];
    expect(imported).toMatchObject({
      dialect: "waza",
      skill: "a",
      cases: [{ files: { "f.py": { content: "pass" } }, checks }],
    });
    expect(lost(imported)).toEqual(["check 3", "check 5"]);
    const triggers = await convert({
      "t.yaml": "should_trigger_prompts: [{ prompt: A }]\nshould_not_trigger_prompts: [B]",
    });
    expect(triggers).toMatchObject({
      dialect: "triggers",
      cases: [{ checks: [used] }, { input: "B", applies: false }],
    });
  });

  it("converts Vally", async () => {
    const imported = await convert({
      "eval.yaml": `tags: { skill: a }
stimuli:
  - prompt: P
    graders:
      - { type: skill-invocation, config: { required: [a], disallowed: [b] } }
      - { type: output-not-matches, config: { pattern: Oops } }
      - { type: tool-calls, config: { required: [{ name: ^bash$ }] } }
      - { type: prompt }
    rubric: [Kind]`,
    });
    const checks = [used, no("skill-used", { name: "b" }), no("regex", { source: "Oops", flags: "" }), judge("Kind")];
    expect([imported, lost(imported)]).toMatchObject([{ dialect: "vally", cases: [{ checks }] }, ["check 7"]]);
  });

  it("converts dotnet, and keeps the eval file out of the copied folder", async () => {
    const imported = await convert({
      "t/eval.yaml": `scenarios:
  - prompt: P
    setup: { copy_test_files: true, files: [{ path: b.cs, content: b }], commands: [make] }
    assertions: [{ type: output_matches, pattern: x+ }, { type: exit_success }]
    expect_activation: false`,
      "t/a.cs": "a",
    });
    const checks = [yes("regex", { source: "x+", flags: "i" }), yes("finished")];
    expect([imported, lost(imported)]).toMatchObject([
      { dialect: "dotnet", cases: [{ applies: false, checks }] },
      ["field 3", "doubt 5"],
    ]);
    expect(Object.keys(imported.cases[0].files)).toEqual(["a.cs", "b.cs"]);
  });

  it("converts skillgrade, whose graders print a score", async () => {
    const imported = await convert({
      "eval.yaml": `tasks:
  - instruction: do.md
    workspace: [{ src: do.md, dest: app.js }]
    graders: [{ type: deterministic, run: sh check.sh }, { type: llm_rubric, rubric: Kind }]`,
      "do.md": "Fix it.",
    });
    const checks = [yes("run", { command: "sh check.sh", minScore: 0.8 }), judge("Kind")];
    const cases = [{ input: "Fix it.", files: { "app.js": {} }, checks }];
    expect([imported, lost(imported)]).toMatchObject([{ dialect: "skillgrade", cases }, []]);
  });

  it("converts Claude Code's plugin evals, from a folder outside the repository too", async () => {
    const outside = folder({
      "evals/one/prompt.md": "---\ntags: [smoke]\n---\nDo it.\n",
      "evals/one/graders/a.md": "---\ntype: llm\n---\nKind\n",
      "evals/one/graders/b.md": `---\ntype: tool_used\ntool: Skill\ninput_match: '"skill"\\s*:\\s*"(?:[\\w-]+:)?a"'\n---\n`,
      "evals/one/graders/c.md": "---\ntype: regex\ntarget: trace\npattern: x\n---\n",
      "evals/two/case.yaml": `execution: { prompt: P }
graders:
  - { type: regex, pattern: x, flags: i, match: not_contains, target: { source: file, path: f } }
  - { type: tool_used, tool: Write, min: 0, max: 0 }`,
    });
    const imported = await importCases(folder(), join(outside, "evals"), "a");
    expect(imported).toMatchObject({
      dialect: "claude-plugin",
      cases: [
        { id: "one", input: "Do it.", tags: ["smoke"], checks: [judge("Kind"), used] },
        {
          id: "two",
          checks: [
            no("file-contains", { regex: { source: "x", flags: "i" } }),
            no("tool-called", { calls: [{ name: "Write" }] }),
          ],
        },
      ],
      skipped: [{ what: "check", case: "one" }],
    });
  });

  it.each([
    [{ assertions: [{ text: "Prints the key", expected: false }] }, [no("judge", { criterion: "Prints the key" })], []],
    [{ assertions: [{ text: "Does not print it", expected: false }] }, [judge("Does not print it")], ["doubt"]],
    [{ assertions: [{ text: "Kind", optional: true }] }, [judge("Kind")], ["doubt"]],
    [{ assertions: [{ type: "not_contains", value: "x", negate: true }] }, [yes("contains", { text: "x" })], ["doubt"]],
    [{ assertions: [{ type: "contains", value: "x", min_count: 2 }] }, [yes("contains", { text: "x" })], ["doubt"]],
    [
      { assertions: [{ type: "contains", value: "x", case_sensitive: "yes" }] },
      [expect.not.objectContaining({ ignoreCase: true })],
      [],
    ],
    [{ must_not_contain: ["x"], must_not: "Lies" }, [no("contains", { text: "x" }), no("judge")], []],
    [{ assertions: [{ type: " Contains.", value: "x" }] }, [yes("contains", { text: "x" })], []],
    [{ expected: 7 }, [yes("contains", { text: "7" })], []],
    [{ expected: ["Is kind", "Is short"] }, [judge("Is kind"), judge("Is short")], []],
    [{ input: "P", expected: ["blue", { "not-contains": "red" }] }, [yes("contains"), no("contains")], []],
    [{ input: "P", expected: "It declines, and says why" }, [judge("It declines, and says why")], []],
    [{ expected: { total: 3 } }, [], ["check"]],
    [{ should_trigger: "maybe", timeout: 9 }, [], ["field", "field"]],
  ])("honours %j, or says how it was read", async (fields, checks, said) => {
    const { cases, skipped } = await convert({ "e.json": { evals: [{ prompt: "P", ...fields }] } });
    expect([cases, skipped.map(({ what }) => what)]).toMatchObject([[{ checks }], said]);
  });

  it("names what a file sets for all its cases, and a case that is switched off", async () => {
    const imported = await convert({
      "e.yaml": "setup: make\nscoring: { threshold: 0.8 }\nstimuli:\n  - { prompt: P, enabled: no }",
    });
    expect([imported.cases, lost(imported)]).toEqual([[], ["field 1", "doubt 2", "case 4"]]);
  });

  it.each([
    "evals: [{ prompt: One, follow_ups: [Two, Three] }]",
    "evals: [{ turns: [One, { user: Two }, { prompt: Three }] }]",
    "evals: [{ messages: [{ role: user, content: One }, { role: assistant, content: Hm }, Two, Three] }]",
    "stimuli: [{ turns: [One, Two, Three] }]",
    "inputs: { prompt: One, follow_up_prompts: [Two, Three] }",
    `prompts: ['[{"role": "user", "content": "One"}, {"role": "user", "content": "{{x}}"}, "Three"]']\ntests: [{ vars: { x: Two } }]`,
    `tests: [${["One", "Two", "Three"].map((q) => `{ vars: { q: ${q} }, metadata: { conversationId: c } }`)}]`,
  ])("converts the conversation in %s", async (text) => {
    expect((await convert({ "e.yaml": text })).cases.at(-1)).toMatchObject({
      input: "One",
      followUps: ["Two", "Three"],
    });
  });

  it("gives waza's expected sentence to the judge, unless it is about loading", async () => {
    const { cases } = await convert({
      "e.yaml": "tasks: [{ prompt: A, expected: Lists the steps }, { prompt: B, expected: Should NOT activate }]",
    });
    expect(cases).toMatchObject([{ checks: [judge("Lists the steps")] }, { applies: false, checks: [] }]);
  });

  it("refuses a file of no known shape", async () => {
    await expect(convert({ "x.json": { a: 1 } })).rejects.toThrow("No cases of a known shape");
  });

  it("accounts for every case of any shape, and never crashes", async () => {
    const word = fc.constantFrom(
      ..."prompt instruction inputs vars assert assertions graders config type value pattern path files rubric expected tags id setup text regex contains equals file_exists".split(
        " ",
      ),
    );
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        word,
        fc.constantFrom(null, 0, true, "", "("),
        fc.array(tie("value"), { maxLength: 2 }),
        fc.dictionary(word, tie("value"), { maxKeys: 3 }),
      ),
    }));
    const items = fc.array(
      fc.dictionary(word, value).map((item) => ({ prompt: "P", ...item })),
      { minLength: 1, maxLength: 3 },
    );
    await fc.assert(
      fc.asyncProperty(fc.constantFrom("evals", "tests", "tasks", "scenarios", "stimuli"), items, async (key, list) => {
        const result = await convert({ "e.json": { [key]: list } }).catch((error) => error);
        if (result instanceof Error) return void expect(result).toBeInstanceOf(RatchetError);
        expect(result.cases.length + result.skipped.filter(({ what }) => what === "case").length).toBe(list.length);
      }),
      { numRuns: 100 },
    );
  });
});

it("reads every skill and eval file of a folder of repositories", async () => {
  const evals = { skill_name: "a", evals: [{ id: 1, prompt: "Greet me.", expectations: ["It greets."] }] };
  const tests = [{ vars: { prompt: "Add 2 and 2." }, assert: [{ type: "contains", value: "4" }] }];
  const { skills, dialects, problems } = await measureCorpus(
    folder({
      "one/skills/a/SKILL.md": skillText("a", "Greet."),
      [`one/${EVALS}`]: JSON.stringify(evals),
      "two/.claude/skills/b/SKILL.md": skillText("b", "Add."),
      "two/.claude/skills/b/promptfooconfig.yaml": JSON.stringify({ prompts: ["{{prompt}}"], tests }),
    }),
  );
  expect([problems, skills]).toMatchObject([[], { repositories: 2, loaded: 2, "cases in place": 1 }]);
  expect(Object.values(dialects).map((counts) => [counts.cases, counts["cases listed"]])).toEqual([
    [1, undefined],
    [1, undefined],
  ]);
});

it.skipIf(!existsSync("../shared/corpus"))("reads every skill and eval file of the public sample", async () => {
  const { skills, dialects, problems } = await measureCorpus("../shared/corpus");
  expect(problems).toEqual([]);
  expect(skills.loaded).toBeGreaterThan(0);
  for (const counts of Object.values(dialects)) expect(counts["cases listed"]).toBeUndefined();
});
