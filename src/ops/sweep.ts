import { z } from "zod";
import { settlePullRequests } from "../decide/publish/publish.js";
import { forecast } from "../loop/forecast.js";
import { sweep } from "../loop/sweep.js";
import { planSweep } from "../loop/sweep-plan.js";
import { heldoutMask, waitingAccounts } from "../project/account.js";
import { openProject, type Project } from "../project/project.js";
import { candidatesOf } from "../project/queue.js";
import type { RunOptions } from "../run/run.js";
import { withRun } from "../run/with-run.js";
import { RatchetError } from "../util/errors.js";
import { writeAtomic } from "../util/files.js";
import { withLock } from "../util/lock.js";
import { Digest, digestMarkdown } from "./digest.js";
import { nightEnding } from "./improve.js";
import { batchFlag, loopExitCode, runOptions, spendingFlags } from "./inputs.js";
import { defineOperation, type ExitCode } from "./operation.js";
import { outputPath } from "./output-path.js";

export function runSweep(project: Project, names: string[], options: RunOptions): Promise<Digest> {
  return withLock(project.root, "sweep", "sweeping", () =>
    withRun(
      project,
      options,
      async (run) => {
        const plan = await planSweep(project, run.history, names);
        if (plan.due.length + plan.resting.length + plan.troubles.length === 0) {
          throw new RatchetError("input", "No skill has a suite with cases.", {
            fix: "Run `ratchet prepare` to make some.",
          });
        }
        const { skills, drifted, together, stopped, summary } = await sweep(run, plan);
        const current = run.current();
        const candidates = await candidatesOf(
          current,
          skills.flatMap(({ verdicts }) => verdicts),
        );
        return {
          skills: skills.map(({ verdicts: _verdicts, ...end }) => ({
            ...end,
            candidates: candidates.filter((candidate) => candidate.skill === end.skill),
            spent: run.spent(end.skill),
          })),
          accounts: await waitingAccounts(current, candidates, { hideHeldout: true }),
          drifted,
          together: together.map(({ candidates, verdict, reasons }) => ({
            candidates: candidates.map(({ id }) => id),
            verdict,
            reasons,
          })),
          spent: run.spent(),
          stopped,
          summary,
        };
      },
      (digest) => nightEnding(digest, digest.skills),
    ),
  );
}

export function sweepExitCode({ skills, stopped }: Digest): ExitCode {
  return loopExitCode(stopped) || (skills.some((skill) => skill.blocked || loopExitCode(skill.stopped)) ? 3 : 0);
}

export const operation = defineOperation({
  input: z.strictObject({
    skills: z
      .array(z.string())
      .default([])
      .describe("Default: every skill with a suite that has changed or has something to fix"),
    markdown: z.string().min(1).optional().describe("Also write the digest to this file"),
    ...spendingFlags,
    ...batchFlag,
  }),
  positional: ["skills"],
  output: Digest,
  async run(asked, context) {
    const project = await settlePullRequests(await openProject(context.directory, asked), context.emit);
    const markdown = asked.markdown && outputPath(project, context.directory, asked.markdown);
    const digest = await runSweep(project, asked.skills, runOptions("sweep", asked.skills, asked, context));
    if (markdown) writeAtomic(markdown, digestMarkdown(digest, await heldoutMask(project)));
    return digest;
  },
  async estimate(asked, context) {
    const project = await openProject(context.directory, asked);
    const { due, troubles } = await planSweep(project, project.ledger.records(), asked.skills);
    for (const { error } of troubles) context.emit({ type: "note", level: "warning", message: error.message });
    return { ...(await forecast(project, due)), blocked: troubles.map(({ skill }) => skill.name) };
  },
  exitCode: sweepExitCode,
});
