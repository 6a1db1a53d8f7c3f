import type { Example } from "../core/proposal.js";
import { oneLine } from "../util/text.js";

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
  const counts = new Map<string, number>();
  for (const key of failures.flatMap(({ feedback }) => feedback.map(keyOf)))
    counts.set(key, (counts.get(key) ?? 0) + 1);
  const countOf = (sentence: string) => counts.get(keyOf(sentence)) ?? 0;

  const groups = new Map<string, Cause>();
  for (const failure of failures) {
    const beside = failAlone.has(failure.case.id) ? "" : "Only beside other skills: ";
    // Of several failed checks, the one that most cases share is the likeliest cause.
    const [commonest = "A check failed."] = failure.feedback.toSorted((a, b) => countOf(b) - countOf(a));
    const cause = beside + (conductOf(failure, skill) ?? commonest);
    const key = keyOf(cause);
    const group = groups.get(key) ?? { cause: oneLine(cause, 200), examples: [] };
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

/** A check's feedback without what it says of one answer: "has 54 words" and "has 61 words" are one cause. */
function keyOf(sentence: string): string {
  return sentence.replace(
    /(?<=\b(?:has|made) )\d+|(?<=\bcontains )".*"(?=, but )|(?<=\bbut is |\nThe judge found).*/gs,
    "",
  );
}

/** What the agent did that explains a failure better than any check. */
function conductOf({ case: { applies }, transcript }: Example, skill?: string): string | null {
  if (transcript.chose && transcript.loaded) {
    const loaded = skill === undefined ? transcript.loaded.length > 0 : transcript.loaded.includes(skill);
    if (applies && !loaded) return "The agent did not load the skill.";
    if (!applies && loaded) return "The agent loaded the skill where it does not apply.";
  }
  if (transcript.end === "limit") return "The agent ran out of turns or tokens.";
  if (transcript.end === "refusal") return "The agent refused the task.";
  return null;
}
