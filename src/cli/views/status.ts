import type { Output } from "../../ops/catalogue.js";
import type { Standing } from "../../standing/types.js";
import { groupBy } from "../../util/group.js";
import { oneLine, plural } from "../../util/text.js";
import { bad, blocks, dim, lines, nextStep, rowsOf, SCREEN, type Shown, table } from "../layout.js";
import { findingLines } from "../parts/findings.js";
import { allFindings, factText, tally, testedText, waitingText } from "../parts/standing.js";

const HEADER = ["skill", "tested", "documented", "enforced", "used", "cases", "held out", "waiting"];
const WORST_FIRST: Standing["tested"][] = ["failing", "stale", "not-run", "none", "inputs-unchanged", "proven"];
const TESTED = {
  failing: "failing",
  stale: "stale",
  none: "with no test",
  "not-run": "not run yet",
  "inputs-unchanged": "passing",
  proven: "passing",
};
/** The summary, the table's header, the closing lines and the gaps between them. */
const FRAME = 11;
const FEWEST_ROWS = 10;
const LONGEST_NAME = 36;

export function view(output: Output<"status">, { all }: Shown): string {
  const { skills, next } = output;
  const findings = allFindings(output);
  const room = all ? Infinity : SCREEN - FRAME;
  const told = findingLines(findings, room - Math.min(skills.length, FEWEST_ROWS));
  const rows = room - rowsOf(told);
  const listed = skills.length <= rows ? skills : skills.toSorted((a, b) => urgency(a) - urgency(b)).slice(0, rows);
  const waiting = waitingText(skills.flatMap((skill) => skill.waiting));
  return blocks(
    lines(tally(output), testedTally(skills), waiting && `Candidates that wait: ${waiting}.`),
    lines(...told),
    listed.length > 0 &&
      lines(
        table(
          waiting ? HEADER : HEADER.slice(0, -1),
          listed.map((skill) => rowOf(skill, all).slice(0, waiting ? undefined : -1)),
        ),
        listed.length < skills.length && dim(`and ${plural(skills.length - listed.length, "more skill")}`),
      ),
    lines(
      skills.length > 0 &&
        dim("`ratchet status --all` lists everything, and `ratchet explain <skill>` gives the evidence."),
      nextStep(next.command, next.why),
    ),
  );
}

function urgency({ waiting, valid, status, tested }: Standing): number {
  if (waiting.length > 0) return -2;
  return !valid ? -1 : status === "active" ? WORST_FIRST.indexOf(tested) : WORST_FIRST.length;
}

function testedTally(skills: Standing[]): string {
  const worstFirst = skills.toSorted((a, b) => WORST_FIRST.indexOf(a.tested) - WORST_FIRST.indexOf(b.tested));
  const groups = groupBy(worstFirst, ({ tested }) => [TESTED[tested]]);
  return skills.length > 0 ? `${[...groups].map(([words, group]) => `${group.length} ${words}`).join(", ")}.` : "";
}

function rowOf(skill: Standing, all: boolean): string[] {
  const shared = skill.findings.some(({ code }) => code === "name-clash");
  const name = shared ? skill.path : skill.name;
  const note = !skill.valid ? bad(" (invalid)") : skill.status === "active" ? "" : dim(` (${skill.status})`);
  return [
    `${all ? name : oneLine(name, LONGEST_NAME)}${note}`,
    testedText(skill),
    ...[skill.documented, skill.enforced, skill.used].map(factText),
    String(skill.cases.regression),
    String(skill.cases.heldout),
    waitingText(skill.waiting),
  ];
}
