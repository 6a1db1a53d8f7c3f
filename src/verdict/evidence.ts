import type { ComparedCell, Evidence } from "../core/evidence.js";
import { checkOf, copyOf, rate } from "../gate/count.js";
import { meanDifference } from "../gate/interval.js";
import type { Cell } from "../project/under-test.js";
import { neverTogether } from "../run/measure.js";
import { armsOf, cellCounts, costOf, meanOf, neverLoadedWith, rateOf, triggersOf } from "../run/summary.js";
import { listed, plural } from "../util/text.js";
import type { Sandbox } from "../workspace/sandbox.js";
import type { Baseline } from "./baseline.js";
import type { Comparison } from "./compare.js";
import type { Result } from "./reasons.js";

export function evidenceOf(result: Result, comparison: Comparison, own: Cell[]): Evidence {
  const { base, candidate, bare } = comparison;
  const both = own.filter((cell) => rateOf(base, cell) !== null && rateOf(candidate, cell) !== null);
  const gainOf = (cells: Cell[]): number | null =>
    meanOf(cells.map((cell) => (rateOf(candidate, cell) ?? 0) - (rateOf(base, cell) ?? 0)));
  const heldout = [...new Set(own.filter((cell) => cell.name.set === "heldout").map((cell) => cell.case))];
  const interval = meanDifference(heldout.flatMap((each) => gainOf(both.filter((cell) => cell.case === each)) ?? []));
  const compared = new Set(both.map((cell) => cell.case));
  return {
    cells: comparedCells(result, comparison),
    before: {
      ...(bare &&
        armsOf(
          bare.variant,
          bare.cells.filter((cell) => compared.has(cell.case)),
        )),
      ...armsOf(base, both),
    },
    after: armsOf(candidate, both),
    // A candidate that ended early ran only where the base fails, and a mean over those cells would flatter it.
    gain: own.every((cell) => candidate.trials(cell).length > 0) ? gainOf(both) : null,
    heldout: {
      cases: heldout.length,
      gained: result.heldoutGain ?? null,
      interval: interval && { low: interval.low, high: interval.high },
    },
    triggers: { before: triggersOf(base, own), after: triggersOf(candidate, own) },
    cost: { before: costOf(base, both), after: costOf(candidate, both) },
    missable: result.missable ?? null,
    trialsToSettle: result.trialsToSettle ?? null,
    steady: result.steady,
    ...(result.causes.some(({ kind }) => kind === "worse-than-without") && { behindNoSkill: true }),
  };
}

export function comparedCells(result: Result, comparison: Comparison): ComparedCell[] {
  const { causes, retried = [], skipped = [], steady } = result;
  const { cells, base, candidate } = comparison;
  const marks = new Map<number, ComparedCell["mark"]>();
  for (const index of skipped) marks.set(index, "skipped");
  for (const index of retried) marks.set(index, "retried");
  for (const cause of causes) {
    if (cause.kind !== "gain" && cause.kind !== "broke") continue;
    for (const index of cause.cells) {
      if (marks.get(index) !== "broke") marks.set(index, cause.kind === "gain" ? "improved" : "broke");
    }
  }
  return cells
    .map((cell, index) => ({
      ...cell.name,
      before: cellCounts(base, cell),
      after: cellCounts(candidate, cell),
      mark: marks.get(index) ?? null,
      ...movedChecks(comparison, cell, marks.get(index), steady ? 0.05 : 0.4),
    }))
    .filter((_row, index) => [base, candidate].some((variant) => variant.trials(cells[index] as Cell).length > 0));
}

/** The single checks behind a cell's mark. */
function movedChecks(
  { base, candidate }: Comparison,
  cell: Cell,
  mark: ComparedCell["mark"] | undefined,
  least: number,
): Pick<ComparedCell, "checks"> {
  if ((mark !== "improved" && mark !== "broke") || !candidate.tally(cell).checks) return {};
  const [before, after] = [copyOf(base.tally(cell)), copyOf(candidate.tally(cell))];
  const names = [...candidate.trials(cell), ...base.trials(cell)].find(({ checks }) => checks.length > 0)?.checks;
  const moved = (sign: number): string[] =>
    (after.checks ?? []).flatMap((count, check) =>
      sign * (rate(count) - rate(checkOf(before, check))) >= least ? (names?.[check] ?? `check ${check + 1}`) : [],
    );
  return { checks: { mended: moved(1), broke: mark === "broke" ? moved(-1) : [] } };
}

/** What a verdict does not show. `guarded` names the co-deployed skills that have cases to guard. */
export function limitsOf(
  evidence: Evidence,
  { underTest, own }: Baseline,
  comparison: Comparison,
  guarded: Set<string>,
  sandbox: Sandbox,
): string[] {
  const { skill, suite, bindings } = underTest;
  const { heldout, missable } = evidence;
  const cases = new Set(own.map((cell) => cell.case)).size;
  const untested = Object.keys(bindings.neighbours).filter((name) => !guarded.has(name));
  const strangers = neverLoadedWith(comparison.candidate, comparison.cells, skill.name) ?? [];
  const skipped = evidence.cells.filter((cell) => cell.mark === "skipped").length;
  const runsCode = suite.cases.some((each) => each.checks.some((check) => check.kind === "run"));
  const hasShell = suite.settings.builtinTools.includes("shell");
  const inPoints = (drop: number): number => Math.round(drop * 100);
  return [
    missable &&
      `A loss of up to ${inPoints(missable.oneCase)} points on one case, or ${inPoints(missable.overall)} across all, could have gone unseen.`,
    evidence.steady &&
      "The model gave the same result on every repeat, so most cases ran only once or twice. A case that now fails only some of the time could have gone unseen.",
    `It speaks of ${plural(cases, "case")}, on ${bindings.model ?? "this agent"}, and of no other model.`,
    heldout.cases === 0 &&
      "There are no held-out cases, so nothing shows that it carries over to cases that its author did not see.",
    heldout.gained === false && "No gain showed on held-out cases, so it may not carry over to new ones.",
    suite.cases.every((each) => each.applies) &&
      "No case tests that the skill stays out of requests that are not its own.",
    cases < suite.cases.length &&
      `It leaves out ${plural(suite.cases.length - cases, "case")} that no gating check can grade.`,
    untested.length > 0 && `Harm to ${listed(untested)} would not show, for lack of a suite with graded cases.`,
    strangers.length > 0 && neverTogether(skill.name, strangers),
    skipped > 0 &&
      `${plural(skipped, "case")} of co-deployed skills never loaded this skill, and did not run on the candidate.`,
    sandbox.kind === "none" &&
      ((sandbox.shell && hasShell) || runsCode) &&
      "Commands ran with no sandbox, so code from the agent could have read the suite.",
    sandbox.kind === "none" && !sandbox.shell && hasShell && "With no sandbox on the machine, the agent had no shell.",
  ].filter((limit) => typeof limit === "string");
}
