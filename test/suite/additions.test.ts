import { describe, expect, it } from "vitest";
import { casesToYaml } from "../../src/suite/write.js";
import { suiteOf, yes } from "./support.js";

const CASES = "suites/a/cases.yaml";
const caseOf = async (text, file = CASES) => (await suiteOf({ [file]: text })).cases[0];
const serversOf = async (text) =>
  (await suiteOf({ [CASES]: "[]", "suites/a/suite.yaml": `mcp: [${text}]` })).settings.mcp;

describe("turns, scores, references and marks", () => {
  const FULL = `- id: x
  input: Plan a trip.
  followUps: [Make it shorter., 3]
  reference: Two days in Ghent.
  expected:
    - run: { command: node grade.mjs, minScore: 0.8 }
    - { contains: Ghent, by: model }`;

  it("reads them, and writes them back", async () => {
    const item = await caseOf(FULL);
    expect(item).toMatchObject({ followUps: ["Make it shorter.", "3"], reference: "Two days in Ghent." });
    expect(item.checks).toEqual([
      yes("run", { command: "node grade.mjs", minScore: 0.8 }),
      yes("contains", { text: "Ghent", by: "model" }),
    ]);
    expect({ ...(await caseOf(casesToYaml([item]).text)), line: 1 }).toEqual(item);
  });

  it("hashes turns and scores, and neither the mark nor the reference", async () => {
    const hashWith = async (from, to) => (await caseOf(FULL.replace(from, to))).hash;
    const { hash } = await caseOf(FULL);
    expect(await hashWith("shorter", "longer")).not.toBe(hash);
    expect(await hashWith("0.8", "0.9")).not.toBe(hash);
    expect(await hashWith(", by: model", "")).toBe(hash);
    expect(await hashWith("Two days", "A day")).toBe(hash);
    const plain = await caseOf("- { input: Hi, expected: { run: make } }");
    expect(await caseOf("- { input: Hi, followUps: [], expected: { run: { command: make } } }")).toEqual(plain);
  });

  it("reads them from a sheet, with a column for each turn", async () => {
    const sheet = 'input,follow-ups,follow-ups,run\nHi,"Then, this",Last,"{""command"":""make"",""minScore"":1}"\n';
    expect(await caseOf(sheet, "suites/a/cases.csv")).toMatchObject({
      followUps: ["Then, this", "Last"],
      checks: [yes("run", { command: "make", minScore: 1 })],
    });
  });

  it("refuses a score outside 0 to 1, and a mark with no check", async () => {
    await expect(caseOf(FULL.replace("0.8", "80"))).rejects.toThrow(/minScore/);
    await expect(caseOf("- { input: Hi, expected: { by: model } }")).rejects.toThrow(/names no check/);
  });
});

describe("a suite's MCP servers", () => {
  it("takes a command with variables, or an address with headers", async () => {
    const written =
      '{ name: a, command: [crm], env: { PORT: 80 } }, { name: b, url: "http://127.0.0.1:1/mcp", headers: { k: $KEY } }';
    expect(await serversOf(written)).toEqual([
      { name: "a", command: ["crm"], env: { PORT: "80" } },
      { name: "b", command: [], url: "http://127.0.0.1:1/mcp", headers: { k: "$KEY" } },
    ]);
  });

  it.each(["{ name: a }", '{ name: a, command: [crm], url: "http://127.0.0.1:1" }'])("refuses %s", async (text) => {
    await expect(serversOf(text)).rejects.toThrow(/either `command` or `url`/);
  });
});
