import { z } from "zod";
import { openProject } from "../loop/project.js";
import { MovedCases, rotate } from "../loop/studies/heldout.js";
import { skillName } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({ skill: skillName }),
  positional: ["skill"],
  output: MovedCases,
  run: async ({ skill }, { directory }) => rotate(await openProject(directory), skill),
});
