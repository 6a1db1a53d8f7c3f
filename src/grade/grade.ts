import type { Transcript, Workspace } from "../core/agent.js";
import { type Call, fault, ok, type Result } from "../core/call.js";
import type { CheckResult, Grade, Outcome } from "../core/grade.js";
import type { Model } from "../core/model.js";
import type { Case, Check, SuiteSettings } from "../core/suite.js";
import { messageOf } from "../util/errors.js";
import { placeFiles } from "../workspace/contained.js";
import { finished, maxToolCalls, readOnly, skillUsed, toolCalled } from "./actions.js";
import { describeCheck } from "./describe.js";
import { fitsSchema, jsonAt } from "./json.js";
import { judgeAnswer } from "./judge.js";
import { moduleHolds } from "./module.js";
import { broken, NO_WORKSPACE, type Observation } from "./observation.js";
import { citesVersion, contains, equals, matches, maxWords } from "./text.js";
import { fileContains, fileExists, runs } from "./workspace.js";

export interface JudgeRequest {
  case: Case;
  transcript: Transcript;
  settings: SuiteSettings;
  judge: Model | null;
}

export interface GradeRequest extends JudgeRequest {
  /** The skill under test. */
  skill: string;
  /** Whether that skill is in this arm. */
  installed: boolean;
  /** The names of all skills in this arm. With them, a check on loading an absent neighbour is not scored. */
  armSkills?: string[];
  /** Null when a stored transcript is graded again. */
  workspace: Workspace | null;
  root: string;
  /** The time for each `run` or `module` check. */
  seconds?: number;
}

type Scripted = Exclude<Check, { kind: "judge" }>;

const DEFAULT_SECONDS = 60;
const STAYS_OUT: Scripted = { kind: "skill-used", name: null, negated: true };
const FINISHES: Scripted = { kind: "finished", negated: false };

export async function grade(request: GradeRequest, call: Call): Promise<Result<Grade>> {
  const wanted = scriptedChecks(request);
  const scored = wanted.filter((check) => isScored(check, request));
  // Taken first, because checks bring files of their own and may build things.
  const changed = (scored.some(({ kind }) => kind === "read-only") && request.workspace?.changed()) || null;

  const checks: CheckResult[] = [];
  for (const check of scored) {
    const seen = await observe(check, request, changed, call.signal).catch((error) =>
      broken(`The check could not be made: ${messageOf(error)}`),
    );
    const cutShort = call.signal.aborted && (check.kind === "run" || check.kind === "module");
    if (cutShort) return fault("aborted", "Grading was stopped.");
    const outcome = "outcome" in seen ? seen.outcome : seen.holds === check.negated ? "fail" : "pass";
    checks.push({ check: describeCheck(check), outcome, why: outcome === "pass" ? "" : seen.why });
  }
  // Checks that are not scored are listed only to say why a trial has nothing else to show.
  if (scored.length === 0 && !request.case.checks.some(({ kind }) => kind === "judge")) {
    const why = "Loading is not scored here: the agent had no choice, or does not report it.";
    checks.push(...wanted.map((check): CheckResult => ({ check: describeCheck(check), outcome: "ungraded", why })));
  }
  return addJudgments(checks, request, call);
}

/** The judging step alone: completes a grade from its scripted results, which may be stored ones. */
export async function addJudgments(checks: CheckResult[], request: JudgeRequest, call: Call): Promise<Result<Grade>> {
  const judged = await judgeAnswer(request, call);
  if (!judged.ok) return judged;
  const judgments = judged.value;
  return ok({
    outcome: outcomeOf(request.settings.judgeGates ? [...checks, ...judgments] : checks),
    checks,
    judgments,
  });
}

/** All must hold, so one failure settles the trial whatever the others would have shown. */
function outcomeOf(results: CheckResult[]): Outcome {
  const worst = (["fail", "error", "ungraded", "pass"] as const).find((outcome) =>
    results.some((result) => result.outcome === outcome),
  );
  return worst ?? "ungraded";
}

/** The case's own checks, and the two rules that hold without being written. */
function scriptedChecks({ case: item, transcript, skill }: GradeRequest): Scripted[] {
  const own = item.checks.filter((check) => check.kind !== "judge");
  const staysOut = own.some((check) => check.kind === "skill-used" && check.negated && (check.name ?? skill) === skill);
  const finishes = own.some((check) => check.kind === "finished" && !check.negated);
  return [
    ...(transcript.end === "limit" && !finishes ? [FINISHES] : []),
    ...(item.applies || staysOut ? [] : [STAYS_OUT]),
    ...own,
  ];
}

function isScored(check: Scripted, { transcript, skill, installed, armSkills }: GradeRequest): boolean {
  if (check.kind !== "skill-used") return true;
  // Where loading is unreported, a should-not-apply case is still decided by the checks that its author wrote.
  if (check === STAYS_OUT && transcript.loaded === null) return false;
  const name = check.name ?? skill;
  return transcript.chose && (name === skill ? installed : (armSkills?.includes(name) ?? installed));
}

async function observe(
  check: Scripted,
  request: GradeRequest,
  changed: string[] | null,
  signal: AbortSignal,
): Promise<Observation> {
  const { transcript, workspace, settings } = request;
  const { output } = transcript;
  switch (check.kind) {
    case "contains":
      return contains("The answer", output, check);
    case "equals":
      return equals(output, check);
    case "regex":
      return matches("The answer", output, check);
    case "max-words":
      return maxWords(output, check.limit);
    case "cites-version":
      return citesVersion(output, settings.product);
    case "json":
      return jsonAt(output, check);
    case "json-schema":
      return fitsSchema(output, check.schema);
    case "tool-called":
      return toolCalled(transcript, check.calls);
    case "max-tool-calls":
      return maxToolCalls(transcript, check.limit);
    case "read-only":
      return readOnly(transcript, changed, settings);
    case "skill-used":
      return skillUsed(transcript, check.name ?? request.skill);
    case "finished":
      return finished(transcript);
    case "file-exists":
      return workspace ? fileExists(workspace, check.path) : NO_WORKSPACE;
    case "file-contains":
      return workspace ? fileContains(workspace, check) : NO_WORKSPACE;
    case "run":
      return workspace
        ? runCode(request, signal, (deadline) => runs(workspace, check.command, deadline))
        : NO_WORKSPACE;
    case "module":
      return runCode(request, signal, (deadline) => moduleHolds(check, request, deadline));
  }
}

async function runCode(
  { case: item, workspace, seconds = DEFAULT_SECONDS }: GradeRequest,
  signal: AbortSignal,
  run: (deadline: AbortSignal) => Promise<Observation>,
): Promise<Observation> {
  // Placed afresh each time, since an earlier check may have run the agent's code.
  if (workspace) placeFiles(workspace.path(), item.checkFiles);
  const deadline = new AbortController();
  const stop = () => deadline.abort();
  const timer = setTimeout(stop, seconds * 1000);
  if (signal.aborted) stop();
  signal.addEventListener("abort", stop);
  try {
    return await run(deadline.signal);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", stop);
  }
}
