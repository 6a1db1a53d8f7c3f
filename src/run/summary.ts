import {
  ARMS,
  type ArmSummary,
  type Arms,
  type CellCounts,
  type Cost,
  type Counts,
  type Triggers,
} from "../core/evidence.js";
import type { Outcome } from "../core/grade.js";
import { scoreOf } from "../gate/count.js";
import { wilson } from "../gate/interval.js";
import { isGraded } from "../gate/trials.js";
import type { Cell } from "../project/under-test.js";
import type { Trial } from "../trial/dispatcher.js";
import type { Variant } from "./variant.js";

const FIELD = { pass: "passed", fail: "failed", error: "errors", ungraded: "ungraded" } as const;

export function meanOf(values: readonly number[]): number | null {
  return values.length > 0 ? tidy(values.reduce((sum, value) => sum + value, 0) / values.length) : null;
}

/** Drops the noise of floating point, so that 1 - 0.4 is stored as 0.6. */
export function tidy(value: number): number {
  return Math.round(value * 1e9) / 1e9;
}

/** Null when the side has no graded trial of the cell. */
export function rateOf(variant: Variant, cell: Cell): number | null {
  const { passed, failed } = variant.count(cell);
  return passed + failed > 0 ? passed / (passed + failed) : null;
}

export function cellCounts(variant: Variant, cell: Cell): CellCounts {
  const trials = variant.trials(cell);
  const counts = countsOf(trials.map((trial) => trial.outcome));
  const first = (...outcomes: Outcome[]): Trial | undefined =>
    outcomes
      .map((outcome) => trials.find((trial) => trial.outcome === outcome && (trial.kept || trial.error)))
      .find(Boolean);
  const reported = trials.filter((trial) => trial.loaded);
  return {
    ...counts,
    loaded: reported.length > 0 ? reported.filter((trial) => trial.loaded?.includes(cell.name.skill)).length : null,
    ...(variant.tally(cell).checks && { score: tidy(scoreOf(variant.tally(cell))) }),
    why: first("fail", "error", "ungraded")?.why.slice(0, 3) ?? [],
    transcript: first(counts.passed > counts.failed ? "pass" : "fail", "ungraded", "error")?.transcript ?? null,
  };
}

export function armsOf(variant: Variant, cells: Cell[]): Arms {
  const present = ARMS.map((arm) => [arm, cells.filter((cell) => cell.name.arm === arm)] as const);
  return Object.fromEntries(
    present.filter(([, own]) => own.length > 0).map(([arm, own]) => [arm, armSummary(variant, own)]),
  );
}

/** Each cell weighs the same, however many trials the gate spent on it. */
export function costOf(variant: Variant, cells: Cell[]): Cost {
  const measured = cells
    .map((cell) => variant.trials(cell).filter((trial) => trial.transcript))
    .filter((trials) => trials.length > 0);
  const mean = (value: (trial: Trial) => number): number =>
    meanOf(measured.map((trials) => meanOf(trials.map(value)) ?? 0)) ?? 0;
  return {
    tokens: Math.round(mean((trial) => trial.agentTokens ?? trial.tokens)),
    usd: measured.some((trials) => trials.some((trial) => trial.usd === null)) ? null : mean((trial) => trial.usd ?? 0),
    ms: Math.round(mean((trial) => trial.ms)),
  };
}

/** Null where the agent had no choice, or does not say what it loaded. */
export function triggersOf(variant: Variant, cells: Cell[]): Triggers | null {
  const rows = cells
    .filter((cell) => cell.name.arm !== "without")
    .map((cell) => ({ ...cell.name, trials: variant.trials(cell).filter((trial) => trial.chose && trial.loaded) }))
    .filter((row) => row.trials.length > 0)
    .map((row) => ({
      ...row,
      rate: row.trials.filter((trial) => trial.loaded?.includes(row.skill)).length / row.trials.length,
    }));
  if (rows.length === 0) return null;
  const wanted = rows.filter((row) => row.applies);
  const loads = (some: typeof rows): number => some.reduce((sum, row) => sum + row.rate, 0);
  const ids = (some: typeof rows): string[] => [...new Set(some.map((row) => row.case))];
  const found = new Set(ids(wanted.filter((row) => row.rate > 0)));
  return {
    precision: loads(rows) > 0 ? tidy(loads(wanted) / loads(rows)) : null,
    recall: meanOf(wanted.map((row) => row.rate)),
    falsePositives: ids(rows.filter((row) => !row.applies && row.rate > 0)),
    missed: ids(wanted).filter((id) => !found.has(id)),
  };
}

export const isNeverLoaded = (variant: Variant, cells: Cell[]): boolean => triggersOf(variant, cells)?.recall === 0;

/** The neighbours that were installed with the skill and never loaded in the same trial. Null if that is unknown. */
export function neverLoadedWith(variant: Variant, cells: Cell[], skill: string): string[] | null {
  const together = cells.filter((cell) => cell.name.arm === "together");
  const loads = together.flatMap((cell) =>
    variant.trials(cell).flatMap((trial) => (trial.loaded ? [trial.loaded] : [])),
  );
  if (loads.length === 0) return null;
  const met = new Set(loads.filter((names) => names.includes(skill)).flat());
  const installed = [...new Set(together.map((cell) => cell.members))].flat().map((member) => member.name);
  return [...new Set(installed)].filter((name) => name !== skill && !met.has(name));
}

function countsOf(outcomes: Outcome[]): Counts {
  const counts = { passed: 0, failed: 0, errors: 0, ungraded: 0 };
  for (const outcome of outcomes) counts[FIELD[outcome]]++;
  return counts;
}

function armSummary(variant: Variant, cells: Cell[]): ArmSummary {
  const trials = cells.flatMap((cell) => variant.trials(cell));
  const graded = cells.map((cell) => variant.trials(cell).filter(isGraded)).filter((own) => own.length > 0);
  const passes = graded.map((own) => own.map((trial) => Number(trial.outcome === "pass")));
  const mean = meanOf(passes.map((own) => meanOf(own) ?? 0));
  // The number of trials that a plain average would need to be as exact as this mean of cell means.
  const worth = passes.length ** 2 / passes.reduce((sum, own) => sum + 1 / own.length, 0);
  return {
    ...countsOf(trials.map((trial) => trial.outcome)),
    mean,
    sd: mean === null ? null : spreadOf(passes),
    interval: mean === null ? null : wilson({ passed: mean * worth, failed: (1 - mean) * worth }),
    cost: costOf(variant, cells),
    judgments: countsOf(trials.flatMap((trial) => trial.judgments)),
  };
}

/** The sample deviation of the pass rate over the repeats that every cell has. With one repeat there is none. */
function spreadOf(passes: number[][]): number | null {
  const repeats = passes.reduce((least, own) => Math.min(least, own.length), Number.POSITIVE_INFINITY);
  if (repeats < 2) return null;
  const rates = Array.from({ length: repeats }, (_, repeat) => meanOf(passes.map((own) => own[repeat] ?? 0)) ?? 0);
  const mean = meanOf(rates) ?? 0;
  return tidy(Math.sqrt(rates.reduce((sum, rate) => sum + (rate - mean) ** 2, 0) / (repeats - 1)));
}
