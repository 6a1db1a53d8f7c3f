import { z } from "zod";
import { openProject } from "../project/project.js";
import { Standings } from "../standing/types.js";
import { standingOf } from "../status/gather.js";
import { NextStep, nextStepFor } from "../status/next.js";
import { agentFlags } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject(agentFlags),
  output: Standings.extend({ next: NextStep }),
  abridged: true,
  async run(asked, { directory }) {
    const project = await openProject(directory, asked);
    const standings = await standingOf(project);
    return { ...standings, next: nextStepFor(standings, project.config) };
  },
});
