import type { Example } from "../core/proposal.js";
import { oneLine } from "../core/text.js";

export interface Cause {
  cause: string;
  examples: Example[];
}

/**
 * Failures that one change might mend together, the largest group first.
 * Without the skill's name, a trial counts as having loaded it when it loaded any skill.
 */
export function groupByCause(failures: Example[], skill?: string): Cause[] {
  const failAlone = new Set(failures.filter(({ arm }) => arm === "alone").map((failure) => failure.case.id));
  const groups = new Map<string, Cause>();
  for (const failure of failures) {
    const beside = failAlone.has(failure.case.id) ? "" : "Only beside other skills: ";
    const cause = beside + causeOf(failure, skill);
    // "54 words" and "61 words" are one cause.
    const key = cause.replace(/\b\d+\b/g, "0");
    const group = groups.get(key) ?? { cause, examples: [] };
    group.examples.push(failure);
    groups.set(key, group);
  }
  return [...groups.values()].sort((a, b) => b.examples.length - a.examples.length);
}

/** Up to `limit` failures of different cases, taken from each cause in turn. */
export function chooseFew(causes: Cause[], limit: number): Example[] {
  const inTurn = causes
    .flatMap(({ examples }) => examples.map((example, turn) => ({ example, turn })))
    .sort((a, b) => a.turn - b.turn);
  const chosen = new Map<string, Example>();
  for (const { example } of inTurn) {
    if (chosen.size < limit && !chosen.has(example.case.id)) chosen.set(example.case.id, example);
  }
  return [...chosen.values()];
}

function causeOf({ case: { applies }, transcript, feedback }: Example, skill?: string): string {
  if (transcript.chose && transcript.loaded) {
    const loaded = skill === undefined ? transcript.loaded.length > 0 : transcript.loaded.includes(skill);
    if (applies && !loaded) return "The agent did not load the skill.";
    if (!applies && loaded) return "The agent loaded the skill where it does not apply.";
  }
  if (transcript.end === "limit") return "The agent ran out of turns or tokens.";
  if (transcript.end === "refusal") return "The agent refused the task.";
  return oneLine(feedback[0] ?? "A check failed.", 200);
}
