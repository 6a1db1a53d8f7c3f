import { caseLabel, inOrderOfInterest } from "../../candidate/account/moves.js";
import { RatchetError } from "../../util/errors.js";
import { oneLine } from "../../util/text.js";
import { line, paragraph } from "../text.js";
import { outcomeSpan, quoted } from "../transcript.js";
import { askReason, showCandidate } from "./actions.js";
import type { Shown } from "./data.js";
import type { Review } from "./review.js";

/** Each opinion of the judge in a candidate's transcripts, once. */
export function opinionsOf({ skill, evidence, transcripts }: Shown) {
  const all = inOrderOfInterest(evidence?.cells ?? [], skill).flatMap((cell) =>
    (["after", "before"] as const).flatMap((side) => {
      const hash = cell[side].transcript ?? "";
      const graded = transcripts[hash];
      const judged = graded?.grade.judgments.filter(({ outcome }) => outcome === "pass" || outcome === "fail");
      return graded && judged ? judged.map((said) => ({ cell, side, hash, said, work: graded.transcript })) : [];
    }),
  );
  return [...new Map(all.map((each) => [`${each.hash} ${each.said.check}`, each])).values()];
}

/** The owner steps through the judge's opinions, and gives their own on one. */
export async function correct(review: Review, candidate: Shown): Promise<void> {
  const opinions = opinionsOf(candidate);
  for (let index = 0; ; ) {
    const opinion = opinions[index];
    if (!opinion) throw new RatchetError("refused", "No judge has had a say in these transcripts.");
    const { cell, side, hash, said, work } = opinion;
    const lines = (width: number) => [
      ...paragraph(said.check, width, "bold"),
      line("The judge said: ", outcomeSpan(said.outcome)),
      ...quoted("why", oneLine(said.why, 3 * width), width, "dim"),
      ...quoted("asked", oneLine(work.input, 2 * width), width, "dim"),
      ...quoted("answer", work.output, width, "bold"),
    ];
    const key = await review.ask({
      title: `Opinion ${index + 1} of ${opinions.length}: ${caseLabel(cell, candidate.skill)}, ${side} the change`,
      lines,
      text: null,
      choices: { p: "it passes", f: "it fails", right: "next", left: "previous" },
    });
    if (!key) return;
    if (key === "left" || key === "right") {
      index = (index + (key === "right" ? 1 : opinions.length - 1)) % opinions.length;
      continue;
    }
    const outcome = key === "p" ? "pass" : "fail";
    const name = `judge ${hash} ${said.check}`;
    const reason = await askReason(review, name, `Record that this is a ${outcome}?`, lines);
    if (!reason) continue;
    const ruling = {
      skill: cell.skill,
      case: cell.case,
      criterion: said.check,
      transcript: hash,
      [outcome]: true,
      reason,
    };
    const { agreement } = await review.working("Recording", (operations) => operations.call("judge", ruling));
    review.unsent.delete(name);
    await showCandidate(review, candidate.id);
    const effect = outcome === said.outcome ? "You agree with the judge." : "The judge will be shown your ruling.";
    const stale = review.opened?.proposal?.state === "stale" ? " Press t to test this change again." : "";
    return review.say(`${effect} It had ${agreement.agreed} of your ${agreement.of} right.${stale}`, "good");
  }
}
