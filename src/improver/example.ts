import { type Moment, type Transcript, timeline } from "../core/agent.js";
import type { Grade } from "../core/grade.js";
import type { Example } from "../core/proposal.js";
import { cutMiddle, listed, oneLine, plural } from "../util/text.js";
import { asData, textsOf } from "./material.js";

/** One graded trial as an improver reads it. `expected` holds each of the case's checks in a few words. */
export function exampleOf(
  trial: Omit<Example, "feedback" | "transcript">,
  { transcript, grade }: { transcript: Transcript; grade: Grade },
): Example {
  const criteria = trial.case.checks.filter((check) => check.kind === "judge");
  // A judge's evidence means little without the criterion that it answers.
  const judged = criteria.flatMap(({ criterion, negated }, index) => {
    const judgment = grade.judgments[index];
    if (judgment?.outcome !== "fail") return [];
    return `This must ${negated ? "not " : ""}hold: ${criterion}\nThe judge found: ${judgment.why}`;
  });
  return {
    ...trial,
    expected: [...(trial.case.applies ? [] : ["the skill is not used"]), ...trial.expected],
    feedback: [...grade.checks.filter(({ outcome }) => outcome === "fail").map(({ why }) => why), ...judged],
    transcript,
  };
}

/** One trial in about `room` characters. Nothing is cut while it fits, and a long part hides no other. */
export function exampleText(example: Example, room: number): string {
  const { transcript, case: item } = example;
  const given = Object.entries(textsOf(item.files)).map(([path, text]) => `${path}:\n${text}`);
  const written = (transcript.files ?? []).map(({ path, change, text }) => `${path} (${change}):\n${text ?? ""}`);
  const parts = Object.entries({
    Input: item.input,
    Files: given.join("\n"),
    Expected: [...example.expected, item.note ?? ""].join("\n").trim(),
    "A right answer": item.reference ?? "",
    Steps: timeline(transcript).map(momentText).join("\n"),
    Answer: transcript.output || "(none)",
    "Files left behind": written.join("\n"),
    "Why it failed": example.feedback.join("\n"),
  }).filter(([, text]) => text);
  const share = shareOf(
    room,
    parts.map(([, text]) => text),
  );
  const body = parts.map(
    ([label, text]) =>
      `[${label}]\n${label === "Steps" && text.length > share ? chosenSteps(example, share) : cutMiddle(text, share)}`,
  );

  const loaded = transcript.loaded ? oneLine(listed(transcript.loaded), 200) || "none" : "not reported";
  const facts = [
    `Failed ${example.failed} of ${plural(example.failed + example.passed, "run")}`,
    example.arm === "together" ? " beside other skills." : " with this skill alone.",
    ` Skills loaded: ${loaded}.`,
    item.applies ? "" : " The skill should stay out of this case.",
    transcript.end === "limit" ? " The agent ran out of turns or tokens." : "",
  ];
  return `## Case ${oneLine(item.id, 100)}\n${facts.join("")}\n${asData(body.join("\n"))}`;
}

/** The most that one text may take for all to fit, where short ones leave what they do not need to the rest. */
export function shareOf(room: number, texts: string[]): number {
  let left = room;
  for (const [index, { length }] of texts.toSorted((a, b) => a.length - b.length).entries()) {
    const share = Math.floor(left / (texts.length - index));
    if (length > share) return share;
    left -= length;
  }
  return room;
}

/** The steps that a failed check names, that were refused or that came last stay whole. The rest get a line each. */
function chosenSteps({ transcript, feedback }: Example, room: number): string {
  const moments = timeline(transcript);
  const matters = (moment: Moment): boolean =>
    moment === moments.at(-1) ||
    moment.type === "user" ||
    (moment.type === "tool" && (moment.refused || feedback.some((why) => why.includes(moment.name))));
  const minor = moments.filter((moment) => !matters(moment));
  const width = Math.min(120, Math.floor(room / 3 / minor.length));
  const share = shareOf(room - minor.length * width - moments.length, moments.filter(matters).map(momentText));
  const lines = moments.map((moment) =>
    matters(moment) ? cutMiddle(momentText(moment), share) : width > 1 && oneLine(momentText(moment), width),
  );
  return cutMiddle(lines.filter(Boolean).join("\n"), room);
}

function momentText(moment: Moment): string {
  if (moment.type === "skill") return `Loaded the skill ${moment.name}.`;
  if (moment.type !== "tool") {
    return `${{ text: "Said", user: "The user said", thinking: "Thought" }[moment.type]}: ${moment.text}`;
  }
  return `Called ${moment.name} ${JSON.stringify(moment.args) ?? ""}\n${moment.refused ? "Refused" : "Got"}: ${moment.result}`;
}
