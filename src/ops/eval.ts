import { z } from "zod";
import { Spent } from "../core/events.js";
import { ARMS, Arm, MeasuredCell } from "../core/evidence.js";
import { Measurement, Stop } from "../core/record.js";
import { type Evaluation, evaluate, planEvaluations } from "../loop/evaluate.js";
import { failedChecks } from "../project/failed-checks.js";
import { openProject, type Project } from "../project/project.js";
import { skillsUnderTest } from "../project/under-test.js";
import { estimate } from "../run/estimate.js";
import { withRun } from "../run/with-run.js";
import { batchFlag, runOptions, spendingFlags } from "./inputs.js";
import { defineOperation } from "./operation.js";

const input = z.strictObject({
  skills: z.array(z.string()).default([]).describe("Default: every skill with a suite"),
  arms: z
    .array(Arm)
    .min(1)
    .default([...ARMS])
    .describe("The arms to run"),
  cases: z.array(z.string()).optional().describe("Only the cases with these ids"),
  tags: z.array(z.string()).optional().describe("Only the cases with one of these tags"),
  ...spendingFlags,
  ...batchFlag,
});

async function plan(project: Project, asked: z.output<typeof input>): Promise<Evaluation[]> {
  return planEvaluations(await skillsUnderTest(project, asked.skills), asked);
}

export const operation = defineOperation({
  input,
  positional: ["skills"],
  output: z.object({
    skills: z.array(
      z.object({
        name: z.string(),
        version: z.string(),
        ...Measurement.shape,
        cells: z.array(MeasuredCell),
        /** For each failing case, the checks that failed. */
        failedChecks: z.record(z.string(), z.array(z.string())),
      }),
    ),
    spent: Spent,
    stopped: Stop.nullable(),
  }),
  async run(asked, context) {
    const project = await openProject(context.directory, asked);
    const evaluations = await plan(project, asked);
    const about = [asked.skills, asked.arms, asked.cases, asked.tags];
    return withRun(
      project,
      runOptions("eval", about, asked, context),
      async (run) => ({
        skills: (await evaluate(run, evaluations)).map((skill) => ({
          ...skill,
          failedChecks: failedChecks(project.root, skill.cells),
        })),
        spent: run.spent(),
        stopped: run.stopped,
      }),
      ({ skills }) => ({ complete: skills.every(({ cells }) => cells.every(({ errors }) => errors === 0)) }),
    );
  },
  async estimate(asked, context) {
    const project = await openProject(context.directory, asked);
    const cells = (await plan(project, asked)).flatMap((evaluation) => evaluation.cells);
    const trials = cells.length * project.config.repeats;
    return estimate(project, cells, { least: trials, most: trials });
  },
  exitCode: ({ skills }) =>
    skills.some((skill) => !skill.complete) ? 3 : skills.some((skill) => skill.failing.length > 0) ? 1 : 0,
});
