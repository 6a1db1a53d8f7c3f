import type { Project } from "../project/project.js";
import { type Range, requireBudget } from "../run/estimate.js";
import type { Run } from "../run/run.js";
import { type Baseline, baselineTrials } from "./baseline.js";

// Rough sizes from the gate's benchmark: trials for a candidate that is screened out, and for each cell in a guard.
const SCREEN_TRIALS = 20;
const GUARD_TRIALS_A_CELL = 6;

/** The trials of one skill's loop, or with one attempt of one proposal: from nothing to fix, to a guard for every attempt. */
export function loopTrials(project: Project, baseline: Baseline, attempts: number): Range {
  const { own, neighbours } = baseline;
  const candidate = SCREEN_TRIALS + (own.length + neighbours.length) * GUARD_TRIALS_A_CELL;
  const { repeats } = project.config;
  return {
    least: own.length * repeats,
    most: baselineTrials(project, baseline) + neighbours.length * repeats + attempts * candidate,
  };
}

export function requireBaseline(run: Run, { subject, own, bare }: Baseline): void {
  requireBudget(run, [...own, ...bare], `the baseline of ${subject.skill.name}`);
}
