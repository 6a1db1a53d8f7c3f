import type { Transcript } from "../core/agent.js";
import type { CheckResult } from "../core/grade.js";
import type { Check } from "../core/suite.js";
import { equals, matches, maxWords } from "./text.js";

/** A check of the case, with its result. */
export interface Checked {
  check: Check;
  result: CheckResult;
}

const BLANK = /^[\s\p{Cf}\p{Pd}.…]*$/u;
/** A check that turns all of these down is asking for silence. */
const ANY_WORDS = ["Yes.", "no", "7"];
const ASKS_OF_ANSWER = ["contains", "equals", "regex", "json", "json-schema", "cites-version", "judge"];
const READS_ANSWER = ["contains", "equals", "regex", "max-words"];
const LOOKS_AT_WORK = ["file-exists", "file-contains", "run", "module", "judge", "tool-called", "read-only"];

/**
 * Saying nothing breaks no rule that only forbids things, so it has to fail by a rule of its own.
 * Null where there is an answer, or where the case is content without one.
 */
export function noAnswer(transcript: Transcript, checked: Checked[]): CheckResult | null {
  const refused = transcript.end === "refusal";
  const blank = BLANK.test(transcript.output);
  if (!refused && !blank) return null;
  // A case that asks only whether the skill loads has been answered by then.
  if (checked.every(({ check }) => check.kind === "skill-used" && !check.negated)) return null;

  const met = checked.filter(({ result }) => result.outcome === "pass").map(({ check }) => check);
  if (met.some(wantsSilence)) return null;
  if (refused) {
    const wanted = (check: Check): boolean =>
      check.negated ? check.kind === "finished" : !blank && ASKS_OF_ANSWER.includes(check.kind);
    return met.some(wanted) ? null : failure("the model's provider refused the request");
  }
  const wrote =
    Boolean(transcript.files?.length) ||
    transcript.steps.some((step) => step.type === "tool" && step.readOnly === false);
  const isWork = wrote && checked.some(({ check }) => LOOKS_AT_WORK.includes(check.kind));
  // A call that changed nothing is no answer to a case that checks the answer's words.
  const isCall =
    met.some((check) => check.kind === "tool-called" && !check.negated) &&
    !checked.some(({ check }) => READS_ANSWER.includes(check.kind));
  return isWork || isCall ? null : failure("its reply is empty");
}

function failure(cause: string): CheckResult {
  return { check: "answers", outcome: "fail", why: `The agent must give an answer, but ${cause}.` };
}

function wantsSilence(check: Check): boolean {
  return ANY_WORDS.every((text) => {
    const seen =
      (check.kind === "equals" && equals(text, check)) ||
      (check.kind === "regex" && matches("", text, check)) ||
      (check.kind === "max-words" && maxWords(text, check.limit));
    return seen && "holds" in seen && seen.holds === check.negated;
  });
}
