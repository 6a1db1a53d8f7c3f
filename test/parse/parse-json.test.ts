import fc from "fast-check";
import { expect, test } from "vitest";
import { parseYaml } from "../../src/parse/parse.js";
import { parseJson } from "../../src/parse/parse-json.js";

const pathsIn = (value) => [
  [],
  ...Object.entries(value && typeof value === "object" ? value : {}).flatMap(([key, item]) =>
    pathsIn(item).map((path) => [key, ...path]),
  ),
];

test("gives JSON.parse's value, and the YAML reader's lines", () => {
  fc.assert(
    fc.property(fc.array(fc.jsonValue({ maxDepth: 4 })), fc.constantFrom(0, 1, 4), (value, indent) => {
      const text = `\n${JSON.stringify(value, null, indent)}\n`;
      const [json, yaml] = [parseJson(text, "a.json"), parseYaml(text, "a.json")];
      expect(json.value).toEqual(JSON.parse(text));
      for (const path of pathsIn(json.value))
        expect(json.lineOf([...path, "none"])).toBe(yaml.lineOf([...path, "none"]));
    }),
  );
});

test("reads any string whole", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('"', "\\", "\n", "]", ",", "\u2028", "é") }), (text) => {
      expect(parseJson(JSON.stringify([text, { [text]: 1 }]), "a.json").value).toEqual([text, { [text]: 1 }]);
    }),
  );
});

test("keeps a number as it was written, except under the keys that hold data", () => {
  const { value } = parseJson('{"id": 1.10, "n": 2, "data": [1.10, -0.5e3]}', "a.json", { asWrittenExcept: /^data$/ });
  expect(value).toEqual({ id: "1.10", n: 2, data: [1.1, -500] });
});
