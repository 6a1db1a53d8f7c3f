import { z } from "zod";
import { openProject } from "../project/project.js";
import { Receipt } from "../standing/receipt.js";
import { issueReceipt } from "../status/issue-receipt.js";
import { saveReceipt } from "../status/receipt-file.js";
import { agentFlags, skillName } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({
    skill: skillName,
    out: z.string().min(1).optional().describe("Write the receipt to this file, as JSON"),
    ...agentFlags,
  }),
  positional: ["skill"],
  output: Receipt,
  async run(asked, { directory }) {
    const project = await openProject(directory, asked);
    const skill = project.skill(asked.skill);
    const receipt = await issueReceipt(project, skill);
    if (asked.out) saveReceipt(project.root, skill, receipt, directory, asked.out);
    return receipt;
  },
  exitCode: ({ tested }) => (tested === "failing" ? 1 : 0),
});
