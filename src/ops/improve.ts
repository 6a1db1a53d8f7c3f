import { z } from "zod";
import { Account } from "../candidate/account/types.js";
import { Candidate } from "../core/candidate.js";
import { Spent } from "../core/events.js";
import { improve, LoopEnd, survey } from "../loop/improve.js";
import { withSkillLock } from "../loop/propose.js";
import { waitingAccounts } from "../project/account.js";
import { openProject } from "../project/project.js";
import { candidatesOf } from "../project/queue.js";
import { subjectOf } from "../project/subject.js";
import { estimate } from "../run/estimate.js";
import { withRun } from "../run/with-run.js";
import { baselineOf } from "../verdict/baseline.js";
import { loopTrials, requireBaseline } from "../verdict/baseline-cost.js";
import { loopExitCode, runOptions, skillName, spendingFlags } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const Improvement = LoopEnd.extend({ candidates: z.array(Candidate), spent: Spent });

export const operation = defineOperation({
  input: z.strictObject({ skill: skillName, ...spendingFlags }),
  positional: ["skill"],
  output: Improvement.extend({ accounts: z.array(Account), summary: z.string().optional() }),
  async run(asked, context) {
    const project = await openProject(context.directory, asked);
    const skill = project.skill(asked.skill);
    const baseline = await baselineOf(project, await subjectOf(project, skill));
    return withSkillLock(project, skill, () =>
      withRun(project, runOptions("improve", skill.name, asked, context), async (run) => {
        requireBaseline(run, baseline);
        // Opened first, so that a missing key shows before the baseline has been paid for.
        const improver = await run.roles.improver();
        const { verdicts, ...end } = await improve(run, improver, await survey(run, baseline));
        const candidates = await candidatesOf(run.current(), verdicts);
        return { ...end, candidates, accounts: await waitingAccounts(run.current(), candidates), spent: run.spent() };
      }),
    );
  },
  async estimate(asked, context) {
    const project = await openProject(context.directory, asked);
    const baseline = await baselineOf(project, await subjectOf(project, project.skill(asked.skill)));
    return estimate(project, baseline.own, loopTrials(project, baseline, project.config.budget.attempts));
  },
  exitCode: ({ stopped }) => loopExitCode(stopped),
});
