import { type Candidate, HARMS_ALONE, isHarmNote, isQueued, type Verdict, waits } from "../../core/candidate.js";
import { judgeShare } from "../../core/format.js";
import { recordText } from "../../core/record-text.js";
import { cutMiddle, listed } from "../../util/text.js";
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
  inconclusive: ["testing did not finish", "warn"],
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
  [/ (The evidence from \d+ fresh pairs is|New trials put the odds against luck at) .*/, ""],
  [/^No gain showed on held-out/, "No gain was proved on held-out"],
  [/^It speaks of (.+), on (.+), and of no other model\.$/, "Only $1 and one model, $2, were tested."],
  [/^A loss of up to 0 points on one case, or 0 across all, .*/, ""],
];
const plainly = (sentence: string): string => EARLIER.reduce((now, [old, plain]) => now.replace(old, plain), sentence);

export function statusOf(
  candidate: Pick<Candidate, "verdict" | "trade" | "guardedIn" | "notes"> & { inConflict?: boolean },
  state?: Candidate["state"],
): [string, Tone] {
  const { verdict, trade, guardedIn, notes, inConflict } = candidate;
  if (state === "queued" && inConflict) return ["queued, but in a conflict", "bad"];
  if (state === "queued" && guardedIn)
    return notes.some(isHarmNote)
      ? [`safe only with ${guardedIn}`, "bad"]
      : [`ready as a part of ${guardedIn}`, "warn"];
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
  const notes = stack.flatMap((each) => each.notes).filter((note) => !isHarmNote(note) && discretion.allows(note));
  return {
    id: verdict.candidate,
    skill: verdict.skill,
    why: whyOf(verdict, discretion),
    status,
    tone,
    summary: summaryOf(verdict, conflicts.length > 0),
    comesWith: below.map(({ candidate }) => candidate),
    sections: present([
      warnings(facts, discretion),
      ...stack.map((each, index) => change(each, index, stack, discretion)),
      tested && betterSection(facts, discretion, scopeOf(facts)),
      tested && worseSection(facts, discretion),
      tested && costSection(facts),
      section("untested", "What was not tested", [
        list([
          tested && judgeShare(verdict.detail.evidence?.checks, Boolean(verdict.bindings.judge)),
          besideWhom(verdict),
          ...limits.map(plainly).filter(discretion.allows),
        ]),
      ]),
      section("untested", "Also worth a look", [list(notes, "warn")]),
    ]),
    commands: commandsOf(facts),
    statistics: statisticsOf(verdict, discretion),
  };
}

/** A proved stack is measured against the active skill. Earlier releases measured each change against its parent. */
function isWhole({ verdict, proof, detail }: Judged): boolean {
  return isQueued(verdict) && Boolean(proof) && detail.evidence?.checks !== undefined;
}

/** Which changes the figures cover. A proof that spans several changes names the version under them. */
function scopeOf({ verdict, below }: Facts): string | null {
  const { parent, proof } = verdict;
  if (!parent) return null;
  const under = proof?.against ? below.find(({ version }) => version === proof.against)?.candidate : parent;
  return under && !isWhole(verdict) ? `That is on top of ${under}.` : "That is with the changes that it builds on.";
}

function whyOf({ why, author }: Judged, discretion: Discretion): string {
  // A person may have written it while looking at held-out cases.
  const isSafe = discretion.allows(why) && !(author === "owner" && discretion.quotes(why));
  return isSafe ? cutMiddle(why, 2000) : "The reason speaks of a held-out case, and is left out.";
}

function change(each: Judged, index: number, stack: Judged[], discretion: Discretion): Section | null {
  const isTop = index === stack.length - 1;
  const place = stack.length > 1 ? `Change ${index + 1} of ${stack.length}, ${each.candidate}` : "The change";
  const { patch } = each.detail;
  return section("change", `${place}, by ${AUTHORS[each.author]}${isTop ? "" : " (comes with it)"}`, [
    patch ? { kind: "diff", patch } : text(["It could not be applied, or changes nothing."]),
    text(["Why:", whyOf(each, discretion)]),
    !isTop &&
      text([
        "With this one,",
        gainOf(each, discretion).replace(/^\w/, (first) => first.toLowerCase()),
        each.notes.some(isHarmNote) && "Without the later changes it does harm, so keep them together.",
      ]),
  ]);
}

/** What an owner must know before reading on. */
function warnings({ verdict, now, conflicts }: Facts, discretion: Discretion): Section | null {
  const dropped = !isQueued(verdict.verdict) && !verdict.trade;
  // What it improved has a section of its own.
  const reasons = (discretion.open ? verdict.reasons : [verdict.feedback].filter(discretion.allows))
    .filter((reason) => !reason.startsWith("It improved"))
    .map(plainly);
  const harm = verdict.notes.find(isHarmNote);
  const decision = now?.decision && recordText(now.decision);
  const stale = now?.moved.map(({ message }) => message) ?? [];
  return section("warning", now && waits(now) ? "Before you decide" : "Where it stands", [
    text([decision && discretion.allows(decision) && decision, ...(now?.notes.filter(discretion.allows) ?? [])]),
    stale.length > 0 && text([...stale, "What follows was measured before that, so it needs a new test."], "warn"),
    ...conflicts.map((conflict) => text(conflictText(conflict, verdict.candidate, discretion), "bad")),
    harm && text([discretion.allows(harm) ? harm : HARMS_ALONE], "bad"),
    dropped &&
      text([verdict.verdict === "inconclusive" ? "It is not queued yet." : "It was not queued.", ...reasons], "warn"),
  ]);
}

function conflictText({ own, others, reasons }: Conflict, id: string, discretion: Discretion): string[] {
  const names = others.map((other) => `${other.id} (${other.skill}${other.adopted ? ", now adopted" : ""})`);
  return [
    `Conflict: ${own === id ? "it" : `${own}, in its stack,`} does harm together with ${listed(names)}.`,
    ...reasons.filter(discretion.allows),
    others.every(({ adopted }) => adopted)
      ? "Reject this one, or roll the other back."
      : "Adopt one, and reject the other.",
  ];
}

function commandsOf({ verdict, now, below }: Facts): Account["commands"] {
  const { candidate: id, skill, trade, guardedIn } = verdict;
  const offer = (label: string, command: string) => ({ label, command: `ratchet ${command}` });
  const reject = offer("Reject", `reject ${id} --reason "<why>"`);
  const along = below.length > 0 ? `, with ${listed(below.map(({ candidate }) => candidate))}` : "";
  const isHarmful = verdict.notes.some(isHarmNote);
  switch (now?.state) {
    case "queued":
    case "offered":
      return present([
        guardedIn && offer("See the whole stack", `show ${guardedIn}`),
        trade
          ? offer(`Accept the trade${along}`, `adopt ${id} --accept-trade --reason "<why>"`)
          : !isHarmful && offer(`Adopt${guardedIn ? " only this far" : ""}${along}`, `adopt ${id} --reason "<why>"`),
        reject,
        guardedIn && !trade && !isHarmful && offer("Check it by itself", `retest ${id}`),
      ]);
    case "stale":
      return [offer("Test it again", `retest ${id}`), reject];
    case "adopted":
      return [offer("Undo the skill's last adoption", `rollback ${skill} --reason "<why>"`)];
    case "dropped":
      if (now.replacedBy) return [offer("See its successor", `show ${now.replacedBy}`)];
      return verdict.verdict === "inconclusive" ? [offer("Finish its tests now", `retest ${id}`)] : [];
    default:
      return [];
  }
}
