import { z } from "zod";
import { Account } from "../candidate/account/types.js";
import { Candidate } from "../core/candidate.js";
import { Spent } from "../core/events.js";
import { settlePullRequests } from "../decide/publish/publish.js";
import { forecast } from "../loop/forecast.js";
import { LoopEnd } from "../loop/handoff.js";
import { type Swept, sweep } from "../loop/sweep.js";
import { planSweep, type SweepPlan } from "../loop/sweep-plan.js";
import { waitingAccounts } from "../project/account.js";
import { openProject, type Project } from "../project/project.js";
import { candidatesOf } from "../project/queue.js";
import type { Run } from "../run/run.js";
import { type Ending, withRun } from "../run/with-run.js";
import { loopExitCode, runOptions, skillName, spendingFlags } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const Improvement = LoopEnd.extend({ candidates: z.array(Candidate), spent: Spent });

async function planFor(project: Project, skill: string, records = project.ledger.records()): Promise<SweepPlan> {
  const plan = await planSweep(project, records, [skill]);
  for (const { error } of plan.troubles) throw error;
  return plan;
}

export function nightEnding({ stopped, summary }: Omit<Ending, "complete">, skills: { blocked?: boolean }[]): Ending {
  return { complete: !skills.some(({ blocked }) => blocked), stopped, summary };
}

export const operation = defineOperation({
  input: z.strictObject({ skill: skillName, ...spendingFlags }),
  positional: ["skill"],
  output: Improvement.extend({ accounts: z.array(Account), summary: z.string().optional() }),
  async run(asked, context) {
    const project = await settlePullRequests(await openProject(context.directory, asked), context.emit);
    const { name } = project.skill(asked.skill);
    const work = async (run: Run) => {
      const plan = await planFor(project, asked.skill, run.history);
      const { skills, stopped, summary } = await sweep(run, plan, { isolate: false });
      const { verdicts, skipped: _skipped, ...end } = skills[0] as Swept;
      const current = run.current();
      const candidates = await candidatesOf(current, verdicts);
      const accounts = await waitingAccounts(current, candidates);
      return { ...end, stopped: end.stopped ?? stopped, summary, candidates, accounts, spent: run.spent() };
    };
    return withRun(project, runOptions("improve", name, asked, context), work, (result) =>
      nightEnding(result, [result]),
    );
  },
  async estimate(asked, context) {
    const project = await openProject(context.directory, asked);
    return forecast(project, (await planFor(project, asked.skill)).due);
  },
  exitCode: ({ stopped, blocked }) => (blocked ? 3 : loopExitCode(stopped)),
});
