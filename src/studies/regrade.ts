import { z } from "zod";
import { fault, ok } from "../core/call.js";
import { Arm, Counts } from "../core/evidence.js";
import { type CheckResult, type Grade, Outcome } from "../core/grade.js";
import type { Model } from "../core/model.js";
import type { Suite } from "../core/suite.js";
import { describeCheck } from "../grade/describe.js";
import { conclude, runScripts } from "../grade/grade.js";
import { judgeAnswer, unjudged } from "../grade/judge.js";
import { NO_WORKSPACE } from "../grade/observation.js";
import { checkStamp } from "../ledger/case-stamp.js";
import { bindingsOf } from "../project/bindings.js";
import { suiteProber } from "../run/probes.js";
import type { Run } from "../run/run.js";
import { ROLE_TIMEOUT } from "../trial/roles.js";
import { RatchetError } from "../util/errors.js";
import { groupBy } from "../util/group.js";
import { plural } from "../util/text.js";
import type { Regrading, Stored } from "./regrade-plan.js";

export const Regraded = z.object({
  name: z.string(),
  /** `version` is the start of the skill's version in those trials; null in the `without` arm. */
  arms: z.array(
    z.object({ version: z.string().nullable(), arm: Arm, before: Counts, after: Counts, judgments: Counts }),
  ),
  changed: z.array(
    z.object({ case: z.string(), arm: Arm, trials: z.number(), before: Outcome, after: Outcome, why: z.string() }),
  ),
  skipped: z.array(z.object({ case: z.string(), trials: z.number(), why: z.string() })),
  /** The cases that now fail most of their trials with the active version. */
  failing: z.array(z.string()),
  /** Why a check or the judge gave an error. */
  errors: z.array(z.string()),
  trials: z.number(),
});
type Regraded = z.infer<typeof Regraded>;

export const needsJudge = (stored: Stored): boolean => stored.case.checks.some(({ kind }) => kind === "judge");

/** Grades the stored transcripts of `source` again. No agent runs. */
export async function regrade(run: Run, source: string, plans: Regrading[], signal: AbortSignal): Promise<Regraded[]> {
  const { judge: role } = run.project.config;
  const questions = role ? plans.flatMap(({ stored }) => stored).filter(needsJudge).length : 0;
  run.require(questions, "judging these transcripts");
  const judge = role && questions > 0 ? await run.roles.model(role) : null;
  const probed = suiteProber(run);
  const results: Regraded[] = [];
  for (const plan of plans) {
    const { underTest, stored } = plan;
    const cases = stored.map((each) => each.case);
    const suite = underTest && (await probed(underTest.suite, cases));
    const grades = suite ? await run.each(stored, (each) => gradeAgain(run, suite, each, judge, signal)) : [];
    const result = summarise(plan, grades);
    results.push(result);
    if (!underTest || result.trials === 0) continue;
    const changed = result.changed.reduce((sum, row) => sum + row.trials, 0);
    run.study("regrade", plan.name, {
      bindings: await bindingsOf(run.project, underTest.skill),
      summary: `${plural(result.trials, "trial")} of the run ${source} graded again: ${changed} changed, ${plural(result.errors.length, "error")}.`,
      detail: { run: source, ...result },
    });
  }
  return results;
}

async function gradeAgain(
  run: Run,
  suite: Suite,
  stored: Stored,
  judge: Model | null,
  signal: AbortSignal,
): Promise<Grade> {
  const { root, config } = run.project;
  const { skill, settings } = suite;
  const { arm, transcript: hash } = stored.lines[0] ?? {};
  const request = {
    case: suite.cases.find(({ id }) => id === stored.case.id) ?? stored.case,
    transcript: stored.transcript,
    settings,
    judge: null,
  };
  const armSkills = arm === "together" ? undefined : arm === "alone" ? [skill] : [];
  const underTest = { skill, installed: arm !== "without", armSkills, root, seconds: config.agent?.timeout };
  const scripted = await runScripts({ ...request, ...underTest, workspace: null }, signal);
  if (!scripted.ok) throw new RatchetError("incomplete", scripted.fault.message, { fix: "Go on with --resume." });
  const results = scripted.value.map(({ check, result }) => ({
    check,
    result: (result?.why === NO_WORKSPACE.why && kept(stored, result)) || result,
  }));
  const graded = (judgments: CheckResult[]): Grade => conclude(request, results, judgments);
  if (!judge || !needsJudge(stored)) return graded(unjudged(stored.case));

  const name = `judge ${stored.case.id} ${arm} ${hash} ${suite.hash}`;
  const judged = await run.dispatcher.ask(skill, name, config.judge?.timeout ?? ROLE_TIMEOUT, async (call) => {
    const result = await judgeAnswer({ ...request, judge }, call);
    if (!result.ok) return result;
    // As an answer an error would be journaled, and a resumed run would not ask again.
    const error = result.value.find(({ outcome }) => outcome === "error");
    return error ? fault("outage", error.why) : ok(graded(result.value));
  });
  return judged.ok ? judged.value : graded(unjudged(stored.case, judged.fault.message));
}

/** The stored result of a check that needs the workspace, if that check and its files are as they were. */
function kept({ case: item, stamp, grade }: Stored, { check }: CheckResult): CheckResult | undefined {
  const alike = item.checks.filter((each) => describeCheck(each) === check);
  const results = grade.checks.filter((result) => result.check === check);
  const unchanged =
    alike.length === results.length && alike.every((each) => stamp.checks.includes(checkStamp(item, each)));
  return unchanged ? (results.find(({ outcome }) => outcome !== "pass") ?? results[0]) : undefined;
}

function summarise({ name, underTest, stored, skipped }: Regrading, grades: Grade[]): Regraded {
  const rows = stored.flatMap(({ lines }, index) => lines.map((line) => ({ ...line, grade: grades[index] as Grade })));
  type Row = (typeof rows)[number];
  const by = (some: Row[], key: (row: Row) => unknown[]) =>
    [...groupBy(some, (row) => [JSON.stringify(key(row))])]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([, all]) => ({ ...(all[0] as Row), all }));
  const counts = (outcomes: Outcome[]): Counts => {
    const count = (wanted: Outcome): number => outcomes.filter((outcome) => outcome === wanted).length;
    return { passed: count("pass"), failed: count("fail"), errors: count("error"), ungraded: count("ungraded") };
  };
  const after = (some: Row[]): Counts => counts(some.map((row) => row.grade.outcome));
  const results = ({ checks, judgments }: Grade): CheckResult[] => [...checks, ...judgments];
  const active = rows.filter(({ version }) => version && underTest?.skill.version.startsWith(version));
  const failing = by(active, (row) => [row.case, row.arm]).filter(({ all }) => after(all).failed > after(all).passed);
  const changed = rows.filter((row) => row.outcome !== row.grade.outcome);
  return {
    name,
    arms: by(rows, (row) => [row.version, row.arm]).map(({ version, arm, all }) => ({
      version,
      arm,
      before: counts(all.map((row) => row.outcome)),
      after: after(all),
      judgments: counts(all.flatMap((row) => row.grade.judgments.map(({ outcome }) => outcome))),
    })),
    changed: by(changed, (row) => [row.case, row.arm, row.outcome, row.grade.outcome]).map((row) => ({
      case: row.case,
      arm: row.arm,
      trials: row.all.length,
      before: row.outcome,
      after: row.grade.outcome,
      why: results(row.grade).find(({ outcome }) => outcome === row.grade.outcome)?.why ?? "",
    })),
    skipped,
    failing: [...new Set(failing.map((row) => row.case))],
    errors: [...new Set(grades.flatMap(results).flatMap(({ outcome, why }) => (outcome === "error" ? [why] : [])))],
    trials: rows.length,
  };
}
