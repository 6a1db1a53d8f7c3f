import type { Skill } from "../core/skill.js";
import { whyUngraded } from "../project/criteria.js";
import type { Project } from "../project/project.js";
import { type Cell, cellsOf, gradedCases, type SkillUnderTest, skillUnderTest } from "../project/under-test.js";
import type { Variant } from "../run/variant.js";
import { RatchetError } from "../util/errors.js";

/** One version of the skill under test: the active one, or a candidate. */
export interface Version {
  skill: Skill;
  variant: Variant;
  /** Null for the active version. */
  candidate: string | null;
}

/** The cells on which every version of a skill is judged. */
export interface Baseline {
  underTest: SkillUnderTest;
  own: Cell[];
  /** The `without` arm. */
  bare: Cell[];
}

export async function baselineOf(project: Project, skill: Skill): Promise<Baseline> {
  const underTest = await skillUnderTest(project, skill);
  const cases = gradedCases(project, underTest.suite);
  if (cases.length === 0) {
    throw new RatchetError("input", `No case of ${skill.name} can pass or fail, so no change could be proved.`, {
      file: underTest.suite.cases[0]?.file,
      fix: whyUngraded(project, underTest.suite),
    });
  }
  return {
    underTest,
    own: cellsOf(underTest, ["alone", "together"], cases),
    bare: cellsOf(underTest, ["without"], cases),
  };
}

/** Whether a cell fails often enough to be worth a change: more than once, and about a third of the time or more. */
export function isFailing(variant: Variant, cell: Cell): boolean {
  const { passed, failed } = variant.count(cell);
  return failed > 0 && (passed === 0 || (failed > 1 && failed >= 0.3 * (passed + failed)));
}

export function isMeasured(variant: Variant, cell: Cell): boolean {
  return variant.trials(cell).some((trial) => trial.outcome !== "error");
}
