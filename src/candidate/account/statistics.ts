import { ARMS, type CellCounts, type Evidence } from "../../core/evidence.js";
import { armLabel, loadingText, points, rateWithInterval, score, whole } from "../../core/format.js";
import { short } from "../../util/hash.js";
import { plural } from "../../util/text.js";
import type { Discretion } from "./discretion.js";
import { caseLabel, inOrderOfInterest, isGraded, type Move, moveOf } from "./moves.js";
import { type Block, type Judged, list, present, type Section, section, type Tone, text } from "./types.js";

export const MOVE_WORDS: Record<Move, [string, Tone]> = {
  worse: ["worse", "bad"],
  better: ["better", "good"],
  dipped: ["down, maybe by chance", "warn"],
  rose: ["up, not proved", "plain"],
  failing: ["still fails", "warn"],
  same: ["", "plain"],
};

export function statisticsOf(verdict: Judged, discretion: Discretion): Section[] {
  const { base, version, branch, sandbox, bindings, proof } = verdict;
  const { evidence } = verdict.detail;
  const model = bindings.answered.join(", ") || bindings.model || "not named";
  const odds =
    proof?.pairs &&
    !verdict.reasons.some((reason) => reason.includes(" to 1")) &&
    `In ${plural(proof.pairs, "new run")} of each version, the odds against luck reached ${whole(proof.value)} to 1; ${whole(proof.threshold)} to 1 was needed.`;
  return present([
    section("figures", "Statistics", [
      // A candidate that ended early ran only where the base fails, and a mean over those cases would flatter it.
      evidence && evidence.gain !== null && rates(evidence),
      list([
        ...(evidence ? findings(evidence, discretion) : []),
        evidence?.steady ? "The model's answers did not vary, so what moved is a plain fact." : odds,
        discretion.open && evidence && `Verdict ${verdict.verdict}: ${verdict.reasons.join(" ")}`,
        `Version ${short(base)} to ${short(version ?? "none")}${branch ? `, on the branch ${branch}` : ""}; model ${model}; sandbox ${sandbox}.`,
      ]),
    ]),
    evidence && section("cases", "Each case: runs passed", cases(evidence, verdict.skill, discretion)),
  ]);
}

function rates({ before, after, cost, steady }: Evidence): Block {
  const rows = ARMS.filter((arm) => before[arm]).flatMap((arm) => {
    const sides = [before[arm], after[arm]];
    const judged = sides.map((side) => (side && isGraded(side.judgments) ? score(side.judgments) : ""));
    return present([
      [arm === "without" ? "with no skill" : arm, ...sides.map((side) => rateWithInterval(side, steady))],
      judged.some(Boolean) && ["  judge's criteria met", ...judged],
    ]);
  });
  rows.push(["milliseconds an answer", whole(cost.before.ms), whole(cost.after.ms)]);
  return {
    kind: "table",
    header: [steady ? "pass rate" : "pass rate (95% range)", "before", "after"],
    rows: rows.map((cells) => ({ cells, tone: "plain" })),
  };
}

function findings({ gain, heldout, triggers }: Evidence, discretion: Discretion): string[] {
  if (gain === null) return [];
  const { interval } = heldout;
  return present([
    `Over these cases: ${points(gain)}.`,
    interval &&
      interval.high - interval.low < 2 &&
      `On new cases, judging by the ${heldout.cases} held out: ${points(interval.low)} to ${points(interval.high)}.`,
    triggers.after && loadingText(triggers.after, discretion.open),
  ]);
}

/** Another skill's case has a row only if something happened in it. */
function cases({ cells }: Evidence, skill: string, discretion: Discretion): (Block | null)[] {
  const ran = inOrderOfInterest(cells, skill);
  const telling = ran.filter((cell) => cell.skill === skill || !["same", "failing"].includes(moveOf(cell)));
  const runs = (counts: CellCounts): string =>
    present([isGraded(counts) && score(counts), counts.errors && plural(counts.errors, "error")]).join(", ") || "-";
  const rows = telling.filter(discretion.shows).map((cell) => {
    const [word, tone] = MOVE_WORDS[moveOf(cell)];
    const notes = present([word, cell.set === "heldout" && "held out", !cell.applies && "should not apply"]);
    return {
      cells: [caseLabel(cell, skill), armLabel(cell), runs(cell.before), runs(cell.after), notes.join(", ")],
      tone,
    };
  });
  const count = (some: typeof ran): number => new Set(some.map((cell) => caseLabel(cell, skill))).size;
  const [hidden, quiet] = [count(telling) - count(telling.filter(discretion.shows)), count(ran) - count(telling)];
  return [
    rows.length > 0 ? { kind: "table", header: ["case", "arm", "before", "after", ""], rows } : null,
    text([
      hidden && `Not listed: ${plural(hidden, "held-out case")}.`,
      quiet && `No change in ${plural(quiet, "more case")} of other skills.`,
    ]),
  ];
}
