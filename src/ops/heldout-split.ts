import { z } from "zod";
import { MovedCases, split } from "../cases/heldout.js";
import { openProject } from "../project/project.js";
import { skillName } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({
    skill: skillName,
    share: z.number().gt(0).lt(1).default(0.3).describe("About what share of the cases to hold out"),
  }),
  positional: ["skill"],
  output: MovedCases,
  run: async ({ skill, share }, { directory }) => split(await openProject(directory), skill, share),
});
