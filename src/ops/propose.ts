import { z } from "zod";
import { Account } from "../candidate/account/types.js";
import { Candidate, isQueued } from "../core/candidate.js";
import { Spent } from "../core/events.js";
import { forecastChange } from "../loop/forecast.js";
import { propose, readVersion } from "../loop/propose.js";
import { accountFor } from "../project/account.js";
import { openProject } from "../project/project.js";
import { candidateOf } from "../project/queue.js";
import { subjectOf } from "../project/subject.js";
import { type Ending, withRun } from "../run/with-run.js";
import { baselineOf } from "../verdict/baseline.js";
import { runOptions, skillName, spendingFlags } from "./inputs.js";
import { type Context, defineOperation, type ExitCode } from "./operation.js";

export const GatedCandidate = Candidate.extend({ account: Account, spent: Spent });

export function gatedExitCode({ verdict }: Candidate): ExitCode {
  return isQueued(verdict) ? 0 : verdict === "inconclusive" ? 3 : 1;
}

export const gatedEnding = ({ verdict }: Candidate): Ending => ({ complete: verdict !== "inconclusive" });

const input = z.strictObject({
  skill: skillName,
  from: z.string().min(1).describe("A folder or a git ref that holds the changed skill"),
  why: z.string().default("A handwritten change.").describe("What the change is meant to do"),
  ...spendingFlags,
});

async function prepare(asked: z.output<typeof input>, { directory }: Context) {
  const project = await openProject(directory, asked);
  const skill = project.skill(asked.skill);
  const baseline = baselineOf(project, await subjectOf(project, skill));
  return { project, baseline, candidate: await readVersion(project, skill, asked.from, directory) };
}

export const operation = defineOperation({
  input,
  positional: ["skill"],
  output: GatedCandidate,
  async run(asked, context) {
    const { project, baseline, candidate } = await prepare(asked, context);
    return withRun(
      project,
      runOptions("propose", candidate.version, asked, context),
      async (run) => {
        const verdict = await propose(run, baseline, candidate, {
          author: context.byAgent ? "agent" : "owner",
          why: asked.why,
        });
        const account = await accountFor(run.current(), verdict);
        return { ...(await candidateOf(run.current(), verdict)), account, spent: run.spent() };
      },
      gatedEnding,
    );
  },
  async estimate(asked, context) {
    const { project, baseline } = await prepare(asked, context);
    return forecastChange(project, baseline);
  },
  exitCode: gatedExitCode,
});
