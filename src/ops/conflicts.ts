import { z } from "zod";
import { Spent } from "../core/events.js";
import { Stop } from "../core/record.js";
import { openProject } from "../project/project.js";
import { estimate } from "../run/estimate.js";
import { withRun } from "../run/with-run.js";
import { BISECTION_TRIALS, companiesOf, SearchedDeployment, searchDeployment } from "../studies/conflicts.js";
import { runOptions, spendingFlags } from "./inputs.js";
import { type Context, defineOperation } from "./operation.js";

const input = z.strictObject({
  deployment: z.string().min(1).optional().describe("Default: every deployment"),
  ...spendingFlags,
});

async function prepare(asked: z.output<typeof input>, { directory }: Context) {
  const project = await openProject(directory, asked);
  const companies = await companiesOf(project, asked.deployment);
  const cells = companies.flatMap((company) => company.cells);
  return { project, companies, cells, least: cells.length * project.config.repeats };
}

export const operation = defineOperation({
  input,
  positional: ["deployment"],
  output: z.object({ deployments: z.array(SearchedDeployment), spent: Spent, stopped: Stop.nullable() }),
  async run(asked, context) {
    const { project, companies, least } = await prepare(asked, context);
    return withRun(
      project,
      runOptions("conflicts", asked.deployment, asked, context),
      async (run) => {
        run.require(least, "running every case in company");
        const deployments = [];
        for (const company of companies) deployments.push(await searchDeployment(run, company));
        return { deployments, spent: run.spent(), stopped: run.stopped };
      },
      ({ deployments }) => ({ complete: deployments.every(({ complete }) => complete) }),
    );
  },
  async estimate(asked, context) {
    const { project, companies, cells, least } = await prepare(asked, context);
    return estimate(project, cells, { least, most: 3 * least + companies.length * BISECTION_TRIALS });
  },
  exitCode({ deployments }) {
    const conflicts = deployments.flatMap((deployment) => deployment.conflicts);
    if (conflicts.some(({ culprits, unsettled }) => culprits.length > 0 || unsettled === "unlocated")) return 1;
    return deployments.every(({ complete }) => complete) ? 0 : 3;
  },
});
