import type { Tone } from "../candidate/account/types.js";
import { type Moment, timeline } from "../core/agent.js";
import type { CellCounts } from "../core/evidence.js";
import { ELSEWHERE, errorText } from "../core/format.js";
import type { CheckResult, Outcome } from "../core/grade.js";
import type { GradedTranscript } from "../ledger/transcripts.js";
import { cutMiddle, oneLine, plural } from "../util/text.js";
import type { ReportData } from "./data.js";
import { badge, bullets, command, type Html, html, note } from "./html.js";

const PAGE_CHARACTERS = 4_000_000;
const TEXT_CHARACTERS = 4000;
const STEP_CHARACTERS = 600;
const MOST_STEPS = 30;
const TONES: Record<Outcome, Tone> = { pass: "good", fail: "bad", error: "warn", ungraded: "plain" };

/** One cell's trials, under a title such as "alone" or "before". */
export interface Pane {
  title: string;
  counts: CellCounts;
}

/** Draws one case's transcripts side by side, for as long as there is room. `whole` is the command that shows them. */
export type Transcripts = (panes: Pane[], run: string, whole: string) => Html;

/** Each skill gets an equal share of the page, so that an early one cannot crowd the others out. */
export function transcriptsOf(data: ReportData): Transcripts {
  let room = PAGE_CHARACTERS / data.skills.length;
  return (panes, run, whole) => {
    const hasRoom = room > 0;
    const loaded = panes.map(({ counts }) =>
      hasRoom && counts.transcript ? data.transcript(counts.transcript, run) : null,
    );
    const absent = hasRoom ? ELSEWHERE : "The transcript is left out, for size.";
    const input = loaded.find(Boolean)?.transcript.input;
    const drawn = html`${input !== undefined && html`<h5>Input</h5>${text(input, TEXT_CHARACTERS)}`}
      <div class="panes">${panes.map((pane, index) => paneView(pane, loaded[index] ?? null, absent))}</div>
      ${(!hasRoom || input !== undefined) && command("In full", whole)}`;
    room -= drawn.markup.length;
    return drawn;
  };
}

function paneView({ title, counts }: Pane, graded: GradedTranscript | null, absent: string): Html {
  const outcome = graded?.grade.outcome;
  const said = graded?.grade.checks.map(({ why }) => why) ?? [];
  const others = counts.why.filter((why) => !said.includes(why)).map((why) => oneLine(errorText(why), STEP_CHARACTERS));
  const never =
    counts.passed + counts.failed + counts.ungraded > 0
      ? "No transcript of it was kept."
      : counts.errors > 0
        ? "Every trial ended in an error, so there is no transcript."
        : "It was not run, so there is no transcript.";
  return html`<div class="pane"><h5>${title} ${outcome && badge(outcome, TONES[outcome])}</h5>
    ${graded ? transcriptView(graded) : note(counts.transcript ? absent : never)}
    ${bullets(graded ? "In another trial" : "Why", outcome === "fail" ? [] : others)}</div>`;
}

function transcriptView({ transcript, grade }: GradedTranscript): Html {
  const { output, end, files = [] } = transcript;
  const steps = timeline(transcript);
  return html`${steps.slice(0, MOST_STEPS).map(stepView)}
    ${steps.length > MOST_STEPS && note(`Left out: ${plural(steps.length - MOST_STEPS, "more step")}.`)}
    ${output ? text(output, TEXT_CHARACTERS) : note("The answer was empty.")}
    ${end !== "finished" && note(end === "limit" ? "It ran out of turns or tokens." : "The model refused.")}
    ${files.slice(0, MOST_STEPS).map((file) => html`<div class="step">${file.change} <b>${file.path}</b>${file.text && text(file.text, STEP_CHARACTERS)}</div>`)}
    ${bullets("Scripted checks", grade.checks.map(resultView), "checks")}
    ${bullets("The judge's opinion", grade.judgments.map(resultView), "checks judged")}`;
}

function stepView(step: Moment): Html {
  if (step.type === "text") return text(step.text, STEP_CHARACTERS);
  if (step.type === "user" || step.type === "thinking") {
    return html`<div class="step">${step.type === "user" ? "was asked" : "thought"}${text(step.text, STEP_CHARACTERS)}</div>`;
  }
  if (step.type === "skill") return html`<p class="step">loaded <b>${oneLine(step.name, 80)}</b></p>`;
  return html`<div class="step">${step.refused ? "was refused" : "called"} <b>${oneLine(step.name, 80)}</b>
    <code>${oneLine(JSON.stringify(step.args) ?? "", STEP_CHARACTERS)}</code>
    ${step.result && text(step.result, STEP_CHARACTERS)}</div>`;
}

function resultView({ check, outcome, why }: CheckResult): Html {
  return html`${badge(outcome, TONES[outcome])} ${oneLine(check, 200)} <span class="dim">${oneLine(outcome === "error" ? errorText(why) : why, STEP_CHARACTERS)}</span>`;
}

function text(content: string, limit: number): Html {
  return html`<div class="text">${cutMiddle(content, limit)}</div>`;
}
