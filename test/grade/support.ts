import { DEFAULT_SETTINGS } from "../../src/core/suite.js";
import { grade } from "../../src/grade/grade.js";
import { makeCall, makeCase } from "../support/builders.js";

export const makeTranscript = (fields = {}) => ({
  input: "Hello.",
  steps: [],
  output: "Done.",
  end: "finished",
  loaded: [],
  chose: true,
  toolsReported: true,
  ...fields,
});

export const not = (check) => ({ ...check, negated: true });

/** The grade, or the fault. */
export async function gradeOf(checks, transcript = {}, { case: fields, settings, signal, ...rest } = {}) {
  const request = {
    case: makeCase({ checks: checks.map((check) => ({ negated: false, ...check })), ...fields }),
    transcript: makeTranscript(typeof transcript === "string" ? { output: transcript } : transcript),
    settings: { ...DEFAULT_SETTINGS, ...settings },
    ...{ skill: "ours", installed: true, workspace: null, root: ".", judge: null, ...rest },
  };
  const result = await grade(request, makeCall({ signal }));
  return result.value ?? result.fault;
}

export const outcomeOf = async (...args) => (await gradeOf(...args)).outcome;
