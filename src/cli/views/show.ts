import { ARMS, type ComparedCell, type Evidence } from "../../core/evidence.js";
import { armLabel, dollars, points, score, whole } from "../../core/format.js";
import { recordText } from "../../core/record-text.js";
import type { OutputOf } from "../../ops/operation.js";
import type { operation } from "../../ops/show.js";
import { short } from "../../util/hash.js";
import { oneLine } from "../../util/text.js";
import { bad, blocks, bold, dim, good, lines, section, table } from "../layout.js";
import { rateWithInterval, triggerLine } from "../parts/arms.js";
import { candidateHeading, nextStep } from "../parts/candidate.js";

type Output = OutputOf<typeof operation>;

export function view(candidate: Output): string {
  const { author, why, patch, evidence, limits, decision, bindings, base, version, branch, trials } = candidate;
  const model = bindings.answered.join(", ") || bindings.model || "not named";
  return blocks(
    candidateHeading(candidate),
    lines(bold(`The ${author}'s reason`), why),
    patch.trimEnd().split("\n").map(paintDiff).join("\n"),
    evidence && evidenceText(evidence, candidate.skill),
    ...(evidence?.cells.map((cell) => transcriptsText(cell, candidate.transcripts)) ?? []),
    section("What this does not show", limits),
    dim(
      lines(
        `${short(base)} to ${short(version ?? "none")}, ${trials} trials, model ${model}, sandbox ${candidate.sandbox}`,
        branch,
      ),
    ),
    decision ? recordText(decision) : nextStep(candidate),
  );
}

function paintDiff(line: string): string {
  if (/^(\+\+\+|---|@@) /.test(line)) return dim(line);
  return line.startsWith("+") ? good(line) : line.startsWith("-") ? bad(line) : line;
}

function evidenceText({ cells, before, after, gain, heldout, cost, triggers }: Evidence, skill: string): string {
  const ran = cells.filter((cell) => cell.after.passed + cell.after.failed + cell.after.errors > 0);
  const shown = ran.filter((cell) => cell.skill === skill || cell.mark);
  const caseRows = shown.map((cell) => [
    oneLine(cell.skill === skill ? cell.case : `${cell.skill}: ${cell.case}`, 48),
    armLabel(cell),
    score(cell.before),
    score(cell.after),
    [
      cell.mark && (cell.mark === "broke" ? bad : cell.mark === "improved" ? good : dim)(cell.mark),
      cell.set === "heldout" && dim("held out"),
    ]
      .filter(Boolean)
      .join(", "),
  ]);
  const armRows = ARMS.filter((arm) => before[arm]).map((arm) => [
    arm,
    rateWithInterval(before[arm]),
    rateWithInterval(after[arm]),
  ]);
  const costRows = [
    ["tokens a trial", whole(cost.before.tokens), whole(cost.after.tokens)],
    ["cost a trial", dollars(cost.before.usd), dollars(cost.after.usd)],
    ["ms a trial", whole(cost.before.ms), whole(cost.after.ms)],
  ];
  const range = heldout.interval && `${points(heldout.interval.low)} to ${points(heldout.interval.high)}`;
  return blocks(
    shown.length > 0 && table(["case", "arm", "before", "after", ""], caseRows),
    armRows.length > 0 && table(["", "before", "after"], [...armRows, ...costRows]),
    lines(
      gain !== null && `Over these cases: ${points(gain)}.`,
      gain !== null && range && `On new cases, judging by the ${heldout.cases} held out: ${range} (95%).`,
      ran.length > shown.length && `${ran.length - shown.length} more cells, of co-deployed skills, were run too.`,
      triggers.after && gain !== null && triggerLine(triggers.after),
    ),
  );
}

function transcriptsText(cell: ComparedCell, transcripts: Output["transcripts"]): string {
  const sides = (["before", "after"] as const).flatMap((side) => {
    const graded = transcripts[cell[side].transcript ?? ""];
    return graded ? [{ side, ...graded }] : [];
  });
  if (sides.length === 0) return "";
  const answers = sides.map(({ side, transcript, grade }) => {
    const steps = transcript.steps.map((step) =>
      step.type === "text"
        ? step.text
        : dim(
            step.type === "skill"
              ? `[loaded ${step.name}]`
              : `[${step.name} ${oneLine(JSON.stringify(step.args) ?? "", 160)}]`,
          ),
    );
    return `${side}, ${grade.outcome}: ${[...steps, transcript.output].join("\n")}`;
  });
  return section(`${cell.case} (${armLabel(cell)})`, [`input: ${sides[0]?.transcript.input}`, ...answers]);
}
