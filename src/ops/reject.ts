import { z } from "zod";
import { RejectRecord } from "../core/record.js";
import { reject } from "../decide/decisions.js";
import { openProject } from "../project/project.js";
import { candidateId, reason } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({ id: candidateId, reason: reason.describe("Why; it is committed, and the improver is told") }),
  positional: ["id"],
  output: RejectRecord,
  run: async (asked, { directory }) => reject(await openProject(directory), asked.id, asked.reason),
});
