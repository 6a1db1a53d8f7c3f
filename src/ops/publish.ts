import { z } from "zod";
import { Publishing, publish } from "../decide/publish/publish.js";
import { openProject } from "../project/project.js";
import { agentFlags } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({
    remote: z.string().min(1).default("origin").describe("The git remote that is on GitHub"),
    base: z.string().min(1).optional().describe("The branch to merge into, if not the default one"),
    sync: z.boolean().default(false).describe("Only fetch the ledger and record what was merged or closed"),
    dryRun: z.boolean().default(false).describe("Print the pull requests, and contact nobody"),
    ...agentFlags,
  }),
  output: Publishing,
  run: async (asked, { directory }) => publish(await openProject(directory, asked), asked),
});
