import { z } from "zod";
import { RollbackRecord } from "../core/record.js";
import { rollback } from "../decide/decisions.js";
import { openProject } from "../project/project.js";
import { reason, skillName } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({ skill: skillName, reason }),
  positional: ["skill"],
  output: RollbackRecord,
  run: async (asked, { directory }) => rollback(await openProject(directory), asked.skill, asked.reason),
});
