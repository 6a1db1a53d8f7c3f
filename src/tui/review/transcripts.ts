import type { Step } from "../../core/agent.js";
import type { ComparedCell } from "../../core/evidence.js";
import { armLabel, score } from "../../core/format.js";
import { cutMiddle } from "../../util/text.js";
import { beside, half, hang, type Line, line, paragraph, type Style, span } from "../text.js";
import type { Shown } from "./data.js";
import { caseLabel, rankOf } from "./grid.js";
import type { Section } from "./page.js";

type Graded = Shown["transcripts"][string];

const MOST_PAIRS = 30;
const LONGEST_TEXT = 4000;
const LONGEST_CALL = 400;

/** For each case that changed or still fails, one trial from before beside one from after. */
export function transcriptSections({ id, skill, evidence, transcripts }: Shown, width: number): Section[] {
  const seen = new Set<string>();
  const pairs = (evidence?.cells ?? [])
    .toSorted((a, b) => rankOf(a) - rankOf(b))
    .flatMap((cell) => {
      const [before, after] = [cell.before, cell.after].map(({ transcript }) => transcripts[transcript ?? ""]);
      // Arms often answer alike.
      const key = JSON.stringify([caseLabel(cell, skill), ...[before, after].map((each) => each?.transcript.output)]);
      if (!(before || after) || seen.has(key)) return [];
      seen.add(key);
      return [{ cell, before, after }];
    });

  const sections = pairs.slice(0, MOST_PAIRS).map(({ cell, before, after }) => {
    const input = cutMiddle((before ?? after)?.transcript.input ?? "", LONGEST_CALL * 2);
    return {
      title: `Transcripts: ${caseLabel(cell, skill)}, ${armLabel(cell)}${cell.set === "heldout" ? ", held out" : ""}`,
      lines: [
        ...marked("input ", input, width, "dim"),
        ...beside(sideLines(cell, "before", before, half(width)), sideLines(cell, "after", after, half(width)), width),
      ],
    };
  });
  const absent = pairs.length === 0 && evidence?.cells.some((cell) => rankOf(cell) < 2 || cell.after.failed > 0);
  const note = absent
    ? "They are not here. A dropped candidate's stay on the machine that ran it."
    : pairs.length > MOST_PAIRS && `${pairs.length - MOST_PAIRS} more: ratchet show ${id} --transcripts`;
  return note ? [...sections, { title: "Transcripts", lines: paragraph(note, width, "dim") }] : sections;
}

function sideLines(cell: ComparedCell, side: "before" | "after", graded: Graded | undefined, width: number): Line[] {
  if (!graded) return [line(span(side, "bold")), line(span("No transcript was kept.", "dim"))];
  const { transcript, grade } = graded;
  const style = grade.outcome === "pass" ? "good" : grade.outcome === "fail" ? "bad" : "warn";
  const faults = [...grade.checks, ...grade.judgments].filter(({ outcome }) => outcome !== "pass");
  return [
    line(span(`${side}: `, "bold"), span(grade.outcome, style), span(`  (${score(cell[side])} passed)`, "dim")),
    ...transcript.steps.flatMap((step) => stepLines(step, width)),
    // The bar sets the model's words apart from ours, which they could imitate.
    ...paragraph(cutMiddle(transcript.output, LONGEST_TEXT), width - 2).map((row) => [span("> ", "dim"), ...row]),
    ...(transcript.end === "finished" ? [] : [line(span(`ended by a ${transcript.end}`, "warn"))]),
    ...faults.flatMap(({ check, why }) => marked("✗ ", cutMiddle(why || check, LONGEST_CALL), width, "bad")),
  ];
}

function stepLines(step: Step, width: number): Line[] {
  if (step.type === "skill") return marked("loads ", step.name, width, "key");
  if (step.type === "text") return marked("says  ", cutMiddle(step.text, LONGEST_CALL), width, "dim");
  const call = `${step.name} ${cutMiddle(JSON.stringify(step.args) ?? "", LONGEST_CALL)}`;
  const result = cutMiddle(step.result.trimEnd(), LONGEST_CALL);
  return [
    ...marked("calls ", call, width, "key"),
    ...(step.refused ? marked("fails ", result, width, "warn") : marked("gets  ", result, width, "dim")),
  ];
}

function marked(mark: string, text: string, width: number, style: Style): Line[] {
  return hang(line(span(mark, style)), paragraph(text, width - mark.length, style === "dim" ? undefined : style));
}
