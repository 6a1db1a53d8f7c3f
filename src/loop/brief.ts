import type { History } from "../candidate/history.js";
import { isQueued } from "../core/candidate.js";
import type { Attempt, Brief, Example } from "../core/proposal.js";
import type { LedgerRecord } from "../core/record.js";
import { describeCheck } from "../grade/describe.js";
import { heldoutScreen } from "../improver/heldout.js";
import type { Earlier } from "../improver/rules.js";
import { loadTranscript } from "../ledger/transcripts.js";
import type { Project } from "../project/project.js";
import type { Cell, Subject } from "../project/subject.js";
import type { Side } from "../run/side.js";
import { triggersOf } from "../run/summary.js";
import { type Baseline, isFailing, type Version } from "../verdict/baseline.js";

const PASSING_SHOWN = 6;
const ATTEMPTS_SHOWN = 24;

/** A change that was dropped or rejected, and why, in words that an improver may hear. */
export interface Setback extends Earlier {
  record: LedgerRecord<"verdict">;
  byOwner: boolean;
}

/** The only road from trials to an improver. Held-out cells are left behind in its first line. */
export function briefOf(project: Project, baseline: Baseline, { skill, side }: Version, setbacks: Setback[]): Brief {
  const visible = baseline.own.filter((cell) => cell.name.set === "regression");
  const failing = visible.filter((cell) => isFailing(side, cell));
  const failingCases = new Set(failing.map((cell) => cell.case));
  // A case that fails alone too is shown once. One that fails only in company is shown as that.
  const shown = [...failingCases].flatMap((each) => failing.find((cell) => cell.case === each) ?? []);
  const passing = visible.filter((cell) => cell.name.arm === "alone" && !failingCases.has(cell.case));
  const varied = [
    ...passing.filter((cell) => !cell.name.applies).slice(0, 2),
    ...passing.filter((cell) => cell.name.applies),
  ];
  return {
    skill,
    failures: shown.flatMap((cell) => exampleOf(project, side, cell, "fail")),
    passing: varied.slice(0, PASSING_SHOWN).flatMap((cell) => exampleOf(project, side, cell, "pass")),
    rejected: setbacks.slice(-ATTEMPTS_SHOWN).map((setback) => attemptOf(project, setback)),
    neverLoaded: triggersOf(side, visible)?.recall === 0,
    maxEditChars: project.config.gate.maxEditChars,
  };
}

/**
 * The owner's rejections stand for good. The gate's stand while the suite and the agent do, since other cases or
 * another model may judge a change differently. An inconclusive verdict judged nothing.
 */
export function setbacksOf(history: History, subject: Subject, neighbours: Cell[] = []): Setback[] {
  const { skill, bindings } = subject;
  // A verdict names the neighbours' held-out cases too, so an owner may quote those.
  const suites = new Set([subject.suite, ...neighbours.map((cell) => cell.suite)]);
  const cases = [...suites].flatMap((suite) => suite.cases);
  const screened = heldoutScreen(cases).text;
  return [...history.verdicts.values()]
    .filter((record) => record.skill === skill.name)
    .flatMap((record): Setback[] => {
      const { proposal, version, verdict } = record;
      const decision = history.decisions.get(record.candidate);
      if (decision?.type === "adopt") return [];
      if (decision) {
        const reason = `The owner ${decision.type === "reject" ? "rejected it" : "rolled it back"}: ${screened(decision.reason)}`;
        return [{ record, proposal, version, reason, byOwner: true }];
      }
      const stands = (["suite", "agent", "model"] as const).every((key) => record.bindings[key] === bindings[key]);
      if (!stands || isQueued(verdict) || verdict === "inconclusive") return [];
      // Why a change is invalid may quote it, and its author may have seen held-out cases.
      const quotesAuthor = verdict === "invalid" && record.author !== "improver";
      return [{ ...setbackOf(record), ...(quotesAuthor && { reason: screened(record.feedback) }) }];
    });
}

export function setbackOf(record: LedgerRecord<"verdict">): Setback {
  return { record, proposal: record.proposal, version: record.version, reason: record.feedback, byOwner: false };
}

/** The setbacks that make a repeat invalid. An invalid proposal is judged by the rules again, which may have come to allow it. */
export function barred(setbacks: Setback[]): Earlier[] {
  return setbacks.filter(
    ({ record, byOwner }) => byOwner || (record.verdict !== "invalid" && record.verdict !== "inconclusive"),
  );
}

function exampleOf({ root }: Project, side: Side, cell: Cell, outcome: "pass" | "fail"): Example[] {
  for (const trial of side.trials(cell)) {
    const graded = trial.outcome === outcome && trial.transcript ? loadTranscript(root, trial.transcript) : null;
    if (!graded) continue;
    const { checks, judgments } = graded.grade;
    const expected = [...(cell.name.applies ? [] : ["the skill is not used"]), ...cell.case.checks.map(describeCheck)];
    const feedback = [...checks, ...judgments]
      .filter((result) => result.outcome === "fail")
      .map((result) => result.why);
    const arm = cell.name.arm === "together" ? "together" : "alone";
    return [{ case: cell.case, arm, expected, feedback, transcript: graded.transcript, ...side.count(cell) }];
  }
  return [];
}

function attemptOf({ ledger }: Project, { record, proposal, reason, byOwner }: Setback): Attempt {
  // A person may have written their change while looking at held-out cases, so an improver hears only of its own.
  return { proposal, patch: proposal ? ledger.open(record).detail.patch : "", reason, byOwner };
}
