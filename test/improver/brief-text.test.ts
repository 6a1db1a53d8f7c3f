import { expect, test } from "vitest";
import { groupByCause } from "../../src/improver/causes.js";
import { exampleOf, exampleText } from "../../src/improver/example.js";
import { briefText } from "../../src/improver/prompt.js";
import { makeBrief, makeExample, PROPOSAL } from "./briefs.js";

const tool = (name, result, refused = false) => ({ type: "tool", name, args: {}, result, refused, readOnly: true });

test("a failed criterion is given whole, beside the judge's evidence, and is one cause whatever that was", () => {
  const criterion = `Names ${"each and ".repeat(80)}every risk.`;
  const checks = [
    { kind: "judge", criterion: "Is polite.", negated: false },
    { kind: "judge", criterion, negated: false },
  ];
  const judged = (id, why) => {
    const { transcript, ...trial } = makeExample(id, { subject: { checks } });
    const judgments = [
      { check: "judge", outcome: "pass", why: "It thanks." },
      { check: "judge", outcome: "fail", why },
    ];
    return exampleOf(trial, { transcript, grade: { outcome: "fail", checks: [], judgments } });
  };
  const failures = [judged("a", "No risk is named."), judged("b", "One is missing.")];
  expect(briefText(makeBrief({ failures }))).toContain(`${criterion}\nThe judge found: No risk is named.`);
  expect(failures[0].feedback).toHaveLength(1);
  expect(groupByCause(failures)).toHaveLength(1);
});

test("a trial that fits is not cut, however uneven its parts", () => {
  const result = "row ".repeat(3000);
  const failures = [makeExample("a", { transcript: { steps: [tool("query", result)] } }), makeExample("b")];
  expect(briefText(makeBrief({ failures }))).toContain(result);
});

test("of too many steps, those that were refused or that a failed check names stay whole", () => {
  const [refusal, named] = [`No such column. ${"a ".repeat(400)}`, `Sent. ${"b ".repeat(400)}`];
  const filler = () => Array.from({ length: 10 }, () => tool("list", "x ".repeat(2000)));
  const steps = [...filler(), tool("query", refusal, true), ...filler(), tool("send_mail", named), ...filler()];
  const text = exampleText(makeExample("a", { transcript: { steps }, feedback: ["It called send_mail."] }), 5000);
  expect(text).toContain(refusal);
  expect(text).toContain(named);
  expect(text.match(/Called list/g)).toHaveLength(30);
  expect(text.length).toBeLessThan(5400);
});

test("later turns and written files are shown", () => {
  const transcript = {
    followUps: [{ after: 0, text: "Now in French." }],
    files: [{ path: "out.md", change: "added", bytes: 7, text: "Bonjour" }],
  };
  expect(exampleText(makeExample("a", { transcript }), 4000)).toMatch(/The user said: Now in French.*out.md.*Bonjour/s);
});

test("the largest cause comes first, with more of its cases than get a transcript", () => {
  const failures = [
    makeExample("rare", { feedback: ["No date."] }),
    ..."abcdef".split("").map((id) => makeExample(id)),
  ];
  expect(briefText(makeBrief({ failures }))).toMatch(/6 cases: The answer has.*- f: Write.*1 case: No date/s);
});

test("an attempt comes with every edit, and with the cases that it mended and broke", () => {
  const proposal = { ...PROPOSAL, edits: [PROPOSAL, { file: "a.md", find: "Old example.", replace: "New example." }] };
  const rejected = [{ proposal, patch: "", reason: "It broke one.", byOwner: false, mended: ["long"], broke: ["p49"] }];
  const passing = Array.from({ length: 50 }, (_, n) => makeExample(`p${n}`));
  const text = briefText(makeBrief({ rejected, passing }));
  expect(text).toMatch(/New example.*\[Mended\]\nlong\n\[Broke\]\np49/s);
  expect(text).toContain("Write the note p49.");
});

test("a trade is sent back with what the agent did on the cases that it broke", () => {
  const broke = [makeExample("short", { transcript: { output: "Too curt." } })];
  const text = briefText(makeBrief({ repair: { proposal: PROPOSAL, mended: ["long"], broke } }));
  expect(text).toMatch(/# Repair this change.*Use one line.*## Case short.*Too curt/s);
});
