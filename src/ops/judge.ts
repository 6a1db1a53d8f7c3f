import { z } from "zod";
import { JudgmentDetail } from "../core/studies.js";
import { openProject } from "../project/project.js";
import { recordJudgment } from "../studies/judge.js";
import { RatchetError } from "../util/errors.js";
import { agentFlags, reason, skillName } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({
    skill: skillName,
    case: z.string().min(1).optional().describe("The id of the case that is judged"),
    run: z.string().min(1).optional().describe("The run that is judged: its id, or the hash of one of its records"),
    pass: z.boolean().optional().describe("Judge it a pass"),
    fail: z.boolean().optional().describe("Judge it a failure"),
    reason: reason.describe("Why; it is recorded"),
    ...agentFlags,
  }),
  positional: ["skill"],
  output: z.object({
    skill: z.string(),
    mode: z.literal("manual"),
    ...JudgmentDetail.shape,
    record: z.string(),
    summary: z.string(),
  }),
  async run(asked, context) {
    if (Boolean(asked.pass) === Boolean(asked.fail)) throw new RatchetError("input", "Give either --pass or --fail.");
    if (!asked.case && !asked.run) throw new RatchetError("input", "Say what is judged, with --case, --run or both.");
    const { record, detail } = await recordJudgment(await openProject(context.directory, asked), asked.skill, {
      outcome: asked.pass ? "pass" : "fail",
      case: asked.case ?? null,
      run: asked.run ?? null,
      reason: asked.reason,
    });
    return { skill: record.skill, mode: "manual" as const, ...detail, record: record.hash, summary: record.summary };
  },
});
