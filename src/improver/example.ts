import type { Transcript } from "../core/agent.js";
import type { Grade } from "../core/grade.js";
import type { Example } from "../core/proposal.js";

/** One graded trial as an improver reads it. `expected` holds each of the case's checks in a few words. */
export function exampleOf(
  trial: Omit<Example, "feedback" | "transcript">,
  { transcript, grade }: { transcript: Transcript; grade: Grade },
): Example {
  const failed = (results: Grade["checks"]) => results.filter(({ outcome }) => outcome === "fail");
  return {
    ...trial,
    expected: [...(trial.case.applies ? [] : ["the skill is not used"]), ...trial.expected],
    feedback: [
      ...failed(grade.checks).map(({ why }) => why),
      // A judge's evidence means little without the criterion that it answers.
      ...failed(grade.judgments).map(({ check, why }) => `Not met: ${check}.\n${why}`),
    ],
    transcript,
  };
}
