import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { readFrontMatter } from "../../src/skill/front-matter.js";

test("one-line fields are read as YAML reads them", () => {
  const piece = fc.constantFrom(
    "Use",
    "it",
    " ",
    " ",
    ":",
    "#",
    ",",
    "'",
    '"',
    "[",
    "}",
    "-",
    "é",
    "\t",
    "true",
    "Null",
    "*",
    "&",
  );
  const value = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(""));
  let compared = 0;
  fc.assert(
    fc.property(fc.constantFrom("", "A"), value, (start, rest) => {
      const source = `name: a\nlicense: ${start}${rest}\n`;
      const { fields, findings } = readFrontMatter(`---\n${source}---\nBody.`, "SKILL.md");
      if (findings.length > 0) return;
      compared++;
      expect(fields).toEqual(parse(source));
    }),
    { numRuns: 2000 },
  );
  expect(compared).toBeGreaterThan(1000);
});
