import { z } from "zod";
import { askAll, Drafted, estimateQuestions } from "../cases/drafter.js";
import { saveDraft } from "../cases/drafts.js";
import { findFailures, Reading } from "../cases/harvest.js";
import { harvestQuestion } from "../cases/harvest-checks.js";
import { logFiles } from "../cases/log-files.js";
import { openProject } from "../project/project.js";
import { NOTHING_SPENT } from "../trial/journal.js";
import { draftingFlags } from "./cases-draft.js";
import { runOptions, skillName } from "./inputs.js";
import { type Context, defineOperation } from "./operation.js";
import { Spending, spend } from "./spending.js";

const input = z.strictObject({
  path: z.string().min(1).describe("A transcript or a JSONL log, or a folder of them"),
  skill: skillName.optional().describe("Only this skill's failures"),
  limit: z.int().positive().max(1000).default(20).describe("The most drafts to make"),
  withoutModel: z.boolean().optional().describe("Send nothing; keep each correction as a prose criterion"),
  ...draftingFlags,
});

async function prepare(asked: z.output<typeof input>, context: Context) {
  const project = await openProject(context.directory, asked);
  const { found, reading } = await findFailures(project, logFiles(context.directory, asked.path), asked, context);
  const { agent, improver, judge } = project.config;
  const hasModel = !asked.withoutModel && Boolean(agent || judge || (improver && improver.provider !== "command"));
  // A missed load has its check already.
  const forModel = found.filter(({ origin }) => hasModel && origin !== "not-loaded");
  const ready = found.filter((each) => !forModel.includes(each)).map(({ draft }) => draft);
  return { project, reading, ready, questions: forModel.map(harvestQuestion) };
}

export const operation = defineOperation({
  input,
  positional: ["path"],
  output: z.object({ ...Drafted.omit({ dropped: true }).shape, ...Reading.shape, ...Spending.shape }),
  async run(asked, context) {
    const { project, reading, ready, questions } = await prepare(asked, context);
    const options = runOptions("harvest", [asked.path, asked.skill], asked, context);
    const { dropped: _dropped, ...asking } =
      questions.length === 0
        ? { drafts: [], dropped: [], unanswered: 0, spent: NOTHING_SPENT, stopped: null }
        : await spend(
            project,
            options,
            (run) => askAll(run, questions),
            ({ unanswered }) => unanswered === 0,
          );
    const saved = ready.map((draft) => saveDraft(project.root, draft));
    const drafts = [...asking.drafts, ...saved.map(({ id, skill, set, origin }) => ({ id, skill, set, origin }))];
    return { ...asking, drafts, ...reading };
  },
  async estimate(asked, context) {
    const { project, questions } = await prepare(asked, context);
    return estimateQuestions(project.config, questions);
  },
  exitCode: ({ unanswered }) => (unanswered > 0 ? 3 : 0),
});
