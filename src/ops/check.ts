import { z } from "zod";
import { CheckedSkill, checkSkill, unrunEntry } from "../check/check.js";
import { planChecks } from "../check/check-plan.js";
import { checkJunit, checkMarkdown } from "../check/check-report.js";
import { pullRequestOf } from "../check/pull-request.js";
import { commenter } from "../decide/publish/comment.js";
import { openProject } from "../project/project.js";
import { estimate } from "../run/estimate.js";
import { NOTHING_SPENT } from "../trial/journal.js";
import { writeAtomic } from "../util/files.js";
import { runOptions, spendingFlags } from "./inputs.js";
import { type Context, defineOperation } from "./operation.js";
import { outputPath } from "./output-path.js";
import { Spending, spend } from "./spending.js";

const input = z.strictObject({
  base: z.string().min(1).describe("The git ref that the change would be merged into"),
  markdown: z.string().min(1).optional().describe("Also write the result to this file, as Markdown"),
  junit: z.string().min(1).optional().describe("Also write the result to this file, as JUnit XML"),
  comment: z.boolean().optional().describe("Also keep the result as one comment on the GitHub pull request"),
  pullRequest: z.int().positive().optional().describe("Its number, outside GitHub Actions"),
  ...spendingFlags,
});

async function prepare(asked: z.output<typeof input>, { directory }: Context) {
  const project = await openProject(directory, asked);
  const { changes, ...request } = await pullRequestOf(project, asked.base);
  return { project, request, planned: await planChecks(project, changes) };
}

export const operation = defineOperation({
  input,
  output: z.object({
    base: z.string(),
    mergeBase: z.string(),
    passed: z.boolean(),
    skills: z.array(CheckedSkill),
    notes: z.array(z.string()),
    ...Spending.shape,
  }),
  async run(asked, context) {
    const { project, request, planned } = await prepare(asked, context);
    const [markdown, junit] = [asked.markdown, asked.junit].map(
      (file) => file && outputPath(project, context.directory, file),
    );
    const comment = asked.comment && (await commenter(project, asked.pullRequest, context.emit));
    const about = [request.mergeBase, planned.map(({ after }) => after?.version)];
    const result = planned.some(({ baseline }) => baseline)
      ? await spend(
          project,
          runOptions("check", about, asked, context),
          async (run) => ({ skills: await run.each(planned, (each) => checkSkill(run, each, planned)) }),
          ({ skills }) => skills.every(({ verdict, trials }) => verdict !== "inconclusive" || trials === 0),
        )
      : { skills: planned.map(unrunEntry), spent: NOTHING_SPENT, stopped: null };
    const checked = { base: asked.base, ...request, passed: result.skills.every(({ passed }) => passed), ...result };
    if (markdown) writeAtomic(markdown, checkMarkdown(checked));
    if (junit) writeAtomic(junit, checkJunit(checked));
    if (comment) await comment(checkMarkdown(checked), checked.skills.length > 0);
    return checked;
  },
  async estimate(asked, context) {
    const { project, planned } = await prepare(asked, context);
    const cells = planned.flatMap((each) => each.cells);
    const most = planned.reduce((sum, each) => sum + each.maxTrials, 0);
    return estimate(project, cells, { least: 2 * cells.length, most });
  },
  exitCode: ({ skills, passed }) =>
    skills.some(({ verdict }) => verdict === "regressed" || verdict === "invalid") ? 1 : passed ? 0 : 3,
});
