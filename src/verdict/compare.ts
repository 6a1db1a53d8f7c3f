import { boundHash } from "../core/bindings.js";
import type { Skill } from "../core/skill.js";
import { guard } from "../gate/guard.js";
import type { Plan } from "../gate/plan.js";
import type { Ask, GateCell, GuardInput, GuardResult, Repeats } from "../gate/types.js";
import type { Cell } from "../project/under-test.js";
import { drive, type Source } from "../run/source.js";
import type { Slot, Variant } from "../run/variant.js";
import { canonical } from "../util/hash.js";
import { recheckFailures } from "./recheck.js";

/** Two sides, and the cells on which the gate compares them. */
export interface Comparison {
  /** The skills that differ between the sides, as [base, candidate]. */
  changed: [Skill, Skill][];
  cells: Cell[];
  base: Variant;
  candidate: Variant;
  /** The `without` arm's cells, and the side that holds their trials. */
  bare?: { cells: Cell[]; variant: Variant };
  /** What earlier repeats have shown. With none, the gate goes by the cells. */
  seen?: () => Repeats;
}

/** Runs one of the gate's procedures on real trials. */
export function compare<Answer>(
  source: Source,
  scope: string,
  comparison: Comparison,
  procedure: (input: GuardInput) => Plan<Ask, Answer>,
): Promise<Answer> {
  const { changed, cells, base, candidate, bare } = comparison;
  const bareOf = new Map(bare?.cells.map((cell) => [cell.case, cell]));
  const slotOf = (ask: Ask): Slot => {
    const cell = cells[ask.cell] as Cell;
    if (ask.side !== "without") return { variant: ask.side === "base" ? base : candidate, cell };
    return { variant: bare?.variant ?? base, cell: bareOf.get(cell.case) as Cell };
  };
  const input = {
    cells: gateCells(source, comparison),
    seen: comparison.seen?.(),
    repeats: source.config.repeats,
    seed: source.seed(changed.flatMap((pair) => pair.map((skill) => skill.version)).join(" ")),
  };
  return drive(
    source,
    scope,
    procedure(input),
    slotOf,
    changed.map(([skill]) => skill.name),
  );
}

export async function guardChange(source: Source, scope: string, comparison: Comparison): Promise<GuardResult> {
  await recheckFailures(source, scope, comparison);
  return compare(source, scope, comparison, guard);
}

/** The held-out cases that a candidate was run on. Each such consultation wears the case a little. */
export function consulted({ cells, candidate }: Pick<Comparison, "cells" | "candidate">): string[] {
  const used = cells.filter((cell) => cell.name.set === "heldout" && candidate.fresh(cell).length > 0);
  return [...new Set(used.map((cell) => boundHash(cell.case.hash)))].sort();
}

export function gateCells({ config }: Pick<Source, "config">, comparison: Comparison): GateCell[] {
  const { changed, cells, base, candidate, bare } = comparison;
  const bareOf = new Map(bare?.cells.map((cell) => [cell.case, cell]));
  const names = changed.map(([skill]) => skill.name);
  const { agent } = config;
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
      critical: cell.case.tags.includes("critical"),
      base: base.tally(cell),
      candidate: candidate.tally(cell),
      without: without && bare?.variant.tally(without),
      onlyIfLoaded: hidden && !own,
      loaded: base.trials(cell).some((trial) => trial.loaded?.some((name) => names.includes(name))),
    };
  });
}
