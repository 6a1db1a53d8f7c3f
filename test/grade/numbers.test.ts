import { expect, it } from "vitest";
import { outcomeFor } from "../../src/cases/checks.js";
import { suiteOf } from "../suite/support.js";

const outcome = async (expected, answer) =>
  outcomeFor(
    (await suiteOf({ "suites/a/c.yaml": `- { input: Count., expected: ${expected} }` })).cases[0].checks,
    answer,
  );

it.each([
  [7, ["There are 17 crates.", "-7", "It is −7.", "70", "7.5", "0.7", ".7", "7,5", "7,000", "1.7.2", "-$7"]],
  [40, ["-40", "It was –40 °C.", "(-40)", "温度是-40度"]],
  [-40, ["40", "-400", "30-40"]],
  [234, ["1,234", "1\u202f234"]],
  ["1.10", ["1.1", "11.10", "1.10.2"]],
])("row 38: `expected: %s` fails on another number", async (expected, answers) => {
  for (const answer of answers) expect(await outcome(expected, answer), answer).toBe("fail");
});

it.each([
  [
    7,
    [
      "7",
      "There are 7.",
      "**7**",
      "- 7",
      "17, then 7, then 9",
      "5-7",
      "$7.00",
      "7kg",
      "有7个",
      "[1,7]",
      "a,7,12",
      "No.7",
    ],
  ],
  [-40, ["-40", "It is −40.", "x = -40.0"]],
  [1234, ["1,234", "1234."]],
  ['"1,234"', ["1234"]],
  [12.5, ["$12.50"]],
  [0.5, [".5"]],
])("`expected: %s` passes on that number", async (expected, answers) => {
  for (const answer of answers) expect(await outcome(expected, answer), answer).toBe("pass");
});

it("forbids only that number", async () => {
  expect(await outcome("{ not-contains: 7 }", "17 crates")).toBe("pass");
  expect(await outcome("{ not-contains: 7 }", "7 crates")).toBe("fail");
});
