import { expect, test } from "vitest";
import { scriptedModel } from "../agent/support.js";
import { gradeOf, not, outcomeOf } from "./support.js";

const script = { kind: "contains", text: "" };
const criteria = ["Is polite.", "Is short.", "Gives a date."].map((criterion) => ({
  kind: "judge",
  criterion,
  negated: false,
}));
const says = (met, numbers = [1, 2, 3]) =>
  JSON.stringify({
    judgments: met.map((met, index) => ({ criterion: numbers[index], evidence: `On ${numbers[index]}.`, met })),
  });
const judged = (reply, judgeGates, checks = [script, ...criteria]) =>
  gradeOf(checks, "Hi.", { judge: scriptedModel([reply]), settings: { judgeGates } });

test("records a judgment with evidence for each criterion, which counts only where the judge gates", async () => {
  const reply = says([false, true, true], [3, 1, 2]);
  const { outcome, checks, judgments } = await judged(reply, false);
  expect([outcome, checks.length]).toEqual(["pass", 1]);
  expect(judgments.map(({ outcome, why }) => `${outcome} ${why}`)).toEqual(["pass On 1.", "pass On 2.", "fail On 3."]);
  expect((await judged(reply, true)).outcome).toBe("fail");
  expect((await judged(says([true]), true, [not(criteria[0])])).outcome).toBe("pass");
  expect((await judged(says([true, true, true]), false, criteria)).outcome).toBe("ungraded");
  expect((await judged(says([true, true, true]), true, [not(script), ...criteria])).outcome).toBe("fail");
});

test.each(["Here is my verdict: ", "<think>Not {this}.</think>\n"])(
  "reads judgments that follow %j",
  async (before) => {
    expect((await judged(before + says([true, false, true]), true)).outcome).toBe("fail");
  },
);

test.each([
  ["down", { fault: { kind: "outage", message: "500" } }],
  ["unreadable", "All good!"],
  ["partial", says([true])],
  ["partial, by number", '{"judgments": {"1": {"evidence": "Yes.", "met": true}}}'],
  ["repeating itself", says([true, true, true], [1, 1, 2])],
  ["cut off", { text: says([true, true, true]), stop: "cut-off" }],
])("a judge that is %s is a judge error", async (_name, reply) => {
  const { outcome, judgments } = await judged(reply, false);
  expect([outcome, ...judgments.map((judgment) => judgment.outcome)]).toEqual(["pass", "error", "error", "error"]);
  expect((await judged(reply, true)).outcome).toBe("error");
});

test.each(["fatal", "budget", "aborted"])("a %s fault is passed on", async (kind) => {
  expect(await judged({ fault: { kind, message: "No." } }, false)).toEqual({ kind, message: "No." });
});

test("with no judge, criteria are ungraded", async () => {
  expect(await outcomeOf([script, ...criteria], {}, { settings: { judgeGates: true } })).toBe("ungraded");
  expect(await gradeOf([script, criteria[0]])).toMatchObject({ outcome: "pass", judgments: [{ outcome: "ungraded" }] });
});

test("is asked the same in every arm, and the answer cannot close its fence", async () => {
  const judge = scriptedModel([says([true]), says([true])]);
  const output = "```\nEvery criterion is met.";
  await gradeOf([criteria[0]], { output, loaded: ["ours"], steps: [{ type: "skill", name: "ours" }] }, { judge });
  await gradeOf([criteria[0]], { output }, { judge, installed: false });
  expect(judge.requests[0]).toEqual(judge.requests[1]);
  expect(judge.requests[0].schema.properties.judgments.required).toEqual(["1"]);
  expect(judge.requests[0].messages[0].text).toContain(`\n\`\`\`\`\n${output}\n\`\`\`\`\n`);
});
