import type { Mode } from "../core/candidate.js";
import type { Arm } from "../core/evidence.js";
import type { Case } from "../core/suite.js";
import { didYouMean } from "../parse/suggest.js";
import { type Cell, cellsOf, type SkillUnderTest } from "../project/under-test.js";
import { requireBudget } from "../run/estimate.js";
import { fill, type Measured, recordMeasurement } from "../run/measure.js";
import type { Run } from "../run/run.js";
import { Variant } from "../run/variant.js";
import { RatchetError } from "../util/errors.js";

export interface Selection {
  arms: readonly Arm[];
  /** Case ids and tags. With neither, the whole suite. */
  cases?: string[];
  tags?: string[];
}

export interface Evaluation {
  underTest: SkillUnderTest;
  cells: Cell[];
  mode: Mode;
}

/** Which of `all` the ids and tags choose. It throws for one that names none of them. */
export function caseFilter(all: Case[], { cases = [], tags = [] }: Omit<Selection, "arms">): (item: Case) => boolean {
  const known = { case: all.map(({ id }) => id), tag: all.flatMap((item) => item.tags) };
  for (const [noun, names] of [["case", cases] as const, ["tag", tags] as const]) {
    const unknown = names.find((name) => !known[noun].includes(name));
    if (unknown === undefined) continue;
    throw new RatchetError("input", `There is no ${noun} "${unknown}".`, { fix: didYouMean(unknown, known[noun]) });
  }
  const whole = cases.length + tags.length === 0;
  return (item) => whole || cases.includes(item.id) || item.tags.some((tag) => tags.includes(tag));
}

export function planEvaluations(skills: SkillUnderTest[], selection: Selection): Evaluation[] {
  const all = skills.flatMap(({ suite }) => suite.cases);
  const isChosen = caseFilter(all, selection);
  const mode: Mode = selection.cases?.length || selection.tags?.length ? "manual" : "eval";
  return skills
    .map((underTest) => ({
      underTest,
      mode,
      cells: cellsOf(underTest, selection.arms, underTest.suite.cases.filter(isChosen)),
    }))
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
  for (const { underTest } of run.project.config.judge ? [] : evaluations) {
    if (underTest.suite.cases.some(({ checks }) => checks.some(({ kind }) => kind !== "judge"))) continue;
    const message = `${underTest.skill.name} has no scripted check and there is no \`judge\`, so its answers will be paid for and not graded.`;
    run.emit({ type: "note", level: "warning", message });
  }
  return run.each(evaluations, async ({ underTest, cells, mode }) => {
    const variant = new Variant();
    await fill(run, underTest.skill.name, variant, cells);
    const measured = await recordMeasurement(run, underTest, variant, cells, mode);
    return { name: underTest.skill.name, version: underTest.skill.version, ...measured };
  });
}
