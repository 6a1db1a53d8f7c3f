import { z } from "zod";
import type { Transcript } from "../core/agent.js";
import type { Call } from "../core/call.js";
import type { Outcome } from "../core/grade.js";
import { type Case, type Check, DEFAULT_SETTINGS } from "../core/suite.js";
import { grade } from "../grade/grade.js";
import { validate } from "../parse/validate.js";
import { caseHash } from "../suite/case.js";
import { toChecks } from "../suite/checks.js";
import { placeOf, wholeFile } from "../suite/place.js";
import { NativeCheck } from "../suite/schema.js";

const ON_TEXT = ["contains", "equals", "regex", "max-words"];
const KEYS = [...ON_TEXT.flatMap((kind) => [kind, `not-${kind}`]), "judge", "skill-used"];

/** A check in its native spelling. None of these kinds runs code or reads a file. */
export const DraftCheck = z.strictObject(Object.fromEntries(KEYS.map((key) => [key, z.unknown().optional()])));
export type DraftCheck = z.infer<typeof DraftCheck>;

/** Builds checks as the suite's loader does. Errors name `file`, unless it is empty. */
export async function buildChecks(written: DraftCheck[], file = ""): Promise<Check[]> {
  const checks: Check[] = [];
  for (const value of written) {
    const at = { ...wholeFile(file), value };
    checks.push(...(await toChecks(validate(NativeCheck, at), at, placeOf(".", [], "regression"))));
  }
  return checks;
}

/** A case that is not yet in a file. */
export function newCase(parts: Pick<Case, "id" | "set" | "input" | "applies" | "tags" | "checks" | "note">): Case {
  const content = { ...parts, files: {}, checkFiles: {} };
  return { ...content, hash: caseHash(content), file: "", line: 0 };
}

const NO_CALLS: Call = {
  signal: new AbortController().signal,
  meter: { claim: () => ({ kind: "budget", message: "Checks on text call no model." }), charge() {} },
};

/** What the graders make of this answer, by the checks on text alone. With none of those it is ungraded. */
export async function outcomeFor(checks: Check[], output: string): Promise<Outcome> {
  const onText = checks.filter(({ kind }) => ON_TEXT.includes(kind));
  const item = newCase({ id: "", set: "regression", input: "", applies: true, tags: [], checks: onText });
  const seen = { steps: [], loaded: null, chose: false, toolsReported: false };
  const transcript: Transcript = { input: "", output, end: "finished", ...seen };
  const bench = { settings: DEFAULT_SETTINGS, judge: null, skill: "", installed: false, workspace: null, root: "" };
  const graded = await grade({ case: item, transcript, ...bench }, NO_CALLS);
  return graded.ok ? graded.value.outcome : "error";
}
