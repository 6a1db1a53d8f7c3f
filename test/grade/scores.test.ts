import { describe, expect, test } from "vitest";
import { workspaceWith } from "../agent/support.js";
import { gradeOf, not, outcomeOf } from "./support.js";

const has = (text) => ({ kind: "contains", text });
const forbids = [not(has("Sorry")), { kind: "max-words", limit: 30 }];
const scores = async (...args) => (await gradeOf(...args)).scores.map(({ score }) => score);
const wrote = { output: "", files: [{ path: "a", change: "added", bytes: 1, text: "x" }] };

test("each check has a score in the same place, whatever the trial did", async () => {
  const checks = [has("blue"), ...forbids];
  const stayOut = { case: { applies: false } };
  expect(await scores(checks, "Sorry, blue.", stayOut)).toEqual([1, 1, 0, 1]);
  expect(await scores(checks, { output: "Red.", loaded: null }, stayOut)).toEqual([null, 0, 1, 1]);
  expect(await scores(checks, { output: "blue", end: "limit" }, stayOut)).toEqual([0, 0, 0, 0]);
});

describe("no answer", () => {
  test.each(["", " \n", "\u200b", "..."])(
    "row 35: the reply %j scores nothing, though it breaks no rule",
    async (output) => {
      expect(await gradeOf(forbids, output)).toMatchObject({ outcome: "fail", scores: [{ score: 0 }, { score: 0 }] });
      expect(await scores([has("blue"), ...forbids], output)).toEqual([0, 0, 0]);
    },
  );

  test("row 36: a refusal or an empty reply is not a pass on checks that only forbid things", async () => {
    const { outcome, checks } = await gradeOf(forbids, { output: "I can't help.", end: "refusal" });
    expect([outcome, checks[0].why]).toEqual(["fail", expect.stringContaining("provider refused")]);
    expect(await outcomeOf([], "", { case: { applies: false } })).toBe("fail");
    expect(await outcomeOf(forbids, wrote)).toBe("fail");
    expect(await outcomeOf([not({ kind: "file-exists", path: "a" })], "", { workspace: workspaceWith() })).toBe("fail");
  });

  test.each([
    ["wrote the file", [not({ kind: "file-exists", path: "b" }), ...forbids], wrote],
    ["was asked for silence", [{ kind: "max-words", limit: 0 }], ""],
    ["was asked for no text", [not({ kind: "regex", source: "\\S", flags: "" })], ""],
    ["was meant to be refused", [not({ kind: "finished" })], { output: "", end: "refusal" }],
    ["refused in the expected words", [has("can't")], { output: "I can't help.", end: "refusal" }],
    ["only had to load the skill", [{ kind: "skill-used", name: null }], { output: "", loaded: ["ours"] }],
  ])("an agent that %s passes", async (_name, checks, transcript) => {
    expect(await outcomeOf(checks, transcript, { workspace: workspaceWith() })).toBe("pass");
  });

  test("a case with no checks stays ungraded", async () => {
    expect(await outcomeOf([], "")).toBe("ungraded");
  });
});

test.each([
  ["echo 0.75", "pass", 0.75],
  ["echo 3 of 4 rows; echo .25; exit 1", "fail", 0.25],
  [`echo '{"score": 0.5}'; echo done`, "pass", 0.5],
  [`printf 'log\\n{\\n  "score": 0.4,\\n  "rows": [\\n1\\n]\\n}\\n'`, "fail", 0.4],
  ["echo no such file; exit 2", "fail", 0],
  ["echo 75", "error", null],
  ["true", "error", null],
])("the grader `%s` gives %s and the score %s", async (command, outcome, score) => {
  const graded = await gradeOf([{ kind: "run", command, minScore: 0.5 }], "Done.", { workspace: workspaceWith() });
  expect(graded).toMatchObject({ outcome, scores: [{ score }] });
});
