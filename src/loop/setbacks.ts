import type { History } from "../candidate/history.js";
import { isQueued } from "../core/candidate.js";
import type { Attempt } from "../core/proposal.js";
import type { VerdictRecord } from "../core/record.js";
import type { HeldoutScreen } from "../improver/heldout.js";
import type { Earlier } from "../improver/rules.js";
import type { Ruling } from "../night/climb.js";
import { casesIn } from "../night/verdict.js";
import type { SkillUnderTest } from "../project/under-test.js";

/** A change that was dropped or rejected, and why, in words that an improver may hear. */
export interface Setback extends Earlier, Omit<Attempt, "patch"> {
  record?: VerdictRecord;
  /** The version on which it may not be tried again. Null if the rules are to judge it anew. */
  barredOn: string | null;
}

export const ownersWord = ({ type, reason }: { type: string; reason: string }, screen: HeldoutScreen): string =>
  `The owner ${type === "reject" ? "rejected it" : "rolled it back"}: ${screen.text(reason)}`;

/**
 * The owner's rejections stand for good. The gate's stand while the suite and the agent do, since other cases or
 * another model may judge a change differently. An inconclusive verdict judged nothing.
 */
export function setbacksOf(history: History, { skill, bindings }: SkillUnderTest, screen: HeldoutScreen): Setback[] {
  return [...history.verdicts.values()]
    .filter((record) => record.skill === skill.name)
    .flatMap((record): Setback[] => {
      const { proposal, version, verdict, base } = record;
      const decision = history.decisions.get(record.candidate);
      if (decision?.type === "adopt") return [];
      if (decision)
        return [{ record, proposal, version, reason: ownersWord(decision, screen), byOwner: true, barredOn: base }];
      const stands = (["suite", "agent", "model"] as const).every((key) => record.bindings[key] === bindings[key]);
      if (!stands || isQueued(verdict) || verdict === "inconclusive") return [];
      // Why a change is invalid may quote it, and its author may have seen held-out cases.
      const reason = record.author === "improver" ? record.feedback : screen.text(record.feedback);
      return [{ record, proposal, version, reason, byOwner: false, barredOn: verdict === "invalid" ? null : base }];
    });
}

export function setbackOf({ step, verdict, feedback, finding }: Ruling): Setback[] {
  if (isQueued(verdict) || verdict === "inconclusive") return [];
  const moved = finding && {
    mended: casesIn(finding, "gain", "regression"),
    broke: casesIn(finding, "broke", "regression"),
  };
  const { proposal, vetting } = step.draft;
  const barredOn = verdict === "invalid" ? null : step.base.skill.version;
  return [{ proposal, version: vetting.skill?.version ?? null, reason: feedback, byOwner: false, barredOn, ...moved }];
}

/** The setbacks that make a repeat invalid on this base. */
export function barred(setbacks: Setback[], base: string): Earlier[] {
  return setbacks.filter(({ byOwner, barredOn }) => byOwner || barredOn === base);
}
