// Damages good files at random, from the suite's seed. For a longer hunt: FUZZ_RUNS=5000 npx vitest run test/parse/fuzz
import fc from "fast-check";
import { expect, test } from "vitest";
import { exchangesIn } from "../../src/cases/exchanges.js";
import { loadConfig } from "../../src/core/config-file.js";
import { findSkills } from "../../src/skill/find.js";
import { instructionsOf } from "../../src/skill/instructions.js";
import { casesToYaml } from "../../src/suite/write.js";
import { RatchetError } from "../../src/util/errors.js";
import { importCases, repository, suiteIn } from "../suite/support.js";
import { write } from "../support/builders.js";

const RUNS = Number(process.env.FUZZ_RUNS ?? 50);

const PIECES = [
  ...String.raw`null [] {} [[]] [null] {a:} 0 -1 1e999 true "" . .. ../x / * ** ( \ \u0000 (?i) {{ {{x}} file:// file://.`.split(
    " ",
  ),
  ...[
    "__proto__",
    "constructor",
    "length",
    "why",
    "not-",
    "&a ",
    "*a",
    "- ",
    ": ",
    '"',
    ",",
    "#",
    "\n",
    "\t",
    "\ufeff",
    "é",
  ],
];

/** The text with a few of its words or marks replaced, dropped or copied from elsewhere in it. */
function damaged(text) {
  const words = text.match(/[\w./-]+|\s+|./gs);
  const piece = fc.oneof(fc.constantFrom("", ...PIECES), fc.constantFrom(...words));
  const named = words.flatMap((word, index) => (/\w/.test(word) ? [index] : []));
  const place = fc.oneof({ arbitrary: fc.constantFrom(...named), weight: 5 }, fc.nat(words.length - 1));
  return fc.array(fc.tuple(place, piece), { minLength: 1, maxLength: 3 }).map((edits) => {
    const replaced = new Map(edits);
    return words.map((word, index) => replaced.get(index) ?? word).join("");
  });
}

/** What import accepts must be written, and load back unchanged. */
async function imported(root, file) {
  const { cases } = await importCases(root, file);
  const { text, fixtures } = casesToYaml(cases);
  const files = Object.entries(fixtures).map(([path, { content }]) => [`suites/a/${path}`, content]);
  write(root, { "suites/a/c.yaml": text, ...Object.fromEntries(files) });
  const back = await suiteIn(root).catch((error) => expect.fail(error.message));
  expect(back.cases.map(({ hash }) => hash)).toEqual(cases.map(({ hash }) => hash));
}

async function skill(root) {
  for (const { body } of findSkills(root, undefined)) instructionsOf(body);
}

async function log(root, file) {
  for await (const { input } of exchangesIn(`${root}/${file}`, () => {})) expect(input).toBeTypeOf("string");
}

const FILES = [
  [
    "suites/a/c.yaml",
    suiteIn,
    `cases:
  - { id: a, input: Hi, followUps: [Go], files: { f: e/f.sh, g: { content: x } }, tags: [t], applies: no }
  - input: Two
    expected: [a, { regex: { pattern: b, flags: i } }, { json: { path: a.b, set: [1] } }, { json-schema: { type: object } },
      { run: { command: make, minScore: 0.5 } }, { file-contains: { path: f, text: x } }, { tool-called: { name: t, args: { a: 1 } } }]`,
  ],
  [
    "suites/a/c.csv",
    suiteIn,
    'id,input,expected,max-words,files,tags,run\na,"Hi, you",7,40,e/f.sh,t,"{""command"":""make""}"\n',
  ],
  [
    "suites/a/c.jsonl",
    suiteIn,
    '{"id": 1, "input": "Hi", "target": ["a", {"equals": 2}]}\n{"input": "Two", "files": ["e/f.sh"]}\n',
  ],
  [
    "suites/a/suite.yaml",
    suiteIn,
    `{ product: { name: p, version: 1, contract: e/f.sh }, judge: { gates: yes }, mcp: [{ name: m, command: [sh], env: { A: b } }],
  tools: [{ name: t, command: [sh, e/f.sh], parameters: { type: object } }] }`,
  ],
  [
    "ratchet.yaml",
    loadConfig,
    "agent: { provider: openai, model: m, headers: { a: b } }\nbudget: { usd: 1 }\nprices: { m: { input: 1, output: 2 } }",
  ],
  [
    "skills/a/SKILL.md",
    skill,
    "---\nname: a\ndescription: >\n  Does it.\nmetadata: { a: b }\n---\n# A\n\n- See [it](../../e/f.sh).\n\n```sh\nls\n```\n",
  ],
  [
    "e/evals.yaml",
    imported,
    `evals: [{ id: 1, prompt: P, turns: [{ role: user, content: Q }], files: [f.sh, { path: g, content: x }], tags: [t], expected_skill: a,
  must_not_contain: [x], assertions: [A, { type: file_contains, glob: "*.js", pattern: a }, { type: command, command: ls, stdout_matches: b }] },
  { input: R, expected: [7, { regex: a }], category: c }]`,
  ],
  [
    "e/promptfoo.yaml",
    imported,
    `{ prompts: ["Say {{x}}"], defaultTest: { vars: { y: 1 } }, tests: [{ description: D, vars: { x: a }, metadata: { conversationId: c },
  assert: [{ type: not-contains-all, value: [a, b] }, { type: javascript, value: output, threshold: 0.5 }, { type: is-json, value: { type: object } }] }] }`,
  ],
  [
    "e/waza.yaml",
    imported,
    `tasks: [{ id: t, inputs: { prompt: P, files: [{ path: f.sh }], context: { fixture: f.sh } }, expected: { output_contains_any: [a] },
  graders: [{ type: program, config: { command: sh, args: [f.sh] } }, { type: file, config: { content_patterns: [{ path: f, must_match: [a] }] } }] }]`,
  ],
  [
    "e/vally.yaml",
    imported,
    `stimuli: [{ name: s, prompt: P, tags: { a: b }, environment: { files: [{ src: f.sh, dest: d/f }] }, constraints: { expect_skills: [a] },
  graders: [{ type: output-matches, config: { pattern: a } }, { type: skill-invocation, config: { required: [b] } }], rubric: [R] }]`,
  ],
  [
    "e/dotnet.yaml",
    imported,
    "scenarios: [{ name: s, prompt: P, setup: { copy_test_files: true, files: [{ path: f/g, source: f.sh }] }, assertions: [{ type: file_exists, path: f }] }]",
  ],
  [
    "e/skillgrade.yaml",
    imported,
    "{ defaults: { threshold: 0.5 }, tasks: [{ instruction: f.sh, workspace: [{ src: f.sh, dest: d }], graders: [{ run: f.sh }] }] }",
  ],
  [
    "e/case.yaml",
    imported,
    "{ prompt: P, graders: [{ type: regex, pattern: a, flags: i, target: { path: f } }, { type: tool_used, tool: Skill, input_match: a }] }",
  ],
  [
    "e/log.jsonl",
    log,
    `{"type": "user", "message": {"content": [{"type": "text", "text": "Hi"}]}}
{"type": "assistant", "message": {"content": [{"type": "tool_use", "name": "Skill", "input": {"skill": "a"}}]}}
{"type": "event_msg", "payload": {"type": "exec_command_end", "exit_code": 1, "command": ["ls"]}}`,
  ],
];

test.each(FILES)(
  "a damaged %s is read, or refused with its name",
  async (file, read, good) => {
    const root = repository({ [file]: good, "e/f.sh": "true", "suites/a/none.yaml": "" });
    await read(root, file);
    await fc.assert(
      fc.asyncProperty(damaged(good), async (text) => {
        write(root, { [file]: text });
        try {
          await read(root, file);
        } catch (error) {
          if (!(error instanceof RatchetError)) throw error;
          expect(error.file).toBeTruthy();
        }
      }),
      { numRuns: RUNS },
    );
  },
  600_000,
);

test("a fixture called __proto__ is listed, and not lost on the way back", async () => {
  const root = repository({ "e.json": [{ prompt: "P", files: [{ path: "__proto__", content: "x" }] }] });
  expect((await importCases(root, "e.json")).skipped).toMatchObject([{ what: "fixture" }]);
  await imported(root, "e.json");
});
