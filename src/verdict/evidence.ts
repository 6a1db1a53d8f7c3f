import type { ComparedCell, Evidence } from "../core/evidence.js";
import { meanDifference } from "../gate/interval.js";
import type { GateResult, GuardResult } from "../gate/types.js";
import type { Cell } from "../project/subject.js";
import { neverTogether } from "../run/measure.js";
import { armsOf, cellCounts, costOf, meanOf, neverLoadedWith, rateOf, triggersOf } from "../run/summary.js";
import { listed, plural } from "../util/text.js";
import type { Sandbox } from "../workspace/sandbox.js";
import type { Baseline } from "./baseline.js";
import type { Comparison } from "./compare.js";

type Result = Omit<GuardResult, "verdict"> & Partial<Pick<GateResult, "heldoutGain">>;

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
          bare.side,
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
    missable: result.missable,
    trialsToSettle: result.trialsToSettle,
  };
}

function comparedCells({ causes, retried, skipped }: Result, { cells, base, candidate }: Comparison): ComparedCell[] {
  const marks = new Map<number, ComparedCell["mark"]>();
  for (const index of skipped) marks.set(index, "skipped");
  for (const index of retried) marks.set(index, "retried");
  for (const cause of causes) {
    if (cause.kind === "gain" || cause.kind === "broke") {
      for (const index of cause.cells) marks.set(index, cause.kind === "gain" ? "improved" : "broke");
    }
  }
  return cells
    .map((cell, index) => ({
      ...cell.name,
      before: cellCounts(base, cell),
      after: cellCounts(candidate, cell),
      mark: marks.get(index) ?? null,
    }))
    .filter((_row, index) => [base, candidate].some((side) => side.trials(cells[index] as Cell).length > 0));
}

/** What a verdict does not show. */
export function limitsOf(
  evidence: Evidence,
  { subject, own, neighbours }: Baseline,
  comparison: Comparison,
  sandbox: Sandbox,
): string[] {
  const { skill, suite, bindings } = subject;
  const { heldout, missable } = evidence;
  const cases = new Set(own.map((cell) => cell.case)).size;
  const untested = Object.keys(bindings.neighbours).filter(
    (name) => !neighbours.some((cell) => cell.name.skill === name),
  );
  const strangers = neverLoadedWith(comparison.candidate, comparison.cells, skill.name) ?? [];
  const skipped = evidence.cells.filter((cell) => cell.mark === "skipped").length;
  const runsCode = suite.cases.some((each) => each.checks.some((check) => check.kind === "run"));
  const inPoints = (drop: number): number => Math.round(drop * 100);
  return [
    missable &&
      `A loss of up to ${inPoints(missable.oneCase)} points on one case, or ${inPoints(missable.overall)} across all, could have gone unseen.`,
    `It speaks of ${plural(cases, "case")}, on ${bindings.model ?? "this agent"}, and of no other model.`,
    heldout.cases === 0 &&
      "There are no held-out cases, so nothing shows that it carries over to cases that its author did not see.",
    heldout.gained === false && "No gain showed on held-out cases, so it may not carry over to new ones.",
    suite.cases.every((each) => each.applies) &&
      "No case tests that the skill stays out of requests that are not its own.",
    cases < suite.cases.length &&
      `It leaves out ${plural(suite.cases.length - cases, "case")} that no gating check can grade.`,
    untested.length > 0 &&
      `Harm to ${listed(untested)} would not show, for lack of a readable suite with graded cases.`,
    strangers.length > 0 && neverTogether(skill.name, strangers),
    skipped > 0 &&
      `${plural(skipped, "case")} of co-deployed skills never loaded this skill, and did not run on the candidate.`,
    sandbox.kind === "none" &&
      (sandbox.shell || runsCode) &&
      "Commands ran with no sandbox, so code from the agent could have read the suite.",
    sandbox.kind === "none" &&
      !sandbox.shell &&
      suite.settings.builtinTools.includes("shell") &&
      "With no sandbox on the machine, the agent had no shell.",
  ].filter((limit) => typeof limit === "string");
}
