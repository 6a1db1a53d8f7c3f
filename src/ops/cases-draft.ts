import { z } from "zod";
import { draftQuestions } from "../cases/draft.js";
import { askAll, Drafted, estimateQuestions } from "../cases/drafter.js";
import { mixOf } from "../cases/invent.js";
import { skillName, spendingFlags } from "./inputs.js";
import { defineSpending } from "./spending.js";

const { repeats: _repeats, maxAttempts: _attempts, ...flags } = spendingFlags;
/** Drafting runs no trials, so the flags about those would do nothing. */
export const draftingFlags = flags;

export const operation = defineSpending("cases draft", {
  input: z.strictObject({
    skill: skillName,
    count: z.int().min(0).max(500).default(12).describe("New cases to ask for"),
    newOnly: z.boolean().optional().describe("Leave prose criteria as they are"),
    ...draftingFlags,
  }),
  positional: ["skill"],
  output: z.object({ skill: z.string(), ...Drafted.shape }),
  async plan(project, asked, { emit }) {
    const skill = project.skill(asked.skill);
    const questions = (seed: number) =>
      draftQuestions(project, skill, { ...asked, kinds: mixOf(asked.count), seed }, emit);
    return {
      about: skill.path,
      estimate: async () => estimateQuestions(project.config, await questions(0)),
      work: async (run) => ({ skill: skill.name, ...(await askAll(run, await questions(run.seed("draft")))) }),
    };
  },
  complete: ({ unanswered }) => unanswered === 0,
});
