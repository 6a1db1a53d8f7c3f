import type { Transcript, Workspace } from "../core/agent.js";
import { type Call, fault, ok, type Result } from "../core/call.js";
import { type CheckResult, criteriaOf, type Grade, gates, type Outcome } from "../core/grade.js";
import type { Model } from "../core/model.js";
import type { Case, Check, SuiteSettings } from "../core/suite.js";
import { messageOf } from "../util/errors.js";
import { placeFiles } from "../workspace/contained.js";
import { finished, maxToolCalls, readOnly, skillUsed, toolCalled } from "./actions.js";
import { describeCheck } from "./describe.js";
import { fitsSchema, jsonAt } from "./json.js";
import { judgeAnswer } from "./judge.js";
import { moduleHolds } from "./module.js";
import { type Checked, noAnswer } from "./no-answer.js";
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

/** What the scripts found. A null result is a check that is not scored in this trial. */
type Scripts = { check: Scripted; result: CheckResult | null }[];

export async function grade(request: GradeRequest, call: Call): Promise<Result<Grade>> {
  const scripts = await runScripts(request, call.signal);
  if (!scripts.ok) return scripts;
  const judged = await judgeAnswer(request, call);
  return judged.ok ? ok(conclude(request, scripts.value, judged.value)) : judged;
}

export async function runScripts(request: GradeRequest, signal: AbortSignal): Promise<Result<Scripts>> {
  // Taken first, because checks bring files of their own and may build things.
  const changed =
    (request.case.checks.some(({ kind }) => kind === "read-only") && request.workspace?.changed()) || null;
  const results: Scripts = [];
  for (const check of scriptedChecks(request)) {
    if (!isScored(check, request)) {
      results.push({ check, result: null });
      continue;
    }
    const seen = await observe(check, request, changed, signal).catch((error) =>
      broken(`The check could not be made: ${messageOf(error)}`),
    );
    const cutShort = signal.aborted && (check.kind === "run" || check.kind === "module");
    if (cutShort) return fault("aborted", "Grading was stopped.");
    results.push({ check, result: resultOf(check, seen) });
  }
  return ok(results);
}

function resultOf(check: Scripted, seen: Observation): CheckResult {
  const outcome = "outcome" in seen ? seen.outcome : seen.holds === check.negated ? "fail" : "pass";
  const score = "score" in seen ? seen.score : undefined;
  return {
    check: describeCheck(check),
    outcome,
    why: outcome === "pass" ? "" : seen.why,
    ...(score !== undefined && { score: check.negated ? 1 - score : score }),
  };
}

/** A trial's grade, from its scripts' results and one judgment for each of its criteria. */
export function conclude(request: JudgeRequest, scripts: Scripts, judgments: CheckResult[]): Grade {
  const { case: item, transcript, settings } = request;
  const criteria = criteriaOf(item);
  const judged = criteria.map((check, index) => ({ check, result: judgments[index] ?? null }));
  const gating = [...scripts, ...judged].filter(({ check }) => gates(check, settings));
  const scored = gating.flatMap(({ check, result }): Checked[] => (result ? [{ check, result }] : []));

  const cutOff = transcript.end === "limit";
  const asksToFinish = item.checks.some(({ kind, negated }) => kind === "finished" && !negated);
  const unwritten = cutOff
    ? !asksToFinish && resultOf({ kind: "finished", negated: false }, finished(transcript))
    : noAnswer(transcript, scored);
  const rules = unwritten ? [unwritten] : [];
  const checks = [...rules, ...scripts.flatMap(({ result }) => result ?? [])];
  // Checks that are not scored are listed only to say why a trial has nothing else to show.
  if (checks.length + criteria.length === 0) {
    const why = "Loading is not scored here: the agent had no choice, or does not report it.";
    checks.push(...gating.map(({ check }): CheckResult => ({ check: describeCheck(check), outcome: "ungraded", why })));
  }
  return {
    outcome: outcomeOf([...rules, ...scored.map(({ result }) => result)]),
    checks,
    judgments,
    scores: gating.map(({ check, result }) => ({
      check: describeCheck(check),
      score: cutOff || unwritten ? 0 : scoreOf(result),
    })),
  };
}

function scoreOf(result: CheckResult | null): number | null {
  if (result?.outcome !== "pass" && result?.outcome !== "fail") return null;
  return result.score ?? Number(result.outcome === "pass");
}

/** All must hold, so one failure settles the trial whatever the others would have shown. */
function outcomeOf(results: CheckResult[]): Outcome {
  const worst = (["fail", "error", "ungraded", "pass"] as const).find((outcome) =>
    results.some((result) => result.outcome === outcome),
  );
  return worst ?? "ungraded";
}

/** The case's own checks, after the one that `applies: false` stands for. */
function scriptedChecks({ case: item, skill }: GradeRequest): Scripted[] {
  const own = item.checks.filter((check) => check.kind !== "judge");
  const staysOut = own.some((check) => check.kind === "skill-used" && check.negated && (check.name ?? skill) === skill);
  return item.applies || staysOut ? own : [STAYS_OUT, ...own];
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
        ? runCode(request, signal, (deadline) => runs(workspace, check, output, deadline))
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
