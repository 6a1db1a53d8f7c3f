import { z } from "zod";
import { Account } from "../candidate/account/types.js";
import { Candidate, isQueued } from "../core/candidate.js";
import type { VerdictRecord } from "../core/record.js";
import { forecastChange } from "../loop/forecast.js";
import { propose, readVersion } from "../loop/propose.js";
import { accountFor } from "../project/account.js";
import { candidateOf } from "../project/queue.js";
import type { Recorder } from "../run/recorder.js";
import { baselineOf } from "../verdict/baseline.js";
import { skillName, spendingFlags } from "./inputs.js";
import type { ExitCode } from "./operation.js";
import { defineSpending } from "./spending.js";

/** What `propose` and `retest` have in common. */
export const GATED = {
  output: Candidate.extend({ account: Account }),
  complete: ({ verdict }: Candidate): boolean => verdict !== "inconclusive",
  exitCode: ({ verdict }: Candidate): ExitCode => (isQueued(verdict) ? 0 : verdict === "inconclusive" ? 3 : 1),
};

export async function withAccount(run: Recorder, verdict: VerdictRecord): Promise<z.output<typeof GATED.output>> {
  const project = run.current();
  return { ...(await candidateOf(project, verdict)), account: await accountFor(project, verdict) };
}

export const operation = defineSpending("propose", {
  input: z.strictObject({
    skill: skillName,
    from: z.string().min(1).describe("A folder or a git ref that holds the changed skill"),
    why: z.string().default("A handwritten change.").describe("What the change is meant to do"),
    ...spendingFlags,
  }),
  positional: ["skill"],
  ...GATED,
  async plan(project, asked, { directory, byAgent }) {
    const skill = project.skill(asked.skill);
    const baseline = await baselineOf(project, skill);
    const candidate = await readVersion(project, skill, asked.from, directory);
    const author = byAgent ? "agent" : "owner";
    return {
      about: candidate.version,
      estimate: () => forecastChange(project, baseline),
      work: async (run) => withAccount(run, await propose(run, baseline, candidate, { author, why: asked.why })),
    };
  },
});
