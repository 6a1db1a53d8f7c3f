import { z } from "zod";
import { Spent } from "../core/events.js";
import { Stop } from "../core/record.js";
import { openProject } from "../project/project.js";
import { estimate } from "../run/estimate.js";
import { withRun } from "../run/with-run.js";
import { Canary, cohortsOf, runCanary } from "../studies/canary.js";
import { runOptions, spendingFlags } from "./inputs.js";
import { type Context, defineOperation } from "./operation.js";

/** Rough trials that confirm a drop on one cell. */
const CONFIRMING_TRIALS = 12;

const input = z.strictObject({
  skills: z.array(z.string()).default([]).describe("Default: every skill with a tagged case"),
  tag: z.string().min(1).default("canary").describe("The tag of the cohort's cases"),
  ...spendingFlags,
});

async function prepare(asked: z.output<typeof input>, { directory }: Context) {
  const project = await openProject(directory, asked);
  const cohorts = await cohortsOf(project, asked.skills, asked.tag);
  const cells = cohorts.flatMap((cohort) => cohort.cells);
  return { project, cohorts, cells, least: cells.length * project.config.repeats };
}

export const operation = defineOperation({
  input,
  positional: ["skills"],
  output: z.object({ tag: z.string(), skills: z.array(Canary), spent: Spent, stopped: Stop.nullable() }),
  async run(asked, context) {
    const { project, cohorts, least } = await prepare(asked, context);
    return withRun(
      project,
      runOptions("canary", [asked.skills, asked.tag], asked, context),
      async (run) => {
        run.require(least, "this canary");
        const skills = await run.each(cohorts, (cohort) => runCanary(run, cohort));
        return { tag: asked.tag, skills, spent: run.spent(), stopped: run.stopped };
      },
      ({ skills }) => ({ complete: skills.every(({ verdict }) => verdict !== "inconclusive") }),
    );
  },
  async estimate(asked, context) {
    const { project, cells, least } = await prepare(asked, context);
    return estimate(project, cells, { least, most: least + cells.length * CONFIRMING_TRIALS });
  },
  exitCode: ({ skills }) =>
    skills.some(({ verdict }) => verdict === "regressed")
      ? 1
      : skills.every(({ verdict }) => verdict === "held")
        ? 0
        : 3,
});
