import type { Skill } from "../core/skill.js";
import type { Project } from "../project/project.js";
import { type Cell, cellsOf, gradedCases, neighbourCells, type Subject } from "../project/subject.js";
import { fill } from "../run/measure.js";
import type { Run } from "../run/run.js";
import { Side } from "../run/side.js";
import { RatchetError } from "../util/errors.js";

/** One version of the skill under test: the active one, or a candidate. */
export interface Version {
  skill: Skill;
  side: Side;
  /** Null for the active version. */
  candidate: string | null;
}

/** The cells on which every candidate of a skill is judged in one run, and the trials that they all share. */
export interface Baseline {
  subject: Subject;
  own: Cell[];
  neighbours: Cell[];
  /** The `without` arm. Its trials are on the active version's side. */
  bare: Cell[];
  active: Version;
}

export function versionOf(skill: Skill, candidate: string | null): Version {
  return { skill, side: new Side([skill]), candidate };
}

export async function baselineOf(project: Project, subject: Subject): Promise<Baseline> {
  const cases = gradedCases(project, subject.suite);
  if (cases.length === 0) {
    const { name } = subject.skill;
    throw new RatchetError("input", `No case of ${name} can pass or fail, so no change could be proved.`, {
      file: subject.suite.cases[0]?.file,
      fix: `Add scripted checks (\`ratchet cases draft ${name}\` helps), or name a \`judge\` in ratchet.yaml and set \`judge: {gates: true}\` in suites/${name}/suite.yaml.`,
    });
  }
  return {
    subject,
    own: cellsOf(subject, ["alone", "together"], cases),
    neighbours: await neighbourCells(project, subject),
    bare: cellsOf(subject, ["without"], cases),
    active: versionOf(subject.skill, null),
  };
}

/** The trials that come before any candidate's. */
export function baselineTrials({ config }: Project, { own, bare }: Baseline): number {
  return (own.length + bare.length) * config.repeats;
}

/**
 * Finds a version's failures. These trials choose where to look and never count as proof.
 * Trials that the gate already ran on this version serve as well as new ones.
 */
export async function discover(run: Run, { subject, own }: Baseline, { side }: Version): Promise<void> {
  const scope = subject.skill.name;
  const { repeats } = run.project.config;
  await fill(run, scope, side, own);
  if (!run.stopped) await fill(run, scope, side, own, { again: true, phase: "retry" });
  // Among many cells, a sound one will fail once. An improver should not be paid to mend that.
  const doubtful = own.filter(
    (cell) => cell.name.set === "regression" && side.count(cell).failed === 1 && !isFailing(side, cell),
  );
  if (!run.stopped) await fill(run, scope, side, doubtful, { repeats: 2 * repeats, phase: "confirm" });
}

/** Runs the `without` arm, which only a skill with something to fix needs. */
export function measureWithout(run: Run, { subject, active, bare }: Baseline): Promise<void> {
  return fill(run, subject.skill.name, active.side, bare, { phase: "without" });
}

/** Whether a cell fails often enough to be worth a change: more than once, and about a third of the time or more. */
export function isFailing(side: Side, cell: Cell): boolean {
  const { passed, failed } = side.count(cell);
  return failed > 0 && (passed === 0 || (failed > 1 && failed >= 0.3 * (passed + failed)));
}

export function isMeasured(side: Side, cell: Cell): boolean {
  return side.trials(cell).some((trial) => trial.outcome !== "error");
}
