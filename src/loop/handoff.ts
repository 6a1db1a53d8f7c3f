import { z } from "zod";
import { isQueued } from "../core/candidate.js";
import { STOPPED } from "../core/format.js";
import { Handoff, LoopOutcome, Stop, type VerdictRecord } from "../core/record.js";
import { groupByCause } from "../improver/causes.js";
import type { Climb } from "../night/climb.js";
import { whyUngraded } from "../project/criteria.js";
import type { Project } from "../project/project.js";
import type { Recorder } from "../run/recorder.js";
import type { Source } from "../run/source.js";
import { isNeverLoaded, rateOf } from "../run/summary.js";
import { listed, plural } from "../util/text.js";
import { isFailing, isMeasured } from "../verdict/baseline.js";
import { examplesOf } from "./brief.js";

/** After this many changes that moved nothing, more rewording is unlikely to. */
const FRUITLESS = 3;

export const LoopEnd = z.object({
  skill: z.string(),
  outcome: LoopOutcome,
  /** Present whenever failures remain, also after a change was queued. */
  handoff: Handoff.nullable(),
  stopped: Stop.nullable(),
  /** The skill could not be measured, or its verdict waits for something that the owner must mend. */
  blocked: z.boolean().optional(),
  notes: z.array(z.string()),
});
export type Looped = z.infer<typeof LoopEnd> & { verdicts: VerdictRecord[] };

/** How one skill's night ended. `bound` is the one that the night planned by, and `blocked` a neighbour's trouble. */
export function endOf(
  run: Source & Recorder,
  climb: Climb,
  verdicts: VerdictRecord[],
  night: { bound: Stop | null; waits?: "budget" | "errors" | "suite" },
): Omit<Looped, "verdicts"> {
  const { name, baseline, end } = climb;
  const { variant } = climb.floor;
  const regression = baseline.own.filter((cell) => cell.name.set === "regression");
  const failing = regression.filter((cell) => isFailing(variant, cell));
  const unmeasured = baseline.own.filter((cell) => !isMeasured(variant, cell));
  const ungraded = baseline.own.every((cell) => rateOf(variant, cell) === null);
  const open = [...climb.rulings.values()].filter(({ verdict }) => verdict === "inconclusive");
  const causes = open.flatMap(({ finding }) => finding?.result.causes.map(({ kind }) => kind) ?? []);
  const unfinished = failing.length > 0 || unmeasured.length > 0 || ungraded || open.length > 0;

  const errors =
    end?.kind === "outage" || night.waits === "errors" || causes.includes("errors") || unmeasured.length > 0;
  const cut = unfinished && (end?.kind === "budget" || end === null || open.length > 0) ? run.stopped : null;
  const stopped = cut ?? (errors ? (run.stopped ?? "outage") : end?.kind === "budget" ? night.bound : null);
  const unknown =
    unmeasured.length > 0
      ? `${listed([...new Set(unmeasured.map((cell) => cell.name.case))])} could not be measured.`
      : whyUngraded(run.project, baseline.underTest.suite);
  const waiting = open.at(-1) && `${open.at(-1)?.step.candidate} has no verdict yet. ${open.at(-1)?.reasons[0]}`;
  const why =
    unmeasured.length > 0 || ungraded ? unknown : (waiting ?? end?.reason ?? (cut ? "" : "Some cases still fail."));
  const reason = [cut && STOPPED[cut], why].filter(Boolean).join(" ");

  const hidden = baseline.own.filter((cell) => cell.name.set === "heldout" && isFailing(variant, cell));
  const remark = `Held-out cases still fail (${listed([...new Set(hidden.map((cell) => cell.name.case))])}), and the improver may not see them. Write a regression case like them.`;
  return {
    skill: name,
    outcome: climb.ready.length > 0 ? "queued" : unfinished ? "handoff" : "nothing-to-fix",
    handoff: unfinished ? handoffOf(run.project, climb, verdicts, reason) : null,
    stopped,
    ...((unmeasured.length > 0 || ungraded || night.waits === "suite") && { blocked: true }),
    notes: !unfinished && hidden.length > 0 ? [remark] : [],
  };
}

/** What the owner needs to go on from where the night could not. */
function handoffOf(project: Project, climb: Climb, verdicts: VerdictRecord[], reason: string): Handoff {
  const { name, baseline, floor } = climb;
  const failing = baseline.own.filter((cell) => cell.name.set === "regression" && isFailing(floor.variant, cell));
  const once = failing.filter((cell) => failing.find((other) => other.case === cell.case) === cell);
  const failures = examplesOf(project.root, floor.variant, once, "fail");
  const unseen = once.filter((cell) => !failures.some((failure) => failure.case === cell.case));
  const count = (verdict: string): number => verdicts.filter((record) => record.verdict === verdict).length;
  const beyondWording = count("no-gain") >= FRUITLESS || (climb.end?.kind === "gave-up" && count("no-gain") > 0);
  const causes = [...climb.rulings.values()].flatMap(({ finding }) => finding?.result.causes ?? []);
  const advice = [
    beyondWording &&
      `${plural(count("no-gain"), "change")} of wording left the failures as they were. The skill may need a tool or a verifier, or the cases may ask for something that this model cannot do.`,
    climb.offers.length > 0 && `A trade is offered: \`ratchet show ${climb.offers.at(-1)?.candidate}\`.`,
    count("regressed") > climb.offers.length &&
      causes.some(({ kind }) => kind === "broke") &&
      !verdicts.some(({ verdict }) => isQueued(verdict)) &&
      "Some changes broke other cases. Check whether the cases ask for opposite things.",
    verdicts.length > 0 &&
      count("invalid") === verdicts.length &&
      "No proposal was valid, so wording has not been tested. Try a stronger improver.",
    isNeverLoaded(floor.variant, baseline.own) &&
      "The agent never loaded the skill. Its description must say when to use it.",
    causes.some(({ kind }) => kind === "worse-than-without") &&
      `The agent does better with no skill at all. Perhaps ${name} should go.`,
    once.some((cell) => cell.name.arm === "together") &&
      "Some cases fail only beside other skills. Run `ratchet conflicts`.",
  ];
  return {
    reason,
    tried: verdicts.map(({ candidate, why, verdict, reasons }) => ({
      id: candidate,
      why,
      verdict,
      reason: reasons.join(" "),
    })),
    failing: [
      ...groupByCause(failures, name).map(({ cause, examples }) => ({
        cause,
        cases: examples.map((example) => example.case.id),
      })),
      ...(unseen.length > 0
        ? [{ cause: "They failed in an earlier run.", cases: unseen.map((cell) => cell.name.case) }]
        : []),
    ],
    beyondWording,
    advice: advice.filter((sentence) => typeof sentence === "string"),
  };
}
