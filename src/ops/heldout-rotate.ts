import { z } from "zod";
import { MovedCases, rotate } from "../cases/heldout.js";
import { openProject } from "../project/project.js";
import { skillName } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({ skill: skillName }),
  positional: ["skill"],
  output: MovedCases,
  run: async ({ skill }, { directory }) => rotate(await openProject(directory), skill),
});
