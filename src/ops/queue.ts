import { z } from "zod";
import { Candidate } from "../core/candidate.js";
import { openProject } from "../project/project.js";
import { candidatesOf, historyOf } from "../project/queue.js";
import { agentFlags } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({
    all: z.boolean().optional().describe("Dropped and decided candidates too"),
    skill: z.string().optional().describe("Only this skill's"),
    owner: z.string().optional().describe("Only this owner's"),
    ...agentFlags,
  }),
  output: z.object({ candidates: z.array(Candidate) }),
  async run(asked, context) {
    const project = await openProject(context.directory, asked);
    const history = historyOf(project);
    const skill = asked.skill && project.skill(asked.skill).name;
    const verdicts = [...history.verdicts.values()].filter(
      (verdict) => (asked.all || history.isWaiting(verdict)) && (!skill || verdict.skill === skill),
    );
    const candidates = await candidatesOf(project, verdicts, history);
    const plain = (owner: string): string => owner.replace(/^@/, "").toLowerCase();
    const wanted = asked.owner && plain(asked.owner);
    return { candidates: candidates.filter(({ owners }) => !wanted || owners.map(plain).includes(wanted)) };
  },
});
