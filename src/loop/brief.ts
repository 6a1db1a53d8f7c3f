import type { Attempt, Brief, Example } from "../core/proposal.js";
import { describeCheck } from "../grade/describe.js";
import { exampleOf } from "../improver/example.js";
import { loadTranscript } from "../ledger/transcripts.js";
import { cellsOfLoss } from "../night/blame.js";
import type { Climb, Ruling } from "../night/climb.js";
import { casesIn } from "../night/verdict.js";
import type { Cell } from "../project/under-test.js";
import { isNeverLoaded } from "../run/summary.js";
import type { Variant } from "../run/variant.js";

const PASSING_SHOWN = 60;
const ATTEMPTS_SHOWN = 24;

/** What an improver is told. It is built from `visible`, which holds no held-out cell. */
export function briefOf(root: string, climb: Climb, rejected: Attempt[], repair?: Ruling): Brief {
  const { head, failing, visible } = climb;
  const passing = visible.filter((cell) => !failing.includes(cell));
  const unrelated = passing.filter((cell) => !cell.name.applies).slice(0, 2);
  const shown = new Set([...unrelated, ...passing].slice(0, PASSING_SHOWN));
  const { proposal } = repair?.step.draft ?? {};
  return {
    skill: head.skill,
    failures: examplesOf(root, head.variant, failing, "fail"),
    passing: examplesOf(
      root,
      head.variant,
      passing.filter((cell) => shown.has(cell)),
      "pass",
    ),
    rejected: rejected.slice(-ATTEMPTS_SHOWN),
    ...(repair?.finding &&
      proposal && {
        repair: {
          proposal,
          mended: casesIn(repair.finding, "gain", "regression"),
          broke: examplesOf(root, repair.step.variant, cellsOfLoss(repair.finding), "fail"),
        },
      }),
    attempt: climb.attempts,
    neverLoaded: isNeverLoaded(head.variant, visible),
    maxEditChars: climb.source.config.gate.maxEditChars,
  };
}

export function examplesOf(root: string, variant: Variant, cells: Cell[], outcome: "pass" | "fail"): Example[] {
  return cells.flatMap((cell) => {
    const trial = variant.trials(cell).find((each) => each.outcome === outcome && each.kept);
    const graded = cell.name.set === "regression" && trial?.transcript && loadTranscript(root, trial.transcript);
    if (!graded) return [];
    const arm = cell.name.arm === "together" ? "together" : "alone";
    return exampleOf(
      { case: cell.case, arm, expected: cell.case.checks.map(describeCheck), ...variant.count(cell) },
      graded,
    );
  });
}
