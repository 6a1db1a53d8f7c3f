import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { casesOf, cutIntoCases, withCases, without } from "../../src/cases/case-text.js";
import { readSkill } from "../../src/skill/load.js";
import { loadSuite } from "../../src/suite/load.js";
import { repository } from "../support/repo.js";
import { RIGHT, SKILL, saying } from "../support/studies.js";
import { caseOf, world } from "../support/world.js";

const split = (repo, more) => repo.api.heldoutSplit({ skill: "colours", ...more });
const start = (files) => repository({ ...saying(RIGHT), ...files });
const has = (repo, path) => existsSync(join(repo.root, path));
const numbered = (from, to) => Array.from({ length: to - from }, (_, n) => caseOf(`c${from + n}`, "sky", "blue"));
async function heldout(repo) {
  const { cases } = await loadSuite(repo.root, readSkill(repo.root, "skills/colours"));
  return cases
    .filter(({ set }) => set === "heldout")
    .map(({ id }) => id)
    .sort();
}
// At the default share, the hashes of these ids fall outside it and inside it.
const [STAYS, STAYS_TOO, GOES, GOES_TOO] = ["a", "c", "b", "g"];

describe("split", () => {
  test("moves no case between sets when cases are reordered or added, or when it runs again", async () => {
    const file = "suites/colours/cases.json";
    const repo = start({ [file]: JSON.stringify(numbered(0, 30), null, 2) });
    const { code, json } = await repo.run("heldout", "split", "colours");
    expect([code, json.moved.toSorted()]).toEqual([0, await heldout(repo)]);
    expect(json.moved.length).toBeGreaterThan(3);
    expect((await split(repo)).moved).toEqual([]);

    repo.write({ [file]: JSON.stringify([...numbered(30, 50), ...JSON.parse(repo.read(file)).reverse()]) });
    expect((await split(repo)).moved.every((id) => Number(id.slice(1)) >= 30)).toBe(true);
    const other = start({ [file]: JSON.stringify(numbered(0, 50).reverse()) });
    await split(other);
    expect(await heldout(other)).toEqual(await heldout(repo));
  });

  test("keeps comments and bytes, and takes fixtures along", async () => {
    const head = "# The suite\r\ncases:\r\n";
    const stays = `  - id: ${STAYS}   # kept\r\n    input: 'One'\r\n    files: [fixtures/shared.txt]\r\n`;
    const goes = `  # why\r\n  - id: ${GOES}\r\n    input: |\r\n      Two\r\n      # text\r\n    files: [fixtures/shared.txt, fixtures/own] # both\r\n`;
    const repo = start({
      "suites/colours/cases.yaml": `${head}${goes}\r\n# A section\r\n\r\n${stays}`,
      "suites/colours/fixtures/shared.txt": "shared",
      "suites/colours/fixtures/own/a.txt": "own",
    });
    await split(repo);
    expect(repo.read("suites/colours/cases.yaml")).toBe(`${head}\r\n# A section\r\n\r\n${stays}`);
    expect(repo.read("heldout/colours/cases.yaml")).toBe(`cases:\r\n${goes}`);
    expect(repo.read("heldout/colours/fixtures/own/a.txt")).toBe("own");
    expect([has(repo, "suites/colours/fixtures/own"), has(repo, "suites/colours/fixtures/shared.txt")]).toEqual([
      false,
      true,
    ]);
  });

  test("moves rows of CSV and JSONL in their own encoding", async () => {
    const rows = ["id;input;expected\r\n", `${GOES};"Caf\xe9\r\nau lait";x\r\n`, `${STAYS};Tea;x\r\n`];
    const lines = [STAYS_TOO, GOES_TOO].map((id) => JSON.stringify(caseOf(id, "sky", "blue")));
    const repo = start({
      "suites/colours/a.csv": Buffer.from(rows.join(""), "latin1"),
      "suites/colours/b.jsonl": lines.join("\n"),
    });
    await split(repo);
    const bytes = (path) => readFileSync(join(repo.root, path), "latin1");
    expect(bytes("suites/colours/a.csv")).toBe(rows[0] + rows[2]);
    expect(bytes("heldout/colours/a.csv")).toBe(rows[0] + rows[1]);
    expect(bytes("heldout/colours/b.jsonl")).toBe(`${lines[1]}\n`);
  });

  test("writes out aliases, keeps one grader, and renames a fixture that would replace another", async () => {
    const repo = start({
      "suites/colours/cases.yaml": `- {id: ${STAYS}, input: One, expected: &same [{module: code/a.mjs}]}\n- id: ${GOES} # note\n  input: Two\n  files: {a: fixtures/a}\n  expected: *same\n`,
      "suites/colours/code/a.mjs": "export default () => true;",
      "suites/colours/fixtures/a": "visible",
      "heldout/colours/fixtures/a": "hidden",
    });
    expect((await split(repo)).moved).toEqual([GOES]);
    expect(repo.read("heldout/colours/cases.yaml")).toMatch(/^# note\n[\s\S]*module: suites\/colours\/code\/a.mjs/);
    expect(repo.read("heldout/colours/fixtures/a")).toBe("hidden");
  });

  test("leaves a case whose twin stays visible", async () => {
    const twins = [STAYS, GOES].map((id) => ({ id, input: "The same.", expected: id }));
    const moved = await split(start({ "suites/colours/cases.json": JSON.stringify(twins) }));
    expect(moved).toMatchObject({ moved: [], notes: [expect.stringContaining(GOES), expect.anything()] });
  });

  test.each([
    [
      /anchor/,
      {
        "suites/colours/c.yaml": `- {id: ${GOES}, input: One, files: [f/a], expected: &x a}\n- {id: ${STAYS}, input: Two, expected: *x}\n`,
        "suites/colours/f/a": "a",
      },
    ],
    [
      /ratchet import/,
      {
        "skills/colours/evals/evals.json": JSON.stringify({
          evals: numbered(0, 20).map(({ id, input }) => ({ id, prompt: input })),
        }),
      },
    ],
    [/every regression case/, { "suites/colours/c.yaml": `- {id: ${GOES}, input: One}` }],
  ])("refuses, and changes nothing: %s", async (message, files) => {
    const repo = start(files);
    await expect(split(repo)).rejects.toThrow(message);
    expect([repo.git("status", "--porcelain"), has(repo, "heldout")]).toEqual(["", false]);
  });
});

test("rotate moves worn cases with their graders, and split does not take them back", async () => {
  const worn = { ...caseOf(GOES, "sky"), expected: [{ module: "code/a.mjs" }] };
  const files = {
    ...saying(RIGHT),
    "suites/colours/cases.json": JSON.stringify([caseOf(STAYS, "sky", "blue")]),
    "heldout/colours/cases.json": JSON.stringify([worn]),
    "heldout/colours/code/a.mjs": 'export { default } from "./b.mjs";',
    "heldout/colours/code/b.mjs": "export default ({ output }) => output === 'blue';",
  };
  const repo = await world({ files, config: { gate: { heldoutLimit: 2 } } });
  repo.write({ [SKILL]: `${repo.read(SKILL)}\nBe brief.\n` });
  await repo.api.check({ base: "HEAD", maxCalls: 4 });
  expect(await repo.api.heldoutRotate({ skill: "colours" })).toMatchObject({
    moved: [],
    notes: [expect.stringContaining("1 of 2")],
  });
  await repo.api.check({ base: "HEAD", maxCalls: 4 });
  repo.write({ "heldout/colours/new.json": JSON.stringify([caseOf("new", "snow", "white")]) });

  expect((await repo.api.heldoutRotate({ skill: "colours" })).moved).toEqual([GOES]);
  expect([await heldout(repo), has(repo, "heldout/colours/code")]).toEqual([["new"], false]);
  expect((await repo.api.eval({ arms: ["alone"], repeats: 1 })).skills[0].arms.alone.passed).toBe(3);
  expect((await split(repo)).moved).toEqual([]);
});

test("cutting cases out of a list loses none and changes none", () => {
  const input = fc.array(fc.constantFrom("a", "# b", "- c", "\n", ", ", "]", "é", ": "), { maxLength: 6 });
  const cases = fc.array(fc.record({ input: input.map((parts) => `x${parts.join("")}x`), goes: fc.boolean() }), {
    minLength: 1,
  });
  const forms = fc.constantFrom(
    ["a.yaml", (list) => stringify(list)],
    ["a.yaml", (list) => stringify({ cases: list, "x-end": 1 }, { indentSeq: false })],
    [
      "a.yaml",
      (list) =>
        stringify(
          { cases: list },
          { collectionStyle: "flow", defaultStringType: "QUOTE_DOUBLE", doubleQuotedAsJSON: true },
        ),
    ],
    ["a.json", (list) => JSON.stringify(list)],
    ["a.json", (list) => JSON.stringify({ cases: list }, null, "\t")],
  );
  fc.assert(
    fc.property(cases, forms, (list, [file, write]) => {
      const read = (text) => {
        const value = file.endsWith("json") ? JSON.parse(text) : parse(text);
        return (Array.isArray(value) ? value : value?.cases) ?? [];
      };
      const sheet = cutIntoCases(
        file,
        write(list),
        list.map(() => 1),
      );
      const going = list.flatMap(({ goes }, index) => (goes ? [index] : []));
      const gone = list.filter(({ goes }) => goes);
      expect(read(without(sheet, going))).toEqual(list.filter(({ goes }) => !goes));
      expect(read(withCases(sheet, null, casesOf(sheet, going)))).toEqual(gone);
      if (gone.length > 0) expect(read(withCases(sheet, sheet, casesOf(sheet, going)))).toEqual([...list, ...gone]);
    }),
    { seed: 1 },
  );
});
