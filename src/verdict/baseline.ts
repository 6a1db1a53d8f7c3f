import type { Skill } from "../core/skill.js";
import { whyUngraded } from "../project/criteria.js";
import type { Project } from "../project/project.js";
import { type Cell, cellsOf, gradedCases, type Subject } from "../project/subject.js";
import type { Side } from "../run/side.js";
import { RatchetError } from "../util/errors.js";

/** One version of the skill under test: the active one, or a candidate. */
export interface Version {
  skill: Skill;
  side: Side;
  /** Null for the active version. */
  candidate: string | null;
}

/** The cells on which every version of a skill is judged. */
export interface Baseline {
  subject: Subject;
  own: Cell[];
  /** The `without` arm. */
  bare: Cell[];
}

export function baselineOf(project: Project, subject: Subject): Baseline {
  const cases = gradedCases(project, subject.suite);
  if (cases.length === 0) {
    throw new RatchetError(
      "input",
      `No case of ${subject.skill.name} can pass or fail, so no change could be proved.`,
      {
        file: subject.suite.cases[0]?.file,
        fix: whyUngraded(project, subject.suite),
      },
    );
  }
  return { subject, own: cellsOf(subject, ["alone", "together"], cases), bare: cellsOf(subject, ["without"], cases) };
}

/** Whether a cell fails often enough to be worth a change: more than once, and about a third of the time or more. */
export function isFailing(side: Side, cell: Cell): boolean {
  const { passed, failed } = side.count(cell);
  return failed > 0 && (passed === 0 || (failed > 1 && failed >= 0.3 * (passed + failed)));
}

export function isMeasured(side: Side, cell: Cell): boolean {
  return side.trials(cell).some((trial) => trial.outcome !== "error");
}
