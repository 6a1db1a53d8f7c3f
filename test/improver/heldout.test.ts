import { expect, test } from "vitest";
import { heldoutScreen, requireNoHeldoutCopy } from "../../src/improver/heldout.js";
import { makeCase, skillText } from "../support/builders.js";
import { makeBrief, makeExample, PROPOSAL, skillOf, stored } from "./briefs.js";

const INPUT = "What's the zqinput price of a <large> parcel to Oslo next week?";
const FIXTURE = "customer,balance\nzqfixture Ada,1200\nGrace,900\nAlan,35\nEdsger,7\n";
const BINARY = Buffer.from([0, 1, 2, 3]);
const hidden = makeCase({
  id: "zqid-parcel",
  set: "heldout",
  input: INPUT,
  followUps: ["And zqturn what about Bergen?"],
  files: stored({ "accounts.csv": FIXTURE, "logo.bin": BINARY }),
  checks: [{ kind: "contains", text: "zqexpected", negated: false }],
});
const screen = heldoutScreen([makeExample("long").case, hidden], () => ["It costs zqoutput crowns in all."]);
const entry = (body = "Be brief.") => ({ "SKILL.md": skillText("notes", body) });
const heard = (fields) => JSON.stringify(screen.brief(makeBrief(fields)));

const REPORTS = {
  text: `zqid-parcel (alone)\ninput: ${INPUT}\nafter, pass: zqoutput`,
  json: JSON.stringify({ case: "zqid-parcel", input: `\n${INPUT}`, output: "zqoutput" }, null, 2),
  html: `<td>zqid-parcel</td>\n<pre>What&#39;s the zqinput price of a &lt;large&gt; parcel to Oslo</pre>\n<pre>zqoutput</pre>`,
  "a table of scores": "zqid-parcel  alone  0/3  3/3  held out\nzqoutput",
};

test.each(Object.entries(REPORTS))("a report as %s is withheld whole, wherever it turns up", (_, report) => {
  const skill = skillOf({ ...entry(), "saved.txt": report });
  const steps = [{ type: "tool", name: "read", args: {}, result: report, refused: false }];
  const failures = [makeExample("long", { transcript: { steps } })];
  const repair = { proposal: PROPOSAL, mended: ["long", "zqid-parcel"], broke: failures };
  const shared = stored({ "common/saved.txt": report });
  expect(heard({ skill: { ...skill, shared }, failures, passing: failures, repair })).not.toContain("zq");
  expect(() => requireNoHeldoutCopy(null, skill, screen)).toThrow(/held-out case zqid-parcel/);
});

test("copies lose their lines, and the rest of the skill stays as it is", () => {
  const files = {
    ...entry(`Be brief.\n\nExample: ${INPUT}\n\nSign as Ada.`),
    "a.md": `Keep this.\n\n${FIXTURE.replaceAll("\n", "\r\n")}\nAnd zqturn what about Bergen?\nSee zqid-parcel.`,
    "same.csv": FIXTURE,
    "logo.png": BINARY,
    "zqid-parcel.md": "Notes.",
  };
  const { skill } = screen.brief(makeBrief({ skill: skillOf(files) }));
  expect(JSON.stringify(skill)).not.toContain("zq");
  expect(Object.keys(skill.files)).toEqual(["SKILL.md", "a.md"]);
  expect(skill.files["SKILL.md"].content).toMatch(/Be brief.\n\n\(withheld\)\n\nSign as Ada/);
  expect(skill.files["a.md"].content).toContain("Keep this.");
});

test("a brief with nothing held out in it is unchanged, though the skill states an expected value", () => {
  const brief = makeBrief({ skill: skillOf(entry("The code is zqexpected.")) });
  expect(screen.brief(brief)).toEqual({ ...brief, skill: { ...brief.skill, findings: [] } });
});

test("what a regression case holds too is no secret", () => {
  const both = heldoutScreen([hidden, makeCase({ id: "open", input: "Sum these.", files: hidden.files })]);
  const brief = makeBrief({ skill: skillOf({ ...entry(), "same.csv": FIXTURE }) });
  expect(both.brief(brief).skill.files).toEqual(brief.skill.files);
});

test("a held-out trial that is handed over by mistake is dropped", () => {
  expect(heard({ failures: [{ ...makeExample("x"), case: hidden }] })).not.toContain("zq");
});

test.each([
  "It fails zqid-parcel.",
  "It should say zqexpected.",
  "See the zqinput price of it.",
  "It said: costs zqoutput crowns in total.",
  "Asked zqturn what about Bergen, it failed.",
])("an owner's reason is withheld: %s", (reason) => {
  const rejected = [{ proposal: null, patch: `+${INPUT}`, reason, byOwner: true }];
  expect(heard({ rejected })).not.toContain("zq");
});

test("an ordinary reason is passed on", () => {
  expect(screen.text("Legal objects to the price.")).toBe("Legal objects to the price.");
});

test.each([
  ["a fixture", { "data/copy.csv": FIXTURE }],
  ["a binary fixture", { "logo.png": BINARY }],
  ["a fixture inside a reference", { "a.md": `For example:\n\n${FIXTURE}` }],
  ["an input", entry(`Be brief. If asked "${INPUT}", say 12.`)],
])("a handwritten change may not bring in %s, but may keep or remove one", (_, files) => {
  const [base, copy] = [skillOf(entry()), skillOf({ ...entry(), ...files })];
  expect(() => requireNoHeldoutCopy(base, copy, screen)).toThrow(/zqid-parcel/);
  const edited = skillOf({ ...files, "SKILL.md": `${copy.files["SKILL.md"].content}\nBe kind.` });
  expect(() => requireNoHeldoutCopy(copy, edited, screen)).not.toThrow();
  expect(() => requireNoHeldoutCopy(copy, base, screen)).not.toThrow();
});
