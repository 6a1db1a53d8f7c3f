import { z } from "zod";
import { Spent } from "../core/events.js";
import { Stop } from "../core/record.js";
import { openProject } from "../project/project.js";
import { subjectOf } from "../project/subject.js";
import { estimate } from "../run/estimate.js";
import { withRun } from "../run/with-run.js";
import { Calibrated, calibrateSkill } from "../studies/calibrate.js";
import { baselineOf } from "../verdict/baseline.js";
import { runOptions, skillName, spendingFlags } from "./inputs.js";
import { type Context, defineOperation } from "./operation.js";

const input = z.strictObject({ skill: skillName, ...spendingFlags });

async function prepare(asked: z.output<typeof input>, { directory }: Context) {
  const project = await openProject(directory, asked);
  return { project, baseline: baselineOf(project, await subjectOf(project, project.skill(asked.skill))) };
}

export const operation = defineOperation({
  input,
  positional: ["skill"],
  output: Calibrated.extend({ skill: z.string(), version: z.string(), spent: Spent, stopped: Stop.nullable() }),
  async run(asked, context) {
    const { project, baseline } = await prepare(asked, context);
    const { name, version } = baseline.subject.skill;
    return withRun(
      project,
      runOptions("calibrate", version, asked, context),
      async (run) => ({
        skill: name,
        version,
        ...(await calibrateSkill(run, baseline)),
        spent: run.spent(),
        stopped: run.stopped,
      }),
      ({ complete }) => ({ complete }),
    );
  },
  async estimate(asked, context) {
    const { project, baseline } = await prepare(asked, context);
    const trials = 2 * project.config.repeats * baseline.own.length;
    return estimate(project, baseline.own, { least: trials, most: trials });
  },
  exitCode: ({ complete }) => (complete ? 0 : 3),
});
