import { ELSEWHERE, errorText } from "../../core/format.js";
import type { Output } from "../../ops/catalogue.js";
import { line } from "../../tui/text.js";
import { outcomeSpan, quoted, transcriptLines } from "../../tui/transcript.js";
import { short } from "../../util/hash.js";
import { plural, shellWord } from "../../util/text.js";
import { blocks, bold, dim, lines, type Shown } from "../layout.js";
import { painted, WIDTH } from "../parts/account.js";

const MOST_TRIALS = 4;
const LONGEST_STEP = 2000;

export function view({ case: id, run, trials }: Output<"transcript">, { all }: Shown): string {
  const shown = all ? trials : trials.slice(0, MOST_TRIALS);
  const more = trials.length - shown.length;
  return blocks(
    `${bold(id)}, in the run ${run}`,
    ...shown.map((trial) => trialText(id, trial, all ? Number.POSITIVE_INFINITY : LONGEST_STEP)),
    more > 0 && `It went ${plural(more, "other way")} too. --all shows every one, uncut.`,
  );
}

function trialText(id: string, trial: Output<"transcript">["trials"][number], limit: number): string {
  const { skill, arm, version, side, outcome, times, error, hash, transcript, grade } = trial;
  const who = arm === "without" ? `without ${skill}` : `${skill}${version ? ` ${short(version)}` : ""}, ${arm}`;
  const heading = bold(`${side ? `${side}: ` : ""}${who}: `) + painted([line(outcomeSpan(outcome))]);
  const correct = `ratchet judge ${shellWord(skill)} --case ${shellWord(id)} --transcript ${short(hash ?? "")}`;
  return lines(
    heading + (times ? dim(` (${plural(times, "run")})`) : ""),
    error && errorText(error),
    transcript && grade
      ? painted([
          ...quoted("asked", transcript.input, WIDTH, "bold"),
          ...transcriptLines(transcript, grade, WIDTH, limit),
        ])
      : hash && ELSEWHERE,
    Boolean(grade?.judgments.length) &&
      dim(`To overrule the judge: ${correct} --criterion <n> --pass|--fail --reason "<why>"`),
  );
}
