import fc from "fast-check";
import iconv from "iconv-lite";
import { describe, expect, it } from "vitest";
import { Config } from "../../src/core/config.js";
import { loadConfig } from "../../src/core/config-file.js";
import { decode } from "../../src/parse/decode.js";
import { parseYaml } from "../../src/parse/parse.js";
import { parseJson } from "../../src/parse/parse-json.js";
import { RatchetError } from "../../src/util/errors.js";
import { suiteOf } from "../suite/support.js";
import { folder } from "../support/builders.js";
import { SAVED_AS } from "./saved-as.js";

const config = (text) => loadConfig(folder({ "ratchet.yaml": text }));

describe("decoding", () => {
  it.each(Object.entries(SAVED_AS))("reads the same config saved as %s", (_name, save) => {
    const loaded = config(save("agent:\n  provider: openai\n  model: café’s €\nrepeats: 4\n"));
    expect(loaded).toMatchObject({ agent: { model: "café’s €" }, repeats: 4 });
  });

  it("gives back any text from UTF-8 and both orders of UTF-16", () => {
    fc.assert(
      fc.property(fc.string({ unit: "grapheme" }), (tail) => {
        const text = `id: ${tail}`;
        for (const name of ["a BOM", "UTF-16", "UTF-16 big-endian"]) expect(decode(SAVED_AS[name](text))).toBe(text);
      }),
    );
  });

  it("keeps the UTF-8 lines of a file that also has Windows-1252 ones", () => {
    expect(decode(Buffer.concat([Buffer.from("日本\n"), SAVED_AS["Windows-1252"]("café")]))).toBe("日本\ncafé");
  });
});

describe("code pages", () => {
  it.each([
    ["gbk", "天空是什么颜色？,蓝色"],
    ["big5", "請問退貨政策是什麼？,三十天內可以退貨"],
    ["shift_jis", "返品ポリシーは何ですか？,三十日以内"],
    ["euc-kr", "반품 정책은 무엇입니까?,30일 이내"],
    ["windows-1251", "Какова политика возврата?,тридцать дней"],
    ["koi8-r", "Какова политика возврата?,тридцать дней"],
    ["windows-1253", "Ποια είναι η πολιτική επιστροφών;,τριάντα"],
    ["windows-1250", "Jaka jest polityka zwrotów? Proszę odpowiedzieć,trzydzieści"],
    ["windows-1252", "“é” ——— naïve résumé,°C ±5 ½"],
    ["windows-1252", "Très bien à côté,è più"],
    ["windows-1252", "Hyvää päivää,Größe"],
  ])("a CSV in %s is read, and the guess is shown", async (encoding, row) => {
    const { cases, findings } = await suiteOf({ "suites/a/c.csv": iconv.encode(`input,expected\n${row}\n`, encoding) });
    expect(`${cases[0].input},${cases[0].checks[0].text}`).toBe(row);
    expect(findings).toMatchObject([
      { code: "encoding-guessed", line: 2, message: expect.stringMatching(/read as \w/) },
    ]);
  });

  it.each(["你好", "蓝色是", "是"])("%s alone in GBK is too little to guess from", async (word) => {
    const read = suiteOf({ "suites/a/c.csv": iconv.encode(`input,expected\nSay it.,${word}\n`, "gbk") });
    const result = await read.then(({ cases }) => `GBK ${cases[0].checks[0].text}`, String);
    expect(result).toMatch(new RegExp(`GBK.*${word}`));
  });
});

describe("the config", () => {
  it("has defaults when it is absent, empty or commented out", () => {
    expect(loadConfig(folder())).toEqual(Config.parse({}));
    for (const text of ["", "---\n", "# repeats: 9\n", "agent:\n  # provider: local\n"]) {
      expect(config(text)).toEqual(Config.parse({}));
    }
  });

  it.each([
    ["budget:\n  usd: 1\n  cals: 3\n", "ratchet.yaml:3: Unknown key `cals`. Did you mean `calls`?"],
    ["agent:\n  provder: local\n", "ratchet.yaml:2: Unknown key `provder`. Did you mean `provider`?"],
    ["\nagnet:\n", "ratchet.yaml:2: Unknown key `agnet`. Did you mean `agent`?"],
    ["agent:\n  provider: opnai\n", /:2: .*Did you mean `openai`/],
    ["agent:\n  provider: openai\n", /:2: .*needs `model`/],
    ["sandbox: off\nrepeats: 0\n", ":2: `repeats` must be more than 0."],
    ["skills: skills\n", ":1: `skills` must be a list"],
    ["repeats: 1\nrepeats: 2\n", ":2: The key `repeats` is given twice."],
    ["agent:\n\tprovider: local\n", /:2: .*Indent with spaces/],
    ["agent:\n  provider:\u00a0local\n  model: a\n", ":2: YAML does not take a no-break space"],
    ["```yaml\nrepeats: 1\n```\n", "starts with a Markdown fence"],
    ["repeats: 1\n---\nrepeats: 2\n", ":2: A second YAML document"],
    ["repeats: 1\n<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> b\n", ":2: The file holds a merge conflict."],
    ["PK\x03\x04\0\0\0", "The file is not text."],
  ])("says where %j is wrong", (text, message) => {
    expect(() => config(text)).toThrow(message);
  });

  it("does not repeat a key that was pasted into apiKeyEnv", () => {
    const load = () => config("agent: { provider: local, apiKeyEnv: sk-made-up }");
    expect(load).toThrow(/^(?!.*sk-made-up).*environment variable/);
  });

  it("does not run on the defaults beside a ratchet.yml", () => {
    expect(() => loadConfig(folder({ "ratchet.yml": "repeats: 1" }))).toThrow("Rename it");
  });
});

describe("parsing", () => {
  it("expands aliases and merges", () => {
    const { value } = parseYaml("a: &a {x: 1, y: 2}\nb:\n  y: 3\n  <<: *a\nc: *a\n", "f");
    expect(value).toEqual({ a: { x: 1, y: 2 }, b: { x: 1, y: 3 }, c: { x: 1, y: 2 } });
  });

  it("refuses alias bombs, cycles, deep nesting and huge files", () => {
    const levels = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(9)}]`);
    expect(() => parseYaml(`a0: &a0 x\n${levels.join("\n")}`, "f")).toThrow("aliases expand");
    expect(() => parseYaml("a: &a [*a]", "f")).toThrow("nesting");
    expect(() => parseYaml("[".repeat(1e6), "f")).toThrow("nesting");
    expect(() => parseJson(`${"[".repeat(1e4)}${"]".repeat(1e4)}`, "f")).toThrow("nesting");
    expect(() => config("#".repeat(9 * 2 ** 20))).toThrow("larger than 8 MB");
  });

  it.each([
    ['[\n{"a": 1},\n{"a": 2,}\n]', 3],
    ['[\n{"input": "one"},\n{"input": nope},\n{"input": "three"}\n]', 3],
    ['[\n{"a": 1},\n', 2],
  ])("names the line of broken JSON %j", (text, line) => {
    expect(() => parseJson(text, "f.json")).toThrow(`f.json:${line}: This is not valid JSON`);
  });

  it("tells a JSONL line that stops short from one with a slip in it", () => {
    expect(() => parseJson('{"a": 1,', "f.jsonl")).toThrow("whole on one line");
    expect(() => parseJson('{"a": 1,}', "f.jsonl")).toThrow("stray comma");
  });

  it("reads any JSON as JSON.parse does", () => {
    fc.assert(
      fc.property(fc.jsonValue({ stringUnit: "binary" }), fc.constantFrom(0, 2, "\t"), (value, indent) => {
        const text = JSON.stringify(value, null, indent);
        expect(JSON.stringify(parseJson(text, "f").value, null, indent)).toBe(text);
      }),
    );
  });

  it("throws nothing but located errors, whatever the text", () => {
    const piece = fc.constantFrom(
      ..."-|:|\n| |  |a|&a|*a|<<|[|]|{|}|,|'|\"|#|!|!!set|!!omap|!!binary|?|---|>|1|%".split("|"),
    );
    fc.assert(
      fc.property(fc.string({ unit: piece, maxLength: 14 }), (text) => {
        try {
          expect(parseYaml(text, "f").lineOf(["a", 0])).toBeGreaterThan(0);
        } catch (error) {
          expect(error).toBeInstanceOf(RatchetError);
          expect(error.line).toBeGreaterThan(0);
        }
      }),
      { numRuns: 1000 },
    );
  });
});
