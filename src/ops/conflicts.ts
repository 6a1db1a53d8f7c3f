import { z } from "zod";
import { estimate } from "../run/estimate.js";
import { BISECTION_TRIALS, deploymentsToSearch, SearchedDeployment, searchDeployment } from "../studies/conflicts.js";
import { spendingFlags } from "./inputs.js";
import { defineSpending } from "./spending.js";

export const operation = defineSpending("conflicts", {
  input: z.strictObject({
    deployment: z.string().min(1).optional().describe("Default: every deployment"),
    ...spendingFlags,
  }),
  positional: ["deployment"],
  output: z.object({ deployments: z.array(SearchedDeployment) }),
  async plan(project, asked) {
    const planned = await deploymentsToSearch(project, asked.deployment);
    const cells = planned.flatMap((deployment) => deployment.cells);
    const least = cells.length * project.config.repeats;
    return {
      about: asked.deployment,
      estimate: () => estimate(project, cells, { least, most: 3 * least + planned.length * BISECTION_TRIALS }),
      async work(run) {
        run.require(least, "running every case beside other skills");
        const deployments = [];
        for (const deployment of planned) deployments.push(await searchDeployment(run, deployment));
        return { deployments };
      },
    };
  },
  complete: ({ deployments }) => deployments.every(({ complete }) => complete),
  exitCode({ deployments }) {
    const conflicts = deployments.flatMap((deployment) => deployment.conflicts);
    if (conflicts.some(({ culprits, unsettled }) => culprits.length > 0 || unsettled === "unlocated")) return 1;
    return deployments.every(({ complete }) => complete) ? 0 : 3;
  },
});
