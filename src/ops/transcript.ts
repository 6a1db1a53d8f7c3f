import { z } from "zod";
import { Arm } from "../core/evidence.js";
import { openProject } from "../project/project.js";
import { ShownTrial, trialsOfCandidate, trialsOfRun } from "../studies/transcripts.js";
import { RatchetError } from "../util/errors.js";
import { candidateId } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({
    case: z.string().min(1).describe("A case's id"),
    skill: z.string().min(1).optional().describe("The skill whose case it is, if several have one of that id"),
    run: z.string().min(1).optional().describe("A run's id, or a hash from `ratchet log` (default: the case's latest)"),
    candidate: candidateId.optional().describe("Show one trial from before this candidate's change and one from after"),
    arm: Arm.optional().describe("Only this arm"),
  }),
  positional: ["case"],
  abridged: true,
  output: z.object({ case: z.string(), run: z.string(), trials: z.array(ShownTrial) }),
  async run(asked, context) {
    if (asked.run && asked.candidate) throw new RatchetError("input", "Give either --run or --candidate.");
    const project = await openProject(context.directory);
    const found = asked.candidate ? trialsOfCandidate(project, asked.candidate, asked) : trialsOfRun(project, asked);
    return { case: asked.case, ...found };
  },
});
