import { caseLabel } from "../candidate/account/moves.js";
import { armLabel, score } from "../core/format.js";
import { short } from "../util/hash.js";
import { bullets, document, inline, table } from "../util/markdown.js";
import { printable } from "../util/text.js";
import type { CheckedSkill } from "./check.js";

interface Checked {
  base: string;
  mergeBase: string;
  skills: CheckedSkill[];
  notes: string[];
}

/** A comment on a pull request holds 65,536 characters. */
const ROWS_SHOWN = 40;

export function checkMarkdown({ base, mergeBase, skills, notes }: Checked): string {
  const failed = skills.some(({ verdict }) => verdict === "regressed" || verdict === "invalid");
  const result = failed ? "failed" : skills.every(({ passed }) => passed) ? "passed" : "inconclusive";
  const rows = skills.map(({ name, change, verdict, passed, trials }) => [
    name,
    change,
    passed ? `passed (${verdict})` : verdict,
    String(trials),
  ]);
  return document(
    `## Ratchet check: ${result}`,
    `${skills.length > 0 ? "Against" : "No skill has changed since"} the merge base with ${inline(base)} (${short(mergeBase)}).`,
    skills.length > 0 && table(["skill", "change", "result", "trials"], rows),
    bullets(notes),
    ...skills.flatMap(skillMarkdown),
  );
}

function skillMarkdown({ name, reasons, notes, limits, evidence }: CheckedSkill): (string | false)[] {
  const telling = evidence?.cells.filter(({ mark, after }) => mark === "broke" || after.failed > 0) ?? [];
  const rows = telling
    .toSorted((a, b) => Number(b.mark === "broke") - Number(a.mark === "broke"))
    .slice(0, ROWS_SHOWN)
    .map((cell) => [caseLabel(cell, name), armLabel(cell), score(cell.before), score(cell.after), cell.mark ?? ""]);
  return [
    `### ${inline(name)}`,
    bullets([...reasons, ...notes]),
    rows.length > 0 && table(["case that failed", "arm", "before", "after", ""], rows),
    telling.length > rows.length && `And ${telling.length - rows.length} more.`,
    limits.length > 0 && `What this does not show:\n\n${bullets(limits)}`,
  ];
}

/** One suite for each skill: a test for its verdict, and one for each cell that was compared. */
export function checkJunit({ skills, notes }: Checked): string {
  const suites = skills.map((skill) => {
    const { name, verdict, passed, reasons, evidence } = skill;
    const problem = passed ? null : verdict === "inconclusive" ? "error" : "failure";
    const cells = (evidence?.cells ?? []).map((cell): Test => {
      const compared = [cell.before, cell.after].every((variant) => variant.passed + variant.failed > 0);
      return {
        name: `${caseLabel(cell, name)} (${armLabel(cell)})`,
        problem: cell.mark === "broke" ? "failure" : compared ? null : "skipped",
        message: `${score(cell.before)} before, ${score(cell.after)} after.`,
      };
    });
    const tests: Test[] = [{ name: "no regression", problem, message: reasons.join(" ") }, ...cells];
    const output = [...reasons, ...skill.notes, ...notes, ...skill.limits].join("\n");
    const body = [...tests.map((test) => testXml(name, test)), `    <system-out>${xml(output)}</system-out>`];
    return { tests, text: [`  <testsuite name="${xml(name)}" ${totals(tests)}>`, ...body, "  </testsuite>"] };
  });
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="ratchet check" ${totals(suites.flatMap(({ tests }) => tests))}>`,
    ...suites.flatMap(({ text }) => text),
    "</testsuites>\n",
  ].join("\n");
}

interface Test {
  name: string;
  problem: "failure" | "error" | "skipped" | null;
  message: string;
}

function testXml(skill: string, { name, problem, message }: Test): string {
  const start = `    <testcase classname="${xml(skill)}" name="${xml(name)}"`;
  return problem ? `${start}><${problem} message="${xml(message)}"/></testcase>` : `${start}/>`;
}

function totals(tests: Test[]): string {
  const count = (problem: Test["problem"]): number => tests.filter((test) => test.problem === problem).length;
  return `tests="${tests.length}" failures="${count("failure")}" errors="${count("error")}" skipped="${count("skipped")}"`;
}

function xml(text: string): string {
  return printable(text)
    .replace(/[\p{Cs}\ufffe\uffff]/gu, "\ufffd")
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
