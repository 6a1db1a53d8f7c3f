import { z } from "zod";
import { openProject } from "../loop/project.js";
import { standingOf } from "../loop/standing/gather.js";
import { Standings } from "../standing/types.js";
import { agentFlags } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject(agentFlags),
  output: Standings,
  run: async (asked, { directory }) => standingOf(await openProject(directory, asked)),
});
