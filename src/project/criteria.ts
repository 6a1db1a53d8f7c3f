// Which prose criteria may gate, and what the judge is shown with them.

import { z } from "zod";
import { type Criterion, criteriaOf, type Example, gates } from "../core/grade.js";
import type { Case, Suite } from "../core/suite.js";
import { describeCheck } from "../grade/describe.js";
import { FLAWS } from "../grade/probe.js";
import { hashFiles } from "../util/files.js";
import { hashOf } from "../util/hash.js";
import { oncePer } from "../util/once.js";
import { oneLine } from "../util/text.js";
import { roleHash } from "./bindings.js";
import { correctionsOf, probesOf } from "./judge-records.js";
import type { Project } from "./project.js";

const EXAMPLES_SHOWN = 3;

/** Covers what decides the judge's answers. Null with no judge. */
export const judgeKey = oncePer(({ root, config: { judge } }: Project): string | null =>
  judge ? hashOf([judge.model, roleHash(root, { ...judge, timeout: undefined })]) : null,
);

/** Covers the judge, the criterion and what the judge is shown with it; not the case's id, set or other checks. */
export function probeKey(project: Project, item: Case, { criterion, negated }: Criterion): string {
  const { input, followUps, files, note, reference } = item;
  const shown = [input, followUps, hashFiles(files), note, reference];
  return hashOf([judgeKey(project), criterion, negated, ...shown]).slice(0, 24);
}

/** A suite as its trials get it: each criterion marked if it may not gate, and with the owner's examples. No hash moves. */
export function judgedSuite(project: Project, suite: Suite): Suite {
  const { skill, settings, cases } = suite;
  if (!cases.some((item) => criteriaOf(item).length > 0)) return suite;
  const probes = probesOf(project.ledger, skill);
  const overruled = correctionsOf(project.ledger, skill)
    .filter(({ outcome, said }) => outcome !== said)
    .map((each) => ({
      ...each,
      set: cases.find(({ id, input }) => id === each.case && hashOf(input) === each.input)?.set,
    }));

  function mark(item: Case, { probe: _probe, examples: _examples, ...criterion }: Criterion): Criterion {
    const probed = probes.get(probeKey(project, item, criterion));
    const probe = settings.judgeGates && project.config.judge && (probed ? probed.flaw && "failed" : "pending");
    const examples = overruled
      // The judge's feedback on a regression case goes to the improver, and could repeat an example.
      .filter(
        (each) => each.criterion === describeCheck(criterion) && (each.set === "regression" || each.set === item.set),
      )
      .map(({ work, outcome, reason }): Example => ({ work, outcome, reason }))
      .slice(-EXAMPLES_SHOWN);
    return { ...criterion, ...(probe && { probe }), ...(examples.length > 0 && { examples }) };
  }
  const marked = (item: Case): Case => ({
    ...item,
    checks: item.checks.map((check) => (check.kind === "judge" ? mark(item, check) : check)),
  });
  return { ...suite, cases: cases.map(marked) };
}

/** Those of these cases, marked, whose criteria must gate and are new to this judge. */
export function unprobed(project: Project, suite: Suite, cases = suite.cases): Case[] {
  const ids = new Set(cases.map(({ id }) => id));
  return judgedSuite(project, suite).cases.filter(
    (item) => ids.has(item.id) && criteriaOf(item).some(({ probe }) => probe === "pending"),
  );
}

/** The written checks of a marked case that count in a verdict. A criterion that is still to be probed is among them. */
export function gatingChecks({ config }: Project, { settings }: Suite, item: Case): Case["checks"] {
  return item.checks.filter((check) => gates(check, settings) && (check.kind !== "judge" || config.judge));
}

/** How much of a verdict on these cells rests on a judge. A case counts once, in however many arms. */
export function countChecks(project: Project, cells: { suite: Suite; case: Case }[]): { all: number; judged: number } {
  const distinct = new Map(cells.map((cell) => [`${cell.suite.skill} ${cell.case.id}`, cell]));
  const marked = oncePer((suite: Suite) => new Map(judgedSuite(project, suite).cases.map((item) => [item.id, item])));
  const count = { all: 0, judged: 0 };
  for (const { suite, case: item } of distinct.values()) {
    const checks = gatingChecks(project, suite, marked(suite).get(item.id) ?? item);
    const staysOut = !item.applies && !checks.some(({ kind, negated }) => kind === "skill-used" && negated);
    count.all += checks.length + Number(staysOut);
    count.judged += criteriaOf({ checks }).length;
  }
  return count;
}

export const FailedCriterion = z.object({
  case: z.string(),
  set: z.enum(["regression", "heldout"]),
  file: z.string(),
  line: z.number(),
  criterion: z.string(),
  why: z.string(),
  suggestion: z.string(),
});
export type FailedCriterion = z.infer<typeof FailedCriterion>;

export function failedCriteria(project: Project, { skill, cases }: Suite): FailedCriterion[] {
  const probes = probesOf(project.ledger, skill);
  return cases.flatMap((item) =>
    criteriaOf(item).flatMap((criterion) => {
      const { flaw, rewording } = probes.get(probeKey(project, item, criterion)) ?? {};
      if (!flaw) return [];
      const { id, set, file, line } = item;
      const why = `The judge ${FLAWS[flaw].fault}.`;
      const suggestion = rewording ? `Try: ${rewording}` : FLAWS[flaw].advice;
      return { case: id, set, file, line, criterion: describeCheck(criterion), why, suggestion };
    }),
  );
}

export function failureText({ file, line, criterion, why, suggestion }: FailedCriterion): string {
  return `${file}:${line}: ${oneLine(criterion, 160)}\n  ${why} ${suggestion}`;
}

/** How often the owner has agreed with this judge on one skill's criteria. */
export function agreementOf(project: Project, skill: string): { agreed: number; of: number } {
  const judge = judgeKey(project);
  const rulings = correctionsOf(project.ledger, skill).filter((each) => each.judge === judge);
  return { agreed: rulings.filter(({ outcome, said }) => outcome === said).length, of: rulings.length };
}

/** Why no trial of a suite passed or failed, and what to do. */
export function whyUngraded(project: Project, suite: Suite): string {
  const { skill, settings, cases } = suite;
  const prepare = `\`ratchet prepare ${skill}\``;
  const cause = (): string => {
    if (cases.every(({ checks }) => checks.length === 0))
      return `its cases have no checks. Write \`expected\`, or let ${prepare} draft cases.`;
    if (cases.every((item) => criteriaOf(item).length === 0))
      return "its checks need what this agent does not report, or a choice of skill that it did not have. Add checks on the answer or on files.";
    if (!project.config.judge)
      return `its checks are prose, and there is no \`judge\`. Run ${prepare}, which sets one up.`;
    if (!settings.judgeGates)
      return `its checks are prose, and the judge does not gate. Run ${prepare}, or put \`judge: {gates: true}\` in its suite.yaml.`;
    if (unprobed(project, suite).length > 0) return `the judge has not answered its probes. Try \`ratchet doctor\`.`;
    return `the judge failed the probes of its criteria. ${prepare} names them, with better wordings.`;
  };
  return `Nothing was graded for ${skill}: ${cause()}`;
}
