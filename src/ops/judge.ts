import { z } from "zod";
import { JudgmentDetail } from "../core/studies.js";
import { agreementOf } from "../project/criteria.js";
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
    criterion: z
      .string()
      .min(1)
      .optional()
      .describe("Rule on one of the case's criteria, by its number or its words. The judge learns from it"),
    transcript: z
      .string()
      .min(1)
      .optional()
      .describe("With --criterion: the transcript, by its hash. Default: the case's latest"),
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
    /** Of the owner's rulings on this skill's criteria, how many the present judge had right. */
    agreement: z.object({ agreed: z.number(), of: z.number() }),
  }),
  async run(asked, context) {
    if (Boolean(asked.pass) === Boolean(asked.fail)) throw new RatchetError("input", "Give either --pass or --fail.");
    if (!asked.case && !asked.run) throw new RatchetError("input", "Say what is judged, with --case, --run or both.");
    if (asked.transcript && !asked.criterion) throw new RatchetError("input", "--transcript goes with --criterion.");
    const project = await openProject(context.directory, asked);
    const { record, detail } = await recordJudgment(project, asked.skill, {
      criterion: asked.criterion,
      transcript: asked.transcript,
      outcome: asked.pass ? "pass" : "fail",
      case: asked.case ?? null,
      run: asked.run ?? null,
      reason: asked.reason,
    });
    const { skill, hash, summary } = record;
    return { skill, mode: "manual" as const, ...detail, record: hash, summary, agreement: agreementOf(project, skill) };
  },
});
