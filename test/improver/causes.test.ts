import { expect, test } from "vitest";
import { contains, matches, maxWords } from "../../src/grade/text.js";
import { groupByCause } from "../../src/improver/causes.js";
import { makeExample } from "./briefs.js";

const idsOf = (failures) => groupByCause(failures, "notes").map(({ examples }) => examples.map((one) => one.case.id));
const missing = (text) => contains("The answer", "", { text }).why;

test("failures of one check are one cause, whatever each answer was, and the largest comes first", () => {
  const hedge = (output) => matches("The answer", output, { source: "maybe|perhaps", flags: "" }).why;
  const feedback = {
    code: [missing("404")],
    port: [missing("22")],
    maybe: [hedge("maybe")],
    perhaps: [hedge("perhaps")],
    two: [maxWords("a b", 1).why],
    three: [maxWords("a b c", 1).why],
    both: [missing("total"), maxWords("a b c d", 1).why],
  };
  const failures = Object.entries(feedback).map(([id, feedback]) => makeExample(id, { feedback }));
  expect(idsOf(failures)).toEqual([["two", "three", "both"], ["maybe", "perhaps"], ["code"], ["port"]]);
});

test("loading, limits and neighbours are causes of their own", () => {
  const causes = groupByCause(
    [
      makeExample("other", { transcript: { loaded: ["other"] } }),
      makeExample("intrudes", { subject: { applies: false } }),
      makeExample("loops", { transcript: { end: "limit" } }),
      makeExample("clash", { arm: "together" }),
      makeExample("unreported", { transcript: { loaded: null } }),
    ],
    "notes",
  );
  const expected = [/did not load/, /does not apply/, /ran out/, /^Only beside other skills/, /^The answer has/];
  expect(causes.map(({ cause }) => cause)).toEqual(expected.map((cause) => expect.stringMatching(cause)));
});
