import type { z } from "zod";
import type { Mode } from "../core/candidate.js";
import type { MeasuredCell } from "../core/evidence.js";
import type { Measurement } from "../core/record.js";
import { withLoaded } from "../project/bindings.js";
import { whyUngraded } from "../project/criteria.js";
import type { Project } from "../project/project.js";
import { type Cell, cellsOf, gradedCases, type SkillUnderTest } from "../project/under-test.js";
import { listed, plural } from "../util/text.js";
import type { Run } from "./run.js";
import type { Source } from "./source.js";
import { armsOf, cellCounts, meanOf, neverLoadedWith, rateOf, triggersOf } from "./summary.js";
import type { Variant } from "./variant.js";

const FINDINGS_SHOWN = 3;

export type Measured = z.infer<typeof Measurement> & { cells: MeasuredCell[] };

/**
 * Runs trials until each cell has `repeats` of them. A whole round of cells comes before the next,
 * so that one cell's repeats are apart in time. `again` also replaces trials that were errors.
 */
export async function fill(
  source: Source,
  scope: string,
  variant: Variant,
  cells: Cell[],
  { repeats = source.config.repeats, again = false, phase = "measure" } = {},
): Promise<void> {
  const missing = cells.map(
    (cell) => repeats - variant.trials(cell).filter((trial) => !again || trial.outcome !== "error").length,
  );
  const rounds = Array.from({ length: repeats }, (_, round) =>
    cells.filter((_cell, index) => (missing[index] ?? 0) > round),
  );
  const slots = rounds.flat().map((cell) => ({ variant, cell }));
  if (slots.length === 0) return;
  // A missing agent or key is said before any progress.
  await source.open();
  source.emit({ type: "phase", skill: scope, phase, planned: slots.length });
  await source.trials(scope, phase, slots);
}

/** Sums up the active skill's trials and records them, unless there is nothing to say. */
export async function recordMeasurement(
  run: Run,
  underTest: SkillUnderTest,
  variant: Variant,
  cells: Cell[],
  mode: Mode,
  repeats = run.config.repeats,
): Promise<Measured> {
  const { project } = run;
  const measured = summarise(project, underTest, variant, cells, repeats);
  const { cells: detail, ...summary } = measured;
  if (!cells.some((cell) => variant.fresh(cell).some((trial) => trial.outcome !== "error"))) return measured;

  const present = new Set(cells.map(({ name }) => `${name.arm} ${name.case}`));
  const owed = cellsOf(underTest, ["alone", "together"], gradedCases(project, underTest.suite));
  const withSkill = cells.filter((cell) => cell.name.arm !== "without").flatMap((cell) => variant.trials(cell));
  run.record({
    type: "measurement",
    run: run.id,
    skill: underTest.skill.name,
    mode,
    bindings: withLoaded(
      project,
      run.bound(underTest.bindings),
      withSkill.flatMap(({ loaded }) => loaded ?? []),
    ),
    sandbox: (await run.roles.sandbox()).kind,
    commit: await run.commit,
    whole: owed.every(({ name }) => present.has(`${name.arm} ${name.case}`)),
    ...summary,
    detail: { cells: detail, tools: [...new Set(withSkill.flatMap((trial) => trial.tools))].sort() },
  });
  return measured;
}

function summarise(
  project: Project,
  underTest: SkillUnderTest,
  variant: Variant,
  cells: Cell[],
  repeats: number,
): Measured {
  const rows = cells.map((cell) => ({ ...cell.name, ...cellCounts(variant, cell) }));
  const withSkill = rows.filter((row) => row.arm !== "without");
  const graded = rows.some((row) => row.passed + row.failed > 0);
  const ran = rows.every((row) => row.passed + row.failed + row.ungraded >= repeats);
  const measured = {
    arms: armsOf(variant, cells),
    lift: liftOf(variant, cells),
    failing: [...new Set(withSkill.filter((row) => row.failed > row.passed).map((row) => row.case))],
    complete: ran && graded,
    triggers: triggersOf(variant, cells),
    cells: rows,
  };
  const notes = notesOf(underTest, measured, neverLoadedWith(variant, cells, underTest.skill.name) ?? []);
  return { ...measured, notes: ran && !graded ? [whyUngraded(project, underTest.suite), ...notes] : notes };
}

function liftOf(variant: Variant, cells: Cell[]): number | null {
  const bare = new Map(
    cells.filter((cell) => cell.name.arm === "without").map((cell) => [cell.case, rateOf(variant, cell)]),
  );
  const arm = cells.some((cell) => cell.name.arm === "alone") ? "alone" : "together";
  return meanOf(
    cells
      .filter((cell) => cell.name.arm === arm)
      .flatMap((cell) => {
        const [without, withSkill] = [bare.get(cell.case) ?? null, rateOf(variant, cell)];
        return without === null || withSkill === null ? [] : [withSkill - without];
      }),
  );
}

function notesOf(
  { skill, suite }: SkillUnderTest,
  { cells, triggers }: Omit<Measured, "notes">,
  strangers: string[],
): string[] {
  const errors = cells.filter((cell) => cell.errors > 0);
  const ungraded = new Set(cells.filter((cell) => cell.ungraded > 0).map((cell) => cell.case));
  for (const cell of cells) if (cell.passed + cell.failed > 0) ungraded.delete(cell.case);
  const count = errors.reduce((sum, cell) => sum + cell.errors, 0);
  return [
    ...suite.findings
      .slice(0, FINDINGS_SHOWN)
      .map(({ file, line, message }) => `${file ?? skill.name}${line ? `:${line}` : ""}: ${message}`),
    suite.findings.length > FINDINGS_SHOWN &&
      `\`ratchet explain ${skill.name}\` lists ${suite.findings.length - FINDINGS_SHOWN} more findings about the suite.`,
    count > 0 &&
      `${plural(count, "trial")} ended in an error, which is neither a pass nor a failure. ${errors.find((cell) => cell.failed === 0)?.why[0] ?? ""}`.trim(),
    triggers?.recall === 0 &&
      `${skill.name} was never loaded on a case that it applies to. Mend its description before its body.`,
    strangers.length > 0 && neverTogether(skill.name, strangers),
    ungraded.size > 0 &&
      `Ungraded, so neither passed nor failed: ${listed([...ungraded])}. ${cells.find((cell) => ungraded.has(cell.case))?.why[0] ?? "A case needs a scripted check under `expected`."}`,
    !suite.cases.some((each) => each.set === "heldout") &&
      "There are no held-out cases, so nothing here speaks of cases beyond these.",
  ].filter((note) => note !== false);
}

export function neverTogether(skill: string, neighbours: string[]): string {
  return `${skill} was installed with ${listed(neighbours)}, but they were never loaded together, so a conflict between their instructions would not show.`;
}
