import { z } from "zod";
import { AdoptRecord } from "../core/record.js";
import { adopt } from "../decide/decisions.js";
import { openProject } from "../project/project.js";
import { agentFlags, candidateId, reason } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({
    id: candidateId,
    reason,
    force: z.boolean().default(false).describe("Adopt against the verdict; this is recorded"),
    acceptTrade: z.boolean().default(false).describe("Take a trade; the record names the cases given up"),
    ...agentFlags,
  }),
  positional: ["id"],
  output: AdoptRecord,
  run: async (asked, { directory, emit }) => adopt(await openProject(directory, asked), asked, emit),
});
