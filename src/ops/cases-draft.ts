import { z } from "zod";
import { draftQuestions } from "../cases/draft.js";
import { askAll, Drafted, estimateQuestions } from "../cases/drafter.js";
import { mixOf } from "../cases/invent.js";
import { Spent } from "../core/events.js";
import { Stop } from "../core/record.js";
import { openProject } from "../project/project.js";
import { withRun } from "../run/with-run.js";
import { runOptions, skillName, spendingFlags } from "./inputs.js";
import { defineOperation } from "./operation.js";

const { repeats: _repeats, maxAttempts: _attempts, ...flags } = spendingFlags;
/** Drafting runs no trials, so the flags about those would do nothing. */
export const draftingFlags = flags;

export const operation = defineOperation({
  input: z.strictObject({
    skill: skillName,
    count: z.int().min(0).max(500).default(12).describe("New cases to ask for"),
    newOnly: z.boolean().optional().describe("Leave prose criteria as they are"),
    ...draftingFlags,
  }),
  positional: ["skill"],
  output: z.object({ skill: z.string(), ...Drafted.shape, spent: Spent, stopped: Stop.nullable() }),
  async run(asked, context) {
    const project = await openProject(context.directory, asked);
    const skill = project.skill(asked.skill);
    return withRun(
      project,
      runOptions("cases draft", skill.path, asked, context),
      async (run) => {
        const questions = await draftQuestions(
          project,
          skill,
          { ...asked, kinds: mixOf(asked.count), seed: run.seed("draft") },
          run.emit,
        );
        return { skill: skill.name, ...(await askAll(run, questions)), spent: run.spent(), stopped: run.stopped };
      },
      ({ unanswered }) => ({ complete: unanswered === 0 }),
    );
  },
  async estimate(asked, { directory, emit }) {
    const project = await openProject(directory, asked);
    const questions = await draftQuestions(
      project,
      project.skill(asked.skill),
      { ...asked, kinds: mixOf(asked.count), seed: 0 },
      emit,
    );
    return estimateQuestions(project.config, questions);
  },
  exitCode: ({ unanswered }) => (unanswered > 0 ? 3 : 0),
});
