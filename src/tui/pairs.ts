import { caseLabel, inOrderOfInterest } from "../candidate/account/moves.js";
import { armLabel, score } from "../core/format.js";
import type { Output } from "../ops/catalogue.js";
import { cutMiddle } from "../util/text.js";
import { type Line, line, span } from "./text.js";
import { outcomeSpan, quoted, transcriptLines } from "./transcript.js";

export interface Pair {
  title: string;
  input: Line[];
  before: Line[];
  after: Line[];
}

/** For each case whose transcripts `show` gave, one trial from before the change and one from after. */
export function pairsOf({ skill, evidence, transcripts }: Output<"show">, width: number, limit: number): Pair[] {
  const seen = new Set<string>();
  return inOrderOfInterest(evidence?.cells ?? [], skill).flatMap((cell) => {
    const [before, after] = [cell.before, cell.after].map(({ transcript }) => transcripts[transcript ?? ""]);
    // Arms often answer alike.
    const key = JSON.stringify([caseLabel(cell, skill), before?.transcript.output, after?.transcript.output]);
    const either = before ?? after;
    if (!either || seen.has(key)) return [];
    seen.add(key);
    const sideLines = (side: "before" | "after", graded: typeof before): Line[] =>
      graded
        ? [
            line(
              span(`${side}: `, "bold"),
              outcomeSpan(graded.grade.outcome),
              span(`  (${score(cell[side])} passed)`, "dim"),
            ),
            ...transcriptLines(graded.transcript, graded.grade, width, limit),
          ]
        : [line(span(`${side}: `, "bold"), span("no transcript was kept", "dim"))];
    return {
      title: `Transcripts: ${caseLabel(cell, skill)}, ${armLabel(cell)}${cell.set === "heldout" ? ", held out" : ""}`,
      input: quoted("asked", cutMiddle(either.transcript.input, 2 * limit), width, "bold"),
      before: sideLines("before", before),
      after: sideLines("after", after),
    };
  });
}
