import { type Candidate, isQueued, type Verdict, waits } from "../../core/candidate.js";
import { recordText } from "../../core/record-text.js";
import { cutMiddle, listed, plural } from "../../util/text.js";
import { type Discretion, discretionOf } from "./discretion.js";
import { besideWhom, betterSection, costSection, gainOf, summaryOf, worseSection } from "./outcome.js";
import { statisticsOf } from "./statistics.js";
import {
  type Account,
  type Conflict,
  type Facts,
  type Judged,
  list,
  present,
  type Section,
  section,
  type Tone,
  text,
} from "./types.js";

const VERDICTS: Record<Verdict, [string, Tone]> = {
  improved: ["passed its tests", "good"],
  leaner: ["passed its tests", "good"],
  regressed: ["dropped: it does harm", "bad"],
  "no-gain": ["dropped: no gain", "warn"],
  inconclusive: ["dropped: testing did not finish", "warn"],
  invalid: ["dropped: never tested", "warn"],
};

const STATES: Record<Exclude<Candidate["state"], "dropped">, [string, Tone]> = {
  queued: ["ready to adopt", "good"],
  offered: ["a trade, for you to weigh", "warn"],
  stale: ["stale: test it again", "warn"],
  adopted: ["adopted", "good"],
  rejected: ["rejected", "plain"],
  "rolled-back": ["rolled back", "plain"],
};

/** "agent" alone would read as the agent under test. */
const AUTHORS = { improver: "the improver", owner: "you", agent: "a proposing agent", ablation: "an ablation" };

/** Sentences that earlier releases recorded in the gate's own terms. */
const EARLIER: [RegExp, string][] = [
  [/^Fresh pairs of trials showed no gain beyond noise\.$/, "Any gain was too small to tell from chance."],
  [/^It speaks of (.+), on (.+), and of no other model\.$/, "Only $1 and one model, $2, were tested."],
  [/^A loss of up to 0 points on one case, or 0 across all, .*/, ""],
];
const plainly = (sentence: string): string => EARLIER.reduce((now, [old, plain]) => now.replace(old, plain), sentence);

export function statusOf(
  { verdict, trade, inConflict }: Pick<Candidate, "verdict" | "trade"> & { inConflict?: boolean },
  state?: Candidate["state"],
): [string, Tone] {
  if (state === "queued" && inConflict) return ["queued, but in a conflict", "bad"];
  if (state && state !== "dropped") return STATES[state];
  if (state && (isQueued(verdict) || trade)) return ["replaced by a retest", "plain"];
  return trade ? STATES.offered : VERDICTS[verdict];
}

/** The one account of a candidate: what changed, what got better, whether anything got worse, and what it costs. */
export function accountOf(facts: Facts): Account {
  const { verdict, now, below, conflicts } = facts;
  const discretion = discretionOf(facts);
  const tested = verdict.detail.evidence !== null;
  const stack = [...below, verdict];
  const [status, tone] = statusOf({ ...verdict, inConflict: conflicts.length > 0 }, now?.state);
  const limits = [...verdict.limits, ...(isWhole(verdict) ? [] : below.flatMap((each) => each.limits))];
  return {
    id: verdict.candidate,
    skill: verdict.skill,
    why: whyOf(verdict, discretion),
    status,
    tone,
    summary: summaryOf(verdict),
    comesWith: below.map(({ candidate }) => candidate),
    sections: present([
      warnings(facts, discretion),
      ...stack.map((each, index) => change(each, index, stack, discretion)),
      tested && betterSection(facts, discretion, scopeOf(facts)),
      tested && worseSection(facts, discretion),
      tested && costSection(facts),
      section("untested", "What was not tested", [
        list([tested && judgeShare(verdict), besideWhom(verdict), ...limits.map(plainly).filter(discretion.allows)]),
      ]),
      section("untested", "Also worth a look", [
        list(stack.flatMap(({ notes }) => notes).filter(discretion.allows), "warn"),
      ]),
    ]),
    commands: commandsOf(facts),
    statistics: statisticsOf(verdict, discretion),
  };
}

/** The top of a stack is measured against the active skill. Earlier releases measured each change against its parent. */
function isWhole({ verdict, guardedIn, detail }: Judged): boolean {
  return isQueued(verdict) && !guardedIn && detail.evidence?.checks !== undefined;
}

function scopeOf({ verdict }: Facts): string | null {
  if (!verdict.parent) return null;
  return isWhole(verdict) ? "That is for the whole stack of changes." : `That is on top of ${verdict.parent}.`;
}

function whyOf({ why, author }: Judged, discretion: Discretion): string {
  // A person may have written it while looking at held-out cases.
  const isSafe = discretion.allows(why) && !(author === "owner" && discretion.quotes(why));
  return isSafe ? cutMiddle(why, 2000) : "The reason speaks of a held-out case, and is left out.";
}

function change(each: Judged, index: number, stack: Judged[], discretion: Discretion): Section | null {
  const isTop = index === stack.length - 1;
  const place = `Change ${index + 1} of ${stack.length}, ${each.candidate}${isTop ? "" : ", which comes with it"}`;
  const { patch } = each.detail;
  return section("change", `${stack.length > 1 ? place : "The change"}, by ${AUTHORS[each.author]}`, [
    patch ? { kind: "diff", patch } : text(["It could not be applied, or changes nothing."]),
    text(["Why:", whyOf(each, discretion)]),
    !isTop && text(["With this one,", gainOf(each, discretion).replace(/^\w/, (first) => first.toLowerCase())]),
  ]);
}

/** What an owner must know before reading on. */
function warnings({ verdict, now, conflicts }: Facts, discretion: Discretion): Section | null {
  const dropped = !isQueued(verdict.verdict) && !verdict.trade;
  const reasons = discretion.open ? verdict.reasons : [verdict.feedback].filter(discretion.allows);
  const decision = now?.decision && recordText(now.decision);
  const stale = now?.moved.map(({ message }) => message) ?? [];
  return section("warning", now && waits(now) ? "Before you decide" : "Where it stands", [
    text([decision && discretion.allows(decision) && decision, ...(now?.notes.filter(discretion.allows) ?? [])]),
    stale.length > 0 && text([...stale, "What follows was measured before that, so it needs a new test."], "warn"),
    ...conflicts.map((conflict) => text(conflictText(conflict, verdict.candidate, discretion), "bad")),
    dropped && text(["It was not queued.", ...reasons.map(plainly)], "warn"),
  ]);
}

function conflictText({ own, others, reasons }: Conflict, id: string, discretion: Discretion): string[] {
  const names = others.map((other) => `${other.id} (${other.skill}${other.adopted ? ", now adopted" : ""})`);
  return [
    `Conflict: ${own === id ? "it" : `${own}, in its stack,`} does harm together with ${listed(names)}.`,
    ...(discretion.open ? reasons : []),
    others.every(({ adopted }) => adopted)
      ? "Reject this one, or roll the other back."
      : "Adopt one, and reject the other.",
  ];
}

function judgeShare({ detail, bindings }: Judged): string {
  const checks = detail.evidence?.checks;
  if (checks ? checks.judged === 0 : !bindings.judge)
    return "Only what scripts can check: none of this rests on a judge.";
  const share = checks ? `${checks.judged} of the ${plural(checks.all, "check")}` : "Some of the checks";
  return `${share} rested on a judge, a model that can be wrong.`;
}

function commandsOf({ verdict, now, below }: Facts): Account["commands"] {
  const { candidate: id, skill, trade, guardedIn } = verdict;
  const offer = (label: string, command: string) => ({ label, command: `ratchet ${command}` });
  const reject = offer("Reject", `reject ${id} --reason "<why>"`);
  const along = below.length > 0 ? `, with ${listed(below.map(({ candidate }) => candidate))}` : "";
  switch (now?.state) {
    case "queued":
    case "offered":
      return present([
        trade
          ? offer(`Accept the trade${along}`, `adopt ${id} --accept-trade --reason "<why>"`)
          : offer(`Adopt${along}`, `adopt ${id} --reason "<why>"`),
        reject,
        guardedIn && offer("Check it by itself", `retest ${id}`),
      ]);
    case "stale":
      return [offer("Test it again", `retest ${id}`), reject];
    case "adopted":
      return [offer("Undo the skill's last adoption", `rollback ${skill} --reason "<why>"`)];
    case "dropped":
      if (now.replacedBy) return [offer("See its successor", `show ${now.replacedBy}`)];
      return verdict.verdict === "inconclusive" ? [offer("Go on testing it", `retest ${id}`)] : [];
    default:
      return [];
  }
}
