import { isQueued } from "../core/candidate.js";
import { STOPPED } from "../core/format.js";
import { isProved, type Stop, type VerdictRecord } from "../core/record.js";
import { listed, oneLine, plural } from "../util/text.js";
import type { Looped } from "./handoff.js";

export interface Outcome {
  skills: (Looped & { skipped: string | null })[];
  /** Tonight's verdicts. */
  verdicts: VerdictRecord[];
  stopped: Stop | null;
  /** The budget that would have finished a skill. */
  enough: string | null;
}

/** A night in one line: what it queued, or why it queued nothing. */
export function summaryOf(outcome: Outcome): string {
  const { skills, verdicts, stopped } = outcome;
  const queued = verdicts.filter(({ verdict }) => isQueued(verdict));
  const trades = verdicts.filter(({ trade }) => trade).length;
  const offered = trades > 0 ? ` ${plural(trades, "trade")} offered.` : "";
  if (queued.length === 0) return `Nothing new was queued: ${whyNothing(outcome)}${offered}`;
  const waiting = skills.filter((skill) => skill.skipped === "budget" || (skill.stopped && skill.outcome !== "queued"));
  const later = waiting.length > 0 ? ` ${plural(waiting.length, "skill")} left for the next night.` : "";
  const names = listed([...new Set(queued.map(({ skill }) => skill))]);
  return `Queued ${plural(queued.length, "change")}, for ${names}.${offered}${later}${stopped === "outage" ? ` ${STOPPED.outage}` : ""}`;
}

function whyNothing({ skills, verdicts, stopped, enough }: Outcome): string {
  if (stopped === "outage") return "there was an outage. A provider kept failing, or did not answer.";
  if (stopped === "interrupted") return "the run was interrupted.";
  const open = verdicts.findLast(({ verdict }) => verdict === "inconclusive");
  if (stopped) {
    const kept = open ? " The next run goes on from what was found." : "";
    const proved = verdicts.some(({ verdict, proof }) => verdict === "inconclusive" && isProved(proof));
    const when = proved ? "while a proved gain was being checked for harm" : "before a skill was finished";
    return `the budget ended ${when}.${enough ? ` About ${enough} would have been enough.` : ""}${kept}`;
  }
  const troubled = skills.find((skill) => skill.blocked || skill.skipped === "error");
  if (open) return `${open.skill} has a change that waits. ${oneLine(open.reasons[0] ?? "", 200)}`;
  if (troubled) return `${troubled.skill} could not be worked on. ${oneLine(troubled.handoff?.reason ?? "", 200)}`;
  const tried = verdicts.filter(({ verdict }) => verdict !== "invalid");
  if (tried.some(({ trade }) => trade)) return "each change that gained also gave up a case.";
  if (tried.length > 0) return `of ${plural(tried.length, "change")} tried, none was a clear gain with no loss.`;
  if (verdicts.length > 0) return `no proposal could be tried. ${oneLine(verdicts.at(-1)?.reasons[0] ?? "", 200)}`;
  const handed = skills.filter(({ handoff }) => handoff);
  const worked = handed.find(({ skipped }) => skipped === null);
  if (worked) return `no change to ${worked.skill} was tried. ${oneLine(worked.handoff?.reason ?? "", 200)}`;
  if (handed.length > 0)
    return `${listed(handed.map(({ skill }) => skill))} went to you earlier, and nothing has changed since.`;
  return skills.some(({ outcome }) => outcome === "queued")
    ? "what failed is mended by changes that wait for you."
    : "no case fails.";
}
