import type { Example } from "../core/proposal.js";
import type { Handoff, LedgerRecord, Stop } from "../core/record.js";
import { groupByCause } from "../improver/causes.js";
import { armsOf, triggersOf } from "../run/summary.js";
import { plural } from "../util/text.js";
import type { Baseline, Version } from "../verdict/baseline.js";

export const STOPPED: Record<Stop, string> = {
  calls: "The budget of calls was spent.",
  usd: "The budget of money was spent.",
  minutes: "The budget of time was spent.",
  interrupted: "The run was interrupted.",
  outage: "A provider kept failing.",
};

/** After this many changes that moved nothing, more rewording is unlikely to. */
const FRUITLESS = 3;

export interface Ending {
  reason: string;
  failures: Example[];
  verdicts: LedgerRecord<"verdict">[];
  gaveUp: boolean;
}

/** What the owner needs to go on from where the loop could not. */
export function handoffOf({ subject, own, bare, active }: Baseline, version: Version, ending: Ending): Handoff {
  const { reason, failures, verdicts, gaveUp } = ending;
  const { name } = subject.skill;
  const count = (verdict: string): number => verdicts.filter((record) => record.verdict === verdict).length;
  const beyondWording = count("no-gain") >= FRUITLESS || (gaveUp && count("no-gain") > 0);
  const without = armsOf(active.side, bare).without?.interval;
  const alone = armsOf(version.side, own).alone?.interval;
  const advice = [
    beyondWording &&
      `${plural(count("no-gain"), "change")} of wording left the failures as they were. The skill may need a tool or a verifier, or the cases may ask for something that this model cannot do.`,
    count("regressed") > 0 && "Some changes broke other cases. Check whether the cases ask for opposite things.",
    verdicts.length > 0 &&
      count("invalid") === verdicts.length &&
      "No proposal was valid, so wording has not been tested. Try a stronger improver.",
    count("inconclusive") > 0 && "A candidate was not judged to the end. Run the command again with --resume.",
    triggersOf(version.side, own)?.recall === 0 &&
      "The agent never loaded the skill. Its description must say when to use it.",
    without &&
      alone &&
      alone.high < without.low &&
      `The agent does better with no skill at all. Perhaps ${name} should go.`,
    failures.some((failure) => failure.arm === "together") &&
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
    failing: groupByCause(failures, name).map(({ cause, examples }) => ({
      cause,
      cases: examples.map((example) => example.case.id),
    })),
    beyondWording,
    advice: advice.filter((sentence) => typeof sentence === "string"),
  };
}
