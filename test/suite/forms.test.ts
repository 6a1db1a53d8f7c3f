import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { schemaFiles } from "../../scripts/schemas.js";
import { caseHash } from "../../src/suite/case.js";
import { casesToYaml } from "../../src/suite/write.js";
import { storeBytes, writeFiles } from "../../src/util/files.js";
import { SAVED_AS } from "../parse/saved-as.js";
import { makeCase } from "../support/builders.js";
import { no, repository, suiteIn, suiteOf, yes } from "./support.js";

const ROWS = [
  { id: "one", input: "Café’s price,\nin €?", expected: "1.50" },
  { id: "two", input: "Hi", applies: false },
];
const FORMS = {
  yaml: "- id: one\n  input: |-\n    Café’s price,\n    in €?\n  expected: 1.50\n- { id: two, input: Hi, applies: false }\n",
  json: JSON.stringify({ cases: ROWS }, null, "\t"),
  jsonl: `${ROWS.map((row) => JSON.stringify(row).replace("expected", "target")).join("\n\n")}\n`,
  csv: 'id,input,expected,applies\none,"Café’s price,\nin €?",1.50,\ntwo,Hi,,FALSE\n',
};
const csv = (text) => suiteOf({ "suites/a/c.csv": text });

describe("case files as people save them", () => {
  it.each(Object.entries(FORMS))("gives one suite from %s in every encoding", async (form, text) => {
    const { hash } = await suiteOf({ "suites/a/c.json": ROWS });
    for (const [name, save] of Object.entries(SAVED_AS)) {
      expect((await suiteOf({ [`suites/a/c.${form}`]: save(text) })).hash, name).toBe(hash);
    }
  });

  it.each([
    'sep=;\nid;input;expected;applies\none;"Café’s price,\nin €?";1.50;\ntwo;Hi;;no',
    'Our "input" cases,,\n\n ID , Input ,TARGET,Applies,\n,,,\none, "Café’s price,\nin €?", 1.50 ,,\n\ntwo,Hi,,0\n',
    'id,input,expected,applies,Remarks,# owner\none,"Café’s price,\nin €?",1.50,,a 5" disk,me\ntwo,Hi,,n',
    'applies\tid\tinput\texpected\n\tone\t"Café’s price,\nin €?"\t1.50\nfalse\ttwo\tHi\n',
  ])("reads the spreadsheet %j", async (text) => {
    expect((await csv(text)).hash).toBe((await csv(FORMS.csv)).hash);
  });

  it("takes checks from columns and from JSON, and other JSON as text", async () => {
    const { cases } = await csv(
      'input,expected,Not Contains,max_words,tags\nA,"[{""regex"":""x""}]",y,5,p; q\nB,"[1,2]"',
    );
    expect(cases).toMatchObject([
      {
        tags: ["p", "q"],
        checks: [yes("regex", { source: "x" }), no("contains", { text: "y" }), yes("max-words", { limit: 5 })],
      },
      { checks: [yes("contains", { text: "[1,2]" })] },
    ]);
  });

  it.each([
    ["Title\ninput,expeted\nA,b", ":2: Unknown column `expeted`. Did you mean `expected`?"],
    ["question,answer\nA,b", ":1: No row has a column called `input`."],
    ['input,expected\n"A\nB",c\n\nOne, two,three', ":5: This row has a cell under no column."],
    ['input,expected\nA,b\n"C,d\nE,f', ":3: A quote in this row is not closed"],
    ['input,expected\n"A,b\n"C",d\nE,f', ":2: A quote in this row is not closed"],
    ['input,expected\nA 5" disk,b\n"A,b\n"C",d', ":3: A quote in this row is not closed"],
    ["id,input\nx,", ":2: `input` is missing."],
  ])("names the cause in %j", async (text, message) => {
    await expect(csv(text)).rejects.toThrow(message);
  });

  it.each([
    ["1,200", "0,8"],
    ["1.200", "80%"],
    ["1\u00a0200", "80 %"],
    ["1.2E+03", "8E-01"],
    ["１２００", ".8"],
    ["1200.00", "0.80"],
  ])("reads the limit %s and the score %s", async (limit, minScore) => {
    const expected = [{ "max-words": limit }, { run: { command: "make", minScore } }];
    const { cases } = await suiteOf({ "suites/a/c.json": [{ input: "A", expected }] });
    expect(cases[0].checks).toMatchObject([{ limit: 1200 }, { minScore: 0.8 }]);
  });

  it.each(["1.000", "1.5", "about 40"])("does not guess at the limit %s", async (limit) => {
    await expect(csv(`input,max-words\nA,${limit}\n`)).rejects.toThrow(/:2: `expected.max-words` must be a/);
  });

  it("warns of a cell that a spreadsheet has changed", async () => {
    const { findings } = await csv("input,expected,max-words\nA,1.23457E+11,\nB,#NAME?,\nC,7,4E+01\n");
    expect(findings.map(({ code, line }) => `${code} ${line}`)).toEqual(["cell-mangled 2", "cell-mangled 3"]);
  });

  it("names the line of a broken JSONL row", async () => {
    await expect(suiteOf({ "suites/a/c.jsonl": '{"input":"A"}\n\n{"input":' })).rejects.toThrow("c.jsonl:3: ");
    await expect(suiteOf({ "suites/a/c.jsonl": '{"input":"A"}\n\n{"inptu":"B"}' })).rejects.toThrow("c.jsonl:3: ");
  });

  it("reads any quoted cell back", async () => {
    const cell = fc.string({ unit: fc.constantFrom(...'a,;"\n\t é'), maxLength: 8 }).map((text) => `x${text}x`);
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(",", ";", "\t"), cell, cell, async (delimiter, input, text) => {
        const row = [input, text].map((value) => `"${value.replaceAll('"', '""')}"`).join(delimiter);
        const { cases } = await csv(`input${delimiter}expected\n${row}\n`);
        expect(cases).toMatchObject([{ input, checks: [{ text }] }]);
      }),
      { numRuns: 50 },
    );
  });
});

describe("writing cases", () => {
  const awkward = fc.constantFrom(
    ..." |\n|\t|\r|#|: |- |'|\"|\\|1.0|007|null|true|<<|é|\ufeff|\0|\x85|\u2028|a|---|<<<<<<< a|>>>>>>> b".split("|"),
  );
  const any = fc.oneof(
    fc.string({ unit: awkward, maxLength: 6 }),
    fc.string({ unit: awkward, size: "medium" }),
    fc.string(),
  );
  const text = any.filter((value) => value.trim() !== "");
  const data = fc.jsonValue({ maxDepth: 2 }).map((value) => JSON.parse(JSON.stringify(value)));
  const name = fc.constantFrom("a", "b.txt", "src/c.js", "1");
  const pattern = {
    source: fc.constantFrom("a+", "/a/i", "\\d\\.", "^x$"),
    flags: fc.constantFrom("", "i", "is", "u"),
  };
  const check = (kind, fields, options) =>
    fc.record(fields, options).chain((rest) => fc.boolean().map((negated) => ({ kind, ...rest, negated })));
  const checks = fc.oneof(
    check("contains", { text, ignoreCase: fc.constant(true) }, { requiredKeys: ["text"] }),
    check("equals", { text: any }),
    check("regex", pattern),
    check("json-schema", { schema: fc.constantFrom(true, false, { type: "array" }) }),
    check("json", { path: text, equals: data }, { requiredKeys: ["path"] }),
    check("json", { path: text, set: fc.array(data, { maxLength: 2 }) }),
    check("run", { command: text }),
    check("file-exists", { path: name }),
    check("file-contains", { path: name, text }),
    check("file-contains", { path: name, regex: fc.record(pattern) }),
    check("max-words", { limit: fc.nat() }),
    check("tool-called", {
      calls: fc.array(
        fc.record({ name, args: fc.record({ n: data }), refused: fc.boolean() }, { requiredKeys: ["name"] }),
        { minLength: 1, maxLength: 2 },
      ),
    }),
    check("skill-used", { name: fc.constantFrom(null, "b", "y", "1") }),
    check("judge", { criterion: text }),
    check("read-only", {}),
  );
  const bytes = fc.oneof(any, fc.uint8Array()).map((content) => Buffer.from(content));
  const files = fc.dictionary(
    name,
    fc.tuple(bytes, fc.boolean()).map((file) => storeBytes(...file)),
    { maxKeys: 2 },
  );
  const fields = fc.record({
    input: text,
    files,
    checkFiles: files,
    applies: fc.boolean(),
    checks: fc.array(checks, { maxLength: 4 }),
    tags: fc.array(text, { maxLength: 2 }),
    note: text,
  });

  it("gives back the same cases, in a file that fits the published schema", async () => {
    const fits = new Ajv({ strict: false }).compile(JSON.parse(schemaFiles()["cases.schema.json"]));
    await fc.assert(
      fc.asyncProperty(fields, async (written) => {
        const { text, fixtures } = casesToYaml([makeCase(written)]);
        const root = repository({ "suites/a/c.yaml": text });
        writeFiles(join(root, "suites/a"), fixtures);
        expect((await suiteIn(root)).cases).toMatchObject([{ ...written, id: "one", hash: caseHash(written) }]);
        expect(fits(parse(text))).toBe(true);
      }),
      { numRuns: 100 },
    );
    expect(fits([{ input: "Hi", expeted: "x" }])).toBe(false);
  });
});

it("publishes schemas that are current (npx tsx scripts/schemas.ts)", () => {
  for (const [name, text] of Object.entries(schemaFiles()))
    expect(readFileSync(`schemas/${name}`, "utf8"), name).toBe(text);
});
