import { z } from "zod";
import type { Transcript } from "../core/agent.js";
import type { Call } from "../core/call.js";
import type { Outcome } from "../core/grade.js";
import { type Case, type Check, DEFAULT_SETTINGS } from "../core/suite.js";
import { grade } from "../grade/grade.js";
import { validate } from "../parse/validate.js";
import { caseHash, readFixtures } from "../suite/case.js";
import { toChecks } from "../suite/checks.js";
import { placeOf, wholeFile } from "../suite/place.js";
import { NativeCheck } from "../suite/schema.js";
import type { Files } from "../util/files.js";
import { openWorkspace } from "../workspace/workspace.js";

const ON_WORK = ["contains", "equals", "regex", "max-words", "file-exists", "file-contains"];
const KEYS = [...ON_WORK.flatMap((kind) => [kind, `not-${kind}`]), "judge", "skill-used", "by"];

/** A check in its native spelling. None of these kinds runs code, or reads a file outside the workspace. */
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

/** Files by their paths in a workspace. It refuses a path that leaves it, as the loader does. Errors name `file`. */
export function buildFiles(written: { path: string; content: string }[], file = ""): Files {
  const fixtures = Object.fromEntries(written.map(({ path, content }) => [path, { content }]));
  return readFixtures(fixtures, wholeFile(file), placeOf(".", [], "regression"));
}

/** A case that is not yet in a file. */
export function newCase(
  parts: Pick<Case, "id" | "set" | "input" | "applies" | "tags" | "checks" | "note">,
  files: Files = {},
): Case {
  const content = { ...parts, files, checkFiles: {} };
  return { ...content, hash: caseHash(content), file: "", line: 0 };
}

const NO_CALLS: Call = {
  signal: new AbortController().signal,
  meter: { claim: () => ({ kind: "budget", message: "Checks on text call no model." }), charge() {} },
};

/** What the graders make of an answer and the files that it leaves, by the checks on those alone. With none it is ungraded. */
export async function outcomeFor(checks: Check[], output: string, files: Files = {}): Promise<Outcome> {
  const onWork = checks.filter(({ kind }) => ON_WORK.includes(kind));
  const item = newCase({ id: "", set: "regression", input: "", applies: true, tags: [], checks: onWork });
  const seen = { steps: [], loaded: null, chose: false, toolsReported: false };
  const transcript: Transcript = { input: "", output, end: "finished", ...seen };
  const workspace = openWorkspace({ root: null, files, sandbox: { kind: "none", shell: false }, network: false });
  const bench = { settings: DEFAULT_SETTINGS, judge: null, skill: "", installed: false, workspace, root: "" };
  const graded = await grade({ case: item, transcript, ...bench }, NO_CALLS).finally(workspace.remove);
  return graded.ok ? graded.value.outcome : "error";
}
