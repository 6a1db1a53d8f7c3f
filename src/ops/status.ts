import { z } from "zod";
import { openProject } from "../project/project.js";
import { Standings } from "../standing/types.js";
import { standingOf } from "../status/gather.js";
import { agentFlags } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject(agentFlags),
  output: Standings,
  run: async (asked, { directory }) => standingOf(await openProject(directory, asked)),
});
