import { boundHash } from "../core/bindings.js";
import type { Skill } from "../core/skill.js";
import { guard } from "../gate/guard.js";
import type { Plan } from "../gate/plan.js";
import type { Ask, GateCell, GuardInput, GuardResult } from "../gate/types.js";
import type { Project } from "../project/project.js";
import type { Cell } from "../project/subject.js";
import type { Run } from "../run/run.js";
import type { Side, Slot } from "../run/side.js";
import { canonical } from "../util/hash.js";

/** Two sides, and the cells on which the gate compares them. */
export interface Comparison {
  /** The skills that differ between the sides, as [base, candidate]. */
  changed: [Skill, Skill][];
  cells: Cell[];
  base: Side;
  candidate: Side;
  /** The `without` arm's cells, and the side that holds their trials. */
  bare?: { cells: Cell[]; side: Side };
}

/** Runs one of the gate's procedures on real trials. */
export function compare<Answer>(
  run: Run,
  scope: string,
  comparison: Comparison,
  procedure: (input: GuardInput) => Plan<Ask, Answer>,
): Promise<Answer> {
  const { changed, cells, base, candidate, bare } = comparison;
  const bareOf = new Map(bare?.cells.map((cell) => [cell.case, cell]));
  const slotOf = (ask: Ask): Slot => {
    const cell = cells[ask.cell] as Cell;
    if (ask.side !== "without") return { side: ask.side === "base" ? base : candidate, cell };
    return { side: bare?.side ?? base, cell: bareOf.get(cell.case) as Cell };
  };
  const input = {
    cells: gateCells(run.project, comparison, bareOf),
    repeats: run.project.config.repeats,
    seed: run.seed(changed.flatMap((pair) => pair.map((skill) => skill.version)).join(" ")),
  };
  return run.drive(
    scope,
    procedure(input),
    slotOf,
    changed.map(([skill]) => skill.name),
  );
}

export function guardSides(run: Run, scope: string, comparison: Comparison): Promise<GuardResult> {
  return compare(run, scope, comparison, guard);
}

/** The held-out cases that a candidate was run on. Each such consultation wears the case a little. */
export function consulted({ cells, candidate }: Comparison): string[] {
  const used = cells.filter((cell) => cell.name.set === "heldout" && candidate.trials(cell).length > 0);
  return [...new Set(used.map((cell) => boundHash(cell.case.hash)))].sort();
}

function gateCells(
  project: Project,
  { changed, cells, base, bare }: Comparison,
  bareOf: Map<Cell["case"], Cell>,
): GateCell[] {
  const names = changed.map(([skill]) => skill.name);
  const { agent } = project.config;
  // An agent that never opens a skill sees only its front matter. Others may read it without saying so.
  const hidden =
    agent?.loading === "on-demand" &&
    !["command", "codex"].includes(agent.provider) &&
    changed.every(
      ([before, after]) =>
        before.description === after.description && canonical(before.frontMatter) === canonical(after.frontMatter),
    );
  return cells.map((cell) => {
    const { skill, set, applies, arm } = cell.name;
    const own = names.includes(skill);
    const without = arm === "alone" ? bareOf.get(cell.case) : undefined;
    return {
      case: `${skill}/${cell.name.case}`,
      set: own ? set : "neighbour",
      applies,
      base: base.count(cell),
      without: without && bare?.side.count(without),
      onlyIfLoaded: hidden && !own,
      loaded: base.trials(cell).some((trial) => trial.loaded?.some((name) => names.includes(name))),
    };
  });
}
