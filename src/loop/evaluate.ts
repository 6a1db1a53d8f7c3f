import type { Mode } from "../core/candidate.js";
import type { Arm } from "../core/evidence.js";
import { closest } from "../parse/suggest.js";
import { type Cell, cellsOf, type Subject } from "../project/subject.js";
import { requireBudget } from "../run/estimate.js";
import { fill, type Measured, recordMeasurement } from "../run/measure.js";
import type { Run } from "../run/run.js";
import { Side } from "../run/side.js";
import { RatchetError } from "../util/errors.js";

export interface Selection {
  arms: readonly Arm[];
  /** Case ids and tags. With neither, the whole suite. */
  cases?: string[];
  tags?: string[];
}

export interface Evaluation {
  subject: Subject;
  cells: Cell[];
  mode: Mode;
}

export function planEvaluations(subjects: Subject[], { arms, cases = [], tags = [] }: Selection): Evaluation[] {
  const all = subjects.flatMap(({ suite }) => suite.cases);
  requireKnown(
    "case",
    cases,
    all.map((each) => each.id),
  );
  requireKnown(
    "tag",
    tags,
    all.flatMap((each) => each.tags),
  );
  const chosen = cases.length + tags.length > 0;
  return subjects
    .map((subject): Evaluation => {
      const picked = subject.suite.cases.filter(
        (each) => !chosen || cases.includes(each.id) || each.tags.some((tag) => tags.includes(tag)),
      );
      return { subject, cells: cellsOf(subject, arms, picked), mode: chosen ? "manual" : "eval" };
    })
    .filter(({ cells }) => cells.length > 0);
}

/** Measures each skill on fresh trials. They share one pool, in the order given. */
export async function evaluate(
  run: Run,
  evaluations: Evaluation[],
): Promise<(Measured & { name: string; version: string })[]> {
  requireBudget(
    run,
    evaluations.flatMap(({ cells }) => cells),
    "this evaluation",
  );
  for (const { subject } of run.project.config.judge ? [] : evaluations) {
    if (subject.suite.cases.some(({ checks }) => checks.some(({ kind }) => kind !== "judge"))) continue;
    const message = `${subject.skill.name} has no scripted check and there is no \`judge\`, so its answers will be paid for and not graded.`;
    run.emit({ type: "note", level: "warning", message });
  }
  return run.each(evaluations, async ({ subject, cells, mode }) => {
    const side = new Side();
    await fill(run, subject.skill.name, side, cells);
    const measured = await recordMeasurement(run, subject, side, cells, mode);
    return { name: subject.skill.name, version: subject.skill.version, ...measured };
  });
}

function requireKnown(noun: string, asked: string[], known: string[]): void {
  const unknown = asked.find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const near = closest(unknown, known);
  throw new RatchetError("input", `There is no ${noun} "${unknown}".`, { fix: near && `Did you mean "${near}"?` });
}
