import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { readSkill } from "../../src/skill/load.js";
import { loadSuite } from "../../src/suite/load.js";
import { sha256 } from "../../src/util/hash.js";
import { folder, skillText } from "../support/builders.js";
import { no, repository, suiteIn, suiteOf, yes } from "./support.js";

const CASES = "suites/a/cases.yaml";
const HELD = "heldout/a/cases.yaml";
const SETTINGS = "suites/a/suite.yaml";

describe("native cases", () => {
  it("tells no suite from an empty one", async () => {
    expect(await suiteOf({})).toBeNull();
    for (const text of ["", "cases:\n", "[]"]) expect((await suiteOf({ [CASES]: text })).cases).toEqual([]);
  });

  it("takes the name of the skill's folder for the skill, in a check on loading", async () => {
    const { cases } = await suiteOf({
      "skills/a/SKILL.md": skillText("other-name", "Do."),
      "skills/a/evals/evals.json": [{ question: "One", expected_skill: "a" }],
      [CASES]: "- { input: Two, expected: [{ not-skill-used: a }, { skill-used: b }] }",
    });
    expect(cases.map(({ checks }) => checks)).toEqual([
      [yes("skill-used", { name: null })],
      [no("skill-used", { name: null }), yes("skill-used", { name: "b" })],
    ]);
  });

  it("reads both sets in a fixed order, with fixtures", async () => {
    const { cases } = await suiteOf({
      [HELD]: "- { id: h, input: Three, files: [fixtures/x.txt] }",
      [CASES]: `cases:
  - id: 007
    input: One
    files: { src: fixtures/project, n.txt: { content: hi } }
    checkFiles: { t.js: fixtures/project/b.js }
    tags: adversarial
    note: Why.
  - { id: b, input: Two, applies: no }`,
      "suites/a/fixtures/project/b.js": "b",
      "suites/a/fixtures/project/.DS_Store": "",
      "heldout/a/fixtures/x.txt": "x",
    });
    expect(cases).toMatchObject([
      { id: "007", line: 2, tags: ["adversarial"], note: "Why.", checks: [], checkFiles: { "t.js": { content: "b" } } },
      { id: "b", line: 8, applies: false, set: "regression", file: CASES },
      { id: "h", set: "heldout", files: { "x.txt": { content: "x" } } },
    ]);
    expect(Object.keys(cases[0].files)).toEqual(["src/b.js", "n.txt"]);
  });

  it("finds a suite under the skill's folder name", async () => {
    const root = folder({
      "skills/dir/SKILL.md": skillText("a", "Do."),
      "suites/dir/c.yml": "- input: One",
      [HELD]: "- input: Two",
    });
    expect((await loadSuite(root, readSkill(root, "skills/dir"))).cases).toHaveLength(2);
  });

  it.each([
    ["total", [yes("contains", { text: "total" })]],
    [
      "[1.10, { not-contains: [x, 2] }]",
      [yes("contains", { text: "1.10" }), no("contains", { text: "x" }), no("contains", { text: "2" })],
    ],
    ["{ equals: { text: Hi, ignoreCase: True } }", [yes("equals", { text: "Hi", ignoreCase: true })]],
    [
      "{ regex: (?i)a+, not-regex: /b/s }",
      [yes("regex", { source: "a+", flags: "i" }), no("regex", { source: "b", flags: "s" })],
    ],
    ["{ regex: '\\A\\p{L}' }", [yes("regex", { source: "(?<![\\s\\S])\\p{L}", flags: "u" })]],
    ["{ regex: '^\\s*$' }", [yes("regex", { source: "^\\s*$", flags: "" })]],
    ["{ json-schema: schemas/s.json }", [yes("json-schema", { schema: { type: "array" } })]],
    [
      "[{ json: { path: a, value: 1.0 } }, { json: { path: b, equals: null } }]",
      [yes("json", { path: "a", equals: 1 }), yes("json", { path: "b", equals: null })],
    ],
    ["{ json: { path: a, set: [1, x] } }", [yes("json", { path: "a", set: [1, "x"] })]],
    [
      "{ file-contains: { path: ./a.md, regex: x } }",
      [yes("file-contains", { path: "a.md", regex: { source: "x", flags: "" } })],
    ],
    [
      "{ tool-called: [get, { name: put, refused: true }] }",
      [yes("tool-called", { calls: [{ name: "get" }, { name: "put", refused: true }] })],
    ],
    ["{ skill-used: false, not-skill-used: b }", [no("skill-used", { name: null }), no("skill-used", { name: "b" })]],
    ["{ read-only: true, max-tool-calls: 0 }", [yes("read-only"), yes("max-tool-calls", { limit: 0 })]],
    ["{ module: g.mjs }", [yes("module", { path: "suites/a/g.mjs", hash: sha256("own") })]],
    [
      "{ module: { path: lib/g.mjs, options: 2 } }",
      [yes("module", { path: "lib/g.mjs", hash: sha256("shared"), options: 2 })],
    ],
  ])("reads expected: %s", async (expected, checks) => {
    const { cases } = await suiteOf({
      [CASES]: `- input: Hi\n  expected: ${expected}`,
      "suites/a/schemas/s.json": { type: "array" },
      "suites/a/g.mjs": "own",
      "g.mjs": "shadowed",
      "lib/g.mjs": "shared",
    });
    expect(cases[0].checks).toStrictEqual(checks);
  });

  it.each([
    ["expeted: x", "Unknown key `expeted`. Did you mean `expected`?"],
    ["expected: [{ not-contians: x }]", "Unknown key `not-contians`. Did you mean `not-contains`?"],
    ["expected: { contains: { text: x, ignorecase: true } }", "Unknown key `ignorecase`. Did you mean `ignoreCase`?"],
    ['expected: [{ contains: "" }]', "cannot fail"],
    ['expected: ""', "cannot fail"],
    ["expected: [{ contains: }]", "is empty"],
    ["expected: [{}]", "names no check"],
    ["expected: { regex: (a }", "regex is not valid"],
    ["expected: { regex: a|b| }", "matches every text"],
    ['expected: { regex: "\\bword" }', "backspace"],
    ["expected: { json-schema: { type: objcet } }", "JSON Schema is not valid"],
    ["expected: { max-words: many }", "must be a number"],
    ["expected: { not-file-exists: '*.tmp' }", "not expanded"],
    ["expected: { file-contains: { path: a } }", "either `text` or `regex`"],
    ["expected: { module: gone.mjs }", "There is no file gone.mjs."],
    ["files: { ../x: { content: x } }", "leaves the workspace"],
    ["files: { x: { content: x }, x/y: { content: y } }", "both a file and a folder"],
    ["files: { x: ../../heldout/a/fixtures/x }", "is held out"],
    ["checkFiles: { x: ../.. }", "is held out"],
    ["files: { x: ../../.. }", "leads out of the repository"],
    ["applies: maybe", "must be true or false"],
  ])("refuses %s, at its line", async (line, message) => {
    const loading = suiteOf({ [CASES]: `- id: x\n  input: Hi\n  ${line}`, "heldout/a/fixtures/x": "x" });
    await expect(loading).rejects.toMatchObject({
      kind: "input",
      file: CASES,
      line: 3,
      message: expect.stringContaining(message),
    });
  });

  it("does not read through a link what it could not name", async () => {
    for (const path of ["suites/a/linked.yaml", "suites/a/fixtures/linked"]) {
      const root = repository({ [CASES]: "", [HELD]: "- input: Hidden", "suites/a/fixtures/x": "" });
      symlinkSync(join(root, HELD), join(root, path));
      await expect(suiteIn(root)).rejects.toThrow("is held out");
    }
  });

  it("does not pass over a held-out folder that cannot be read", async () => {
    const root = repository({ [CASES]: "" });
    symlinkSync("gone", join(root, "heldout"));
    await expect(suiteIn(root)).rejects.toThrow("There is no file heldout/a.");
    await expect(suiteOf({ [CASES]: "", "heldout/a": "- input: Hi" })).rejects.toThrow(
      "heldout/a: This cannot be listed",
    );
  });

  it("does not hang on a regex that never ends", async () => {
    const { cases } = await suiteOf({ [CASES]: "- { input: Hi, expected: { regex: '(a*|b*){60}c' } }" });
    expect(cases[0].checks).toHaveLength(1);
  });

  it("warns of text that will not be read as it was meant", async () => {
    const { findings } = await suiteOf({
      [CASES]: "- input: Fix issue #12\n  expected: [read-only, { not-regex: /x/ }] # fine",
      "suites/a/more.xlsx": "",
    });
    expect(findings.map(({ code }) => code).sort()).toEqual([
      "bare-check-name",
      "not-a-case-file",
      "regex-slashes",
      "value-cut",
    ]);
  });

  it("keeps ids and the hash when cases are reordered, and refuses an id twice", async () => {
    const rows = ["- input: One", "- { input: Two, expected: a }", "- { input: Two, expected: b }"];
    const [first, second] = await Promise.all(
      [rows, rows.toReversed()].map((list) => suiteOf({ [CASES]: list.join("\n") })),
    );
    expect(second.cases.map(({ id }) => id)).toEqual(first.cases.map(({ id }) => id).reverse());
    expect(second.hash).toBe(first.hash);
    const twice = suiteOf({ [CASES]: "- { id: x, input: One }", [HELD]: "- { id: x, input: Two }" });
    await expect(twice).rejects.toThrow(`${HELD}:1: The id "x" is also used at ${CASES}:1.`);
  });
});

describe("a case in both sets", () => {
  const long = (word) =>
    `Our nightly job copies every invoice from the billing database into cold storage and then ${word} the rows, but since last week some invoices are missing from both places. Find out why that happens.`;
  const both = (visible, hidden) =>
    suiteOf({
      "suites/a/c.json": [visible].flat().map((input) => ({ input })),
      "heldout/a/c.json": [{ input: hidden }],
    });

  it.each([
    ["Review save.ts.", "Review save.ts."],
    ["Review save.ts, please!", "  review SAVE.ts please"],
    [long("deletes"), long("removes")],
  ])("is refused: %s", async (visible, hidden) => {
    await expect(both(visible, hidden)).rejects.toThrow(/^heldout\/a\/c.json:2: .*same input/);
  });

  it.each([
    ["Add 12 and 3.", "Add 12 and 4."],
    ["What is 2+2?", "What is 2*2?"],
    ["Round 1.5", "Round 15"],
    ["Negate -5", "Negate 5"],
    ["Sort 1 23", "Sort 12 3"],
    ["Name a red fruit.", "Name a green fruit."],
    [[`${long("x")} Job: a`, `${long("x")} Job: b`], `${long("x")} Job: c`],
  ])("is not seen in different cases: %s", async (visible, hidden) => {
    expect((await both(visible, hidden)).cases.at(-1).input).toBe(hidden);
  });

  it("is not seen where the files differ", async () => {
    const item = (content) => [{ input: long("x"), files: { a: { content } } }];
    expect((await suiteOf({ "suites/a/c.json": item("1"), "heldout/a/c.json": item("2") })).cases).toHaveLength(2);
  });
});

describe("settings and the hash", () => {
  const files = {
    [CASES]: "- { id: x, input: One, files: { f: fixtures/f } }",
    [HELD]: "- { id: y, input: Two }",
    [SETTINGS]: `product: { name: Shop, version: 2.10, contract: docs/api.md }
tools:
  - { name: get, command: [node, tool.mjs, --data=fixtures/f, test], readOnly: true }
mcp:
  - { name: shop, command: [./serve.sh, lib/server.mjs] }
builtinTools: [files]
judge: { gates: true }`,
    "suites/a/fixtures/f": "f",
    "suites/a/tool.mjs": "",
    "suites/a/docs/api.md": "contract",
    "heldout/a/lib/helper.mjs": "",
    "lib/server.mjs": "",
    "serve.sh": "",
    "test/x": "",
  };

  it("gives paths from the repository's root", async () => {
    expect((await suiteOf(files)).settings).toMatchObject({
      product: { name: "Shop", version: "2.10", contract: "suites/a/docs/api.md", hash: sha256("contract") },
      tools: [
        { name: "get", command: ["node", "suites/a/tool.mjs", "--data=suites/a/fixtures/f", "test"], readOnly: true },
      ],
      mcp: [{ name: "shop", command: ["./serve.sh", "lib/server.mjs"] }],
      builtinTools: ["files"],
      network: false,
      judgeGates: true,
    });
  });

  it("changes with everything that a trial depends on, and with nothing else", async () => {
    const { hash } = await suiteOf(files);
    const changes = async (change) => (await suiteOf({ ...files, ...change })).hash !== hash;
    for (const path of [
      "suites/a/fixtures/f",
      "suites/a/tool.mjs",
      "heldout/a/lib/helper.mjs",
      "lib/server.mjs",
      "serve.sh",
    ]) {
      expect(await changes({ [path]: "new" }), path).toBe(true);
    }
    expect(await changes({ [HELD]: "- { id: y, input: Three }" })).toBe(true);
    expect(await changes({ [HELD]: "", "suites/a/moved.yaml": files[HELD] })).toBe(true);
    expect(await changes({ [SETTINGS]: `${files[SETTINGS]}\nnetwork: true` })).toBe(true);
    const harmless = {
      "suites/a/docs/api.md": "new",
      "suites/a/.DS_Store": "",
      [CASES]: `# Hi\r\n${files[CASES]}\r\n`,
    };
    expect(await changes(harmless)).toBe(false);
  });

  it.each([
    [{ [SETTINGS]: "\nnetwrok: true" }, `${SETTINGS}:2: Unknown key \`netwrok\`. Did you mean \`network\`?`],
    [{ [SETTINGS]: "tools: [{ name: a, command: [node, gone.mjs] }]" }, "There is no file gone.mjs."],
    [{ [SETTINGS]: "tools: [{ name: a, command: [cat, heldout/a/cases.yaml] }]" }, "is held out"],
    [{ [SETTINGS]: "tools: [{ name: a, command: [x] }, { name: a, command: [y] }]" }, "is taken"],
    [{ "heldout/a/suite.yaml": "" }, "one settings file"],
    [{ "suites/a/schema.json": { type: "object" } }, "move it into a subfolder"],
    [{ "suites/a/evals.json": { evals: [] } }, "ratchet import"],
  ])("refuses %j", async (change, message) => {
    await expect(suiteOf({ ...files, ...change })).rejects.toThrow(message);
  });
});
