import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { rewriteCase } from "../../src/cases/rewrite.js";
import { makeCase } from "../support/builders.js";

const CHANGE = { criteria: ["Says blue"], checks: [{ contains: "blue" }], tags: ["model-written"] };

test("only the one case changes, whatever its text and the file's style", () => {
  const text = fc.array(fc.constantFrom("a", "b c", "\n", "#", ": ", "'", '"', "日本", "$&", "- "), { maxLength: 8 });
  const style = fc.record({
    indentSeq: fc.boolean(),
    collectionStyle: fc.constantFrom("block", "flow"),
    indent: fc.constantFrom(2, 4),
  });
  fc.assert(
    fc.property(text, fc.nat(2), style, (parts, place, options) => {
      const input = `Ask ${parts.join("")}`;
      const cases = ["a", "b", "c"].map((id) => ({ id, expected: [{ judge: "Says blue" }], input }));
      const edited = rewriteCase(stringify({ cases }, options), makeCase({ id: cases[place].id, input }), CHANGE);
      const wanted = { ...cases[place], expected: CHANGE.checks, tags: CHANGE.tags };
      expect(parse(edited).cases).toEqual(cases.with(place, wanted));
    }),
    { seed: 7, numRuns: 300 },
  );
});

test("a case that shares its checks through an anchor, or is in a CSV file, is left alone", () => {
  const shared =
    "- { id: one, input: A, expected: &both [{ judge: Says blue }] }\n- { id: two, input: B, expected: *both }\n";
  expect(rewriteCase(shared, makeCase(), CHANGE)).toBeNull();
  expect(rewriteCase("id,input\none,A\n", makeCase({ file: "suites/a/cases.csv" }), CHANGE)).toBeNull();
});
