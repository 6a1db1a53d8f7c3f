import { z } from "zod";
import { Spent } from "../core/events.js";
import { Stop } from "../core/record.js";
import { openProject } from "../project/project.js";
import { Estimate } from "../run/estimate.js";
import { withRun } from "../run/with-run.js";
import { namesJudge } from "../setup/judge-settings.js";
import { Prepared, prepareSkills } from "../setup/prepare.js";
import { planPreparing, planText } from "../setup/prepare-plan.js";
import { RatchetError } from "../util/errors.js";
import { draftingFlags } from "./cases-draft.js";
import { runOptions } from "./inputs.js";
import { type Context, defineOperation } from "./operation.js";
import { operation as sweep } from "./sweep.js";

const { queue: _queue, ...flags } = draftingFlags;

export const operation = defineOperation({
  input: z.strictObject({
    skills: z.array(z.string()).default([]).describe("Default: every skill"),
    cases: z.int().min(0).max(500).default(10).describe("Draft until so many cases of a skill check the agent's work"),
    yes: z.boolean().optional().describe("Do not ask before spending"),
    ...flags,
  }),
  positional: ["skills"],
  abridged: true,
  output: z.object({
    skills: z.array(Prepared),
    /** The model that was written into the config as the judge, if one was. */
    judge: z.string().nullable(),
    /** A sweep of the skills that are ready. Null if none is. */
    night: Estimate.nullable(),
    spent: Spent,
    /** Why some questions got no answer. */
    stopped: Stop.nullable(),
  }),
  async run(asked, context) {
    const before = await openProject(context.directory, asked);
    await before.head();
    const plan = await planPreparing(before, asked.skills, asked.cases);
    if (plan.estimate.calls.most > 0) await getConsent(planText(plan), asked.yes, context);

    const done = await withRun(
      plan.project,
      runOptions("prepare", asked.skills, asked, context),
      async (run) => ({
        skills: await prepareSkills(run, plan.targets, asked.cases),
        spent: run.spent(),
        stopped: run.stopped ?? (run.dispatcher.unanswered > 0 ? ("outage" as const) : null),
      }),
      ({ stopped }) => ({ complete: true, stopped }),
    );
    const ready = plan.targets.filter((_target, index) => done.skills[index]?.ready).map(({ handle }) => handle);
    // The bounds that were given are this command's, not the night's.
    const night =
      ready.length > 0 &&
      (await sweep.estimate?.({ skills: ready, provider: asked.provider, model: asked.model }, context));
    const judge = namesJudge(before.root) ? plan.judge : null;
    return { ...done, judge: judge && (judge.model ?? judge.provider), night: night || null };
  },
  async estimate(asked, { directory }) {
    return (await planPreparing(await openProject(directory, asked), asked.skills, asked.cases)).estimate;
  },
  exitCode: ({ skills, stopped }) => (stopped ? 3 : skills.every(({ ready }) => ready) ? 0 : 1),
});

async function getConsent(plan: string, yes: boolean | undefined, { confirm, emit }: Context): Promise<void> {
  if (yes) return emit({ type: "note", level: "info", message: plan });
  if (!confirm) throw new RatchetError("input", `${plan}\nNothing was done.`, { fix: "Give --yes to go ahead." });
  if (!(await confirm(`${plan}\nGo ahead?`))) throw new RatchetError("refused", "Nothing was done.");
}
