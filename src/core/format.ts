import { listed, plural } from "../util/text.js";
import type { Spent } from "./events.js";
import type { ArmSummary, Evidence, Triggers } from "./evidence.js";
import type { Stop } from "./record.js";

export function percent(rate: number | null | undefined): string {
  return rate === null || rate === undefined ? "n/a" : `${Math.round(rate * 100)}%`;
}

/** A difference of pass rates, with its sign. */
export function points(difference: number | null): string {
  if (difference === null) return "n/a";
  const rounded = Math.round(difference * 100);
  return `${rounded >= 0 ? "+" : ""}${rounded} points`;
}

/** Passes out of graded trials, such as "2/3". */
export function score({ passed, failed }: { passed: number; failed: number }): string {
  return `${passed}/${passed + failed}`;
}

export function dollars(usd: number | null): string {
  if (usd === null) return "unknown cost";
  return `$${usd.toFixed(usd === 0 || usd >= 0.1 ? 2 : 4)}`;
}

export function whole(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function spending({ trials, calls, tokens, usd }: Spent): string {
  return `${plural(trials, "trial")}, ${plural(calls, "call")}, ${whole(tokens)} tokens, ${dollars(usd)}`;
}

/** An arm as people read it. The default deployment needs no name. */
export function armLabel({ arm, deployment }: { arm: string; deployment: string | null }): string {
  return deployment && deployment !== "all" ? `${arm} (${deployment})` : arm;
}

export function duration(ms: number): string {
  const minutes = Math.round(ms / 60_000);
  if (ms < 90_000) return `${Math.max(1, Math.round(ms / 1000))} s`;
  return minutes < 90 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** A steady model's rate is exact, and has no interval. */
export function rateWithInterval(arm: ArmSummary | undefined, steady = false): string {
  if (!arm?.interval) return "";
  const { low, high } = arm.interval;
  return steady ? percent(arm.mean) : `${percent(arm.mean)} (${Math.round(low * 100)} to ${percent(high)})`;
}

/** How well the agent chose when to load a skill. */
export function loadingText({ precision, recall, falsePositives, missed }: Triggers, nameCases = true): string {
  const cases = (ids: string[]): string => (nameCases ? listed(ids, 10) : plural(ids.length, "case"));
  const wrong = falsePositives.length > 0 ? ` Loaded where it should not apply: ${cases(falsePositives)}.` : "";
  const never = missed.length > 0 ? ` Never loaded on: ${cases(missed)}.` : "";
  return `The skill was loaded in ${percent(recall)} of the runs that need it, and ${percent(precision)} of its loads were needed.${wrong}${never}`;
}

export const STOPPED: Record<Stop, string> = {
  calls: "The budget of calls was spent.",
  usd: "The budget of money was spent.",
  minutes: "The budget of time was spent.",
  interrupted: "The run was interrupted.",
  outage: "There was an outage: a provider kept failing, or did not answer.",
};

/** Why a run stopped, unless its summary has said so, and how to go on. */
export function stopText(stopped: Stop | null | undefined, spent: Spent, summary = ""): string | null {
  if (!stopped) return null;
  const isBudget = stopped !== "outage" && stopped !== "interrupted";
  if (isBudget && spent.calls === 0) return `The budget was too small to begin: raise --max-${stopped}.`;
  const why = /the budget|an outage|was interrupted/.test(summary) ? "" : `${STOPPED[stopped]} `;
  return `${why}To go on now, run it again with --resume.`;
}

export const ELSEWHERE =
  "The transcript is not on this machine. Git carries only those that a queued change or a decision cites, and `ratchet gc` drops the rest.";

/** Agents and gateways often pass a provider's JSON on as their error. Its message is the part for people. */
export function errorText(error: string): string {
  const start = error.search(/\{\s*"(?:error|type|message)"/);
  const message = start < 0 ? null : /"(?:message|error)":\s*"((?:[^"\\]|\\.)+)/.exec(error.slice(start))?.[1];
  return message ? error.slice(0, start) + message.replace(/\\n/g, " ").replace(/\\(["\\])/g, "$1") : error;
}

/** How much of a verdict rests on a judge. Earlier releases recorded only whether there was one. */
export function judgeShare(checks: Evidence["checks"], hasJudge = false): string {
  if (checks ? checks.judged === 0 : !hasJudge) return "Only what scripts can check: none of this rests on a judge.";
  const share = checks ? `${checks.judged} of the ${plural(checks.all, "check")}` : "Some of the checks";
  return `${share} rested on a judge, a model that can be wrong.`;
}
