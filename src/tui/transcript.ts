import { type Moment, type Transcript, timeline } from "../core/agent.js";
import { whole } from "../core/format.js";
import type { CheckResult, Grade } from "../core/grade.js";
import { cutMiddle, plural } from "../util/text.js";
import { hang, type Line, line, paragraph, type Span, type Style, span } from "./text.js";

const ENDINGS = { limit: "It ran out of turns or tokens.", refusal: "The model refused." };
const OUTCOMES = { pass: "good", fail: "bad", error: "warn", ungraded: "dim" } as const;

export const outcomeSpan = (outcome: Grade["outcome"]): Span => span(outcome, OUTCOMES[outcome]);

/** The bar sets a model's words apart from ours, which they could imitate. */
export function quoted(mark: string, text: string, width: number, style: Style): Line[] {
  return paragraph(text.trimEnd(), width - 9).map((row, index) => [
    span((index === 0 ? mark : "").padEnd(6), style),
    span(" │ ", "dim"),
    ...row,
  ]);
}

/** What the agent did after its input, and each check's result. A step's text is cut to `limit`, and an answer to ten times that. */
export function transcriptLines(transcript: Transcript, grade: Grade, width: number, limit: number): Line[] {
  const marked = (mark: string, text: string, style: Style, most = limit): Line[] =>
    quoted(mark, cutMiddle(text, most), width, style);
  const momentLines = (moment: Moment): Line[] => {
    if (moment.type === "skill") return marked("loads", moment.name, "key");
    if (moment.type === "user") return marked("asked", moment.text, "bold");
    if (moment.type !== "tool") return marked(moment.type === "text" ? "says" : "thinks", moment.text, "dim");
    return [
      ...marked("calls", `${moment.name} ${JSON.stringify(moment.args) ?? ""}`, "key"),
      ...marked(moment.refused ? "fails" : "gets", moment.result, moment.refused ? "warn" : "dim"),
    ];
  };
  const resultLines = (by: string, { outcome, check, why }: CheckResult): Line[] =>
    hang(
      line(span(outcome.padEnd(9), OUTCOMES[outcome])),
      paragraph(cutMiddle(`${by}${check}${why ? `\n${why}` : ""}`, 2 * limit), width - 9),
    );
  const { output, end, files = [], moreFiles } = transcript;
  return [
    ...timeline(transcript).flatMap(momentLines),
    ...marked("answer", output || "(none)", "bold", 10 * limit),
    ...(end === "finished" ? [] : paragraph(ENDINGS[end], width, "warn")),
    ...files.flatMap(({ path, change, bytes, text, cut }) => [
      ...paragraph(
        `${change} ${path}${change === "removed" ? "" : ` (${whole(bytes)} bytes${cut ? ", kept in part" : ""})`}`,
        width,
        "key",
      ),
      ...(text ? marked("", text, "dim") : []),
    ]),
    ...(moreFiles ? paragraph(`And ${plural(moreFiles, "more file")}, not kept.`, width, "dim") : []),
    ...grade.checks.flatMap((result) => resultLines("", result)),
    ...grade.judgments.flatMap((result) => resultLines("by the judge: ", result)),
  ];
}
