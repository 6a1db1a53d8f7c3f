import { isHarmNote, isQueued } from "../../core/candidate.js";
import type { Evidence } from "../../core/evidence.js";
import { dollars, duration, score, whole } from "../../core/format.js";
import { short } from "../../util/hash.js";
import { cutMiddle, listed, oneLine, plural } from "../../util/text.js";
import type { Discretion } from "./discretion.js";
import { type CaseMove, isGraded, type Move, movesOf } from "./moves.js";
import { type Block, type Facts, type Judged, list, present, type Section, section, text } from "./types.js";

const MOST_NAMED = 8;
const MOST_LOSSES = 40;

const only = (moves: CaseMove[], wanted: Move): CaseMove[] => moves.filter(({ move }) => move === wanted);

/** The checks that were mended in cases which lost another. */
const alsoMended = (moves: CaseMove[]): string[] =>
  only(moves, "worse").flatMap(({ cell }) => cell.checks?.mended ?? []);

/** A step of a stack that mends no case by itself, but lets the later ones work. */
function onlyLoads({ detail: { evidence }, guardedIn }: Judged): boolean {
  return Boolean(guardedIn && evidence?.triggers.before?.recall === 0 && evidence.triggers.after?.recall);
}

/** Whether every case was run with the change, so that finding no loss means something. */
function wasGuarded({ verdict, trade, detail }: Judged): boolean {
  return isQueued(verdict) || Boolean(trade) || (verdict === "no-gain" && typeof detail.evidence?.gain === "number");
}

function tokenChange({ cost: { before, after } }: Evidence): string | null {
  if (before.tokens === 0 || after.tokens === 0) return null;
  const change = Math.round((after.tokens / before.tokens - 1) * 100);
  return change === 0 ? "same tokens" : `${Math.abs(change)}% ${change > 0 ? "more" : "fewer"} tokens`;
}

export function summaryOf(verdict: Judged, inConflict = false): string {
  const { evidence } = verdict.detail;
  if (!evidence) return "not tested";
  const moves = movesOf(verdict);
  const [better, worse] = [only(moves, "better").length, only(moves, "worse").length];
  return present([
    better > 0 ? `${plural(better, "case")} better` : otherGain(verdict)[0],
    worse > 0 ? `${worse} worse` : harmOf(verdict, inConflict),
    tokenChange(evidence),
  ]).join(", ");
}

/** Where no single case got worse. */
function harmOf(verdict: Judged, inConflict: boolean): string {
  if (verdict.verdict === "regressed")
    return verdict.detail.evidence?.behindNoSkill ? "worse than no skill" : "worse overall";
  if (!wasGuarded(verdict)) return "harm not checked";
  if (verdict.notes.some(isHarmNote)) return "worse without the later changes";
  if (inConflict) return "worse beside another change";
  return verdict.guardedIn ? "none worse in its stack" : "none worse";
}

/** "a, b and 2 held-out cases", for a reader who may not know which. */
export function named(moves: CaseMove[], discretion: Discretion): string {
  const shown = moves.filter(({ cell }) => discretion.shows(cell));
  const labels = shown.map(({ label, cell }) => (cell.set === "heldout" ? `${label} (held out)` : label));
  const hidden = moves.length - shown.length;
  return present([listed(labels, MOST_NAMED), hidden && plural(hidden, "held-out case")]).join(" and ");
}

export function gainOf(verdict: Judged, discretion: Discretion): string {
  const better = only(movesOf(verdict), "better");
  if (better.length > 0) return `${plural(better.length, "case")} got better: ${named(better, discretion)}.`;
  return otherGain(verdict)[1];
}

/** Where no single case got better: in a few words, and in a sentence. */
function otherGain(verdict: Judged): [string, string] {
  if (onlyLoads(verdict)) return ["loads now", "The agent now loads the skill. By itself, that mends no case."];
  if (verdict.verdict === "improved")
    return ["better overall", "It does a little better over many cases; no single one stands out."];
  const checks = alsoMended(movesOf(verdict)).length;
  if (checks > 0)
    return [
      `${plural(checks, "check")} better`,
      `${plural(checks, "check")} got better, in cases where another broke.`,
    ];
  return [
    "none better",
    verdict.verdict === "leaner" ? "It does as well as before, with fewer tokens." : "No case got better.",
  ];
}

export function betterSection(facts: Facts, discretion: Discretion, scope: string | null): Section | null {
  const moves = movesOf(facts.verdict);
  const [better, rose] = [only(moves, "better"), only(moves, "rose")];
  const mended = better.filter(({ cell }) => discretion.shows(cell)).flatMap(({ cell }) => cell.checks?.mended ?? []);
  const partly = better.some(({ cell }) => cell.after.failed > cell.after.passed);
  return section("better", "What got better", [
    text([gainOf(facts.verdict, discretion), scope], better.length > 0 ? "good" : "plain"),
    text([
      partly && mended.length > 0 && `Some still fail, on fewer checks. Mended: ${listed([...new Set(mended)], 3)}.`,
      rose.length > 0 && `Also up, though not proved: ${named(rose, discretion)}.`,
    ]),
    example([...better, ...rose], "before", facts, discretion),
  ]);
}

export function worseSection(facts: Facts, discretion: Discretion): Section | null {
  const { verdict } = facts;
  const moves = movesOf(verdict);
  const [worse, dipped] = [only(moves, "worse"), only(moves, "dipped")];
  const conflicted = facts.conflicts.length > 0;
  const losses = worse
    .filter(({ cell }) => discretion.shows(cell))
    .slice(0, MOST_LOSSES)
    .map(({ label, cell: { before, after, checks } }) => {
      const how = checks?.broke.length ? `Broke: ${listed(checks.broke, 3)}.` : oneLine(after.why[0] ?? "", 200);
      const mended = checks?.mended.length ? ` Mended: ${listed(checks.mended, 3)}.` : "";
      return `${label} passed ${score(before)} runs before, and ${score(after)} after. ${how}${mended}`.trim();
    });
  return section("worse", verdict.trade ? "What it gives up" : "Did anything get worse?", [
    text([conflicted && "Yes, together with another skill's change: see the conflict above."], "bad"),
    worse.length > 0
      ? text(
          [`${plural(worse.length, "case")} got worse: ${named(worse, discretion)}.`, elsewhere(verdict, moves)],
          "bad",
        )
      : noSingleLoss(verdict, moves, conflicted),
    text([dipped.length > 0 && `Down, but no more than chance explains: ${named(dipped, discretion)}.`], "warn"),
    list(losses.filter(discretion.allows)),
    example(worse, "after", facts, discretion),
  ]);
}

function noSingleLoss(verdict: Judged, moves: CaseMove[], conflicted: boolean): Block | null {
  if (verdict.detail.evidence?.behindNoSkill) {
    return text(["No case got worse than it is today, but the agent does better with no skill at all."], "bad");
  }
  if (verdict.verdict === "regressed") return text(["Yes. No single case broke, but it does worse overall."], "bad");
  if (!wasGuarded(verdict)) return text(["Not known: testing ended before every case had been checked."], "warn");
  if (verdict.guardedIn) {
    const stack = `Nothing got worse with all the changes up to ${verdict.guardedIn} installed.`;
    return verdict.notes.some(isHarmNote)
      ? text(["Yes, if you adopt only this far.", stack], "bad")
      : text([stack, "This change was not checked without the later ones."], "warn");
  }
  const own = moves.filter(({ cell }) => cell.skill === verdict.skill && isGraded(cell.after)).length;
  const held = own === 1 ? "Its one case did not get worse" : `None of its ${own} cases got worse`;
  if (conflicted) return text([`${held} without that.`]);
  return text([`No. ${held}.`, elsewhere(verdict, moves)], "good");
}

/** The other skills, unless a loss in one of them has been named, or the testing never reached them. */
function elsewhere(verdict: Judged, moves: CaseMove[]): string | null {
  const theirs = moves.filter(({ cell }) => cell.skill !== verdict.skill);
  if (!wasGuarded(verdict) || only(theirs, "worse").length > 0) return null;
  const neighbours = Object.entries(verdict.bindings.neighbours);
  if (neighbours.length === 0) return "No other skill ships with it.";
  // Earlier releases listed each of the neighbours' cases. Now they are counted, and only a broken one is listed.
  const counted = verdict.detail.evidence?.neighbours;
  const names = counted
    ? neighbours.flatMap(([name, { suite }]) => (suite ? name : []))
    : [...new Set(theirs.map(({ cell }) => cell.skill))];
  const { skills, cases } = counted ?? { skills: names.length, cases: theirs.length };
  if (cases === 0) return "No case of another skill was run with it.";
  const whose = names.length === skills ? listed(names) : plural(skills, "other skill");
  return `Nothing got worse in ${whose} (${plural(cases, "case")}).`;
}

export function besideWhom(verdict: Judged): string | null {
  const queued = new Map(Object.entries(verdict.guardedWith ?? {}).map(([name, [, top]]) => [name, top]));
  const all = Object.entries(verdict.bindings.neighbours)
    .sort(([a], [b]) => Number(queued.has(b)) - Number(queued.has(a)))
    .map(([name, { version }]) => {
      const top = queued.get(name);
      return `${name} ${short(version)}${top ? ` (and its queued version ${short(top)})` : ""}`;
    });
  if (all.length === 0 || !wasGuarded(verdict)) return null;
  const masked = queued.size > 0 && all.length > 1;
  const caveat = masked ? " Queued versions were in place together, so one could hide a loss that another causes." : "";
  return `Of the skills that ship with it, only these versions were installed: ${listed(all, MOST_NAMED)}.${caveat}`;
}

/** The first case whose two answers are here and differ, or else the first whose answers are here. */
function example(moves: CaseMove[], failed: "before" | "after", facts: Facts, discretion: Discretion): Block | null {
  const found = moves
    .filter(({ cell }) => discretion.shows(cell))
    .slice(0, MOST_NAMED)
    .flatMap(({ label, cell }) => {
      const [before, after] = [cell.before, cell.after].map(({ transcript }) => facts.transcript(transcript ?? ""));
      const why = cell[failed].why[0] ?? "";
      if (!before || !after || ![before.input, before.output, after.output, why].every(discretion.allows)) return [];
      const answer = (output: string): string => cutMiddle(output.trim(), 600) || "(no answer)";
      const texts = {
        input: cutMiddle(before.input.trim(), 400),
        before: answer(before.output),
        after: answer(after.output),
      };
      return [{ kind: "answers" as const, case: label, ...texts, failed, why: oneLine(why, 240) }];
    });
  return found.find(({ before, after }) => before !== after) ?? found[0] ?? null;
}

export function costSection({ verdict, below, run }: Facts): Section | null {
  const { evidence } = verdict.detail;
  const { before, after } = evidence?.cost ?? {};
  const price =
    before?.usd && after?.usd
      ? `, or ${dollars(before.usd * 1000)} → ${dollars(after.usd * 1000)} for 1,000 answers`
      : "";
  const tokens = before?.tokens && after?.tokens && [...new Set([whole(before.tokens), whole(after.tokens)])];
  const spent = run && present([plural(run.spent.calls, "call"), dollars(run.spent.usd), run.ms && duration(run.ms)]);
  const trials = below.reduce((sum, each) => sum + each.trials, verdict.trials);
  return section("cost", "What it costs", [
    text([
      tokens && `An answer ${tokens.length > 1 ? "takes" : "still takes"} ${tokens.join(" → ")} tokens${price}.`,
      `Testing ${below.length > 0 ? "these changes" : "it"} took ${plural(trials, "trial")}.`,
      spent && `The whole ${run.command} took ${spent.join(", ")}.`,
    ]),
  ]);
}
