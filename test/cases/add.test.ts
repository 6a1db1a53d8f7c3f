import { expect, test } from "vitest";
import { repository } from "../support/repo.js";
import { COLOURS } from "../support/world.js";
import { filesIn, SECRET, SHAPES, suiteOf } from "./support.js";

test("a failure becomes a case, with repeated flags whole and secrets redacted", async () => {
  const repo = repository(COLOURS);
  const { code, json } = await repo.run(
    ...[
      "cases",
      "add",
      "colours",
      "--input",
      `Paint it, with ${SHAPES[0]}`,
      "--contains",
      "red, white",
      "--contains",
      "blue",
    ],
    ...[
      "--not-contains",
      "green",
      "--regex",
      "\\d{1,2}",
      "--expect",
      `Hides ${SHAPES[1]}`,
      "--bad",
      SHAPES[2],
      "--heldout",
    ],
  );
  expect([code, json.redacted]).toEqual([0, true]);
  const added = (await suiteOf(repo)).cases.find(({ id }) => id === json.case);
  expect(added).toMatchObject({ set: "heldout", input: "Paint it, with [redacted]" });
  expect(added.checks).toMatchObject([
    { text: "red, white" },
    { text: "blue" },
    { negated: true },
    { source: "\\d{1,2}" },
    { kind: "judge" },
  ]);
  expect(JSON.stringify(filesIn(repo.root))).not.toContain(SECRET);
});

test("a case that should not apply needs no check, and is added once", async () => {
  const repo = repository(COLOURS);
  const failure = { skill: "colours", input: "Add 2 and 3.", shouldNotApply: true };
  await repo.api.casesAdd(failure);
  await expect(repo.api.casesAdd(failure)).rejects.toThrow(/This is the case "added-/);
  expect((await suiteOf(repo)).cases.filter(({ applies }) => !applies)).toHaveLength(1);
});

test.each([
  [{ contains: ["blue"], bad: "Not blue." }, /bad answer passes/],
  [{}, /no check/],
  [{ regex: ["(blue"] }, /regex is not valid/],
  [{ notContains: [SHAPES[0]] }, /looks like a secret/],
  [{ input: "Tell me about coal, hidden-coal.", contains: ["black"] }, /held-out case "hidden-coal"/],
])("%j is refused, and nothing is written", async (flags, message) => {
  const repo = repository(COLOURS);
  await expect(repo.api.casesAdd({ skill: "colours", input: "The sky?", ...flags })).rejects.toThrow(message);
  expect(repo.git("status", "--short")).toBe("");
});
