import { z } from "zod";
import { forecastChange } from "../loop/forecast.js";
import { unguardedPart } from "../loop/part.js";
import { accountFor } from "../project/account.js";
import { openProject } from "../project/project.js";
import { activeSkill, candidateOf, findVerdict, historyOf } from "../project/queue.js";
import { subjectOf } from "../project/subject.js";
import { estimate } from "../run/estimate.js";
import { withRun } from "../run/with-run.js";
import { isCurrent, retest, retestable } from "../studies/retest.js";
import { RatchetError } from "../util/errors.js";
import { baselineOf } from "../verdict/baseline.js";
import { candidateId, runOptions, spendingFlags } from "./inputs.js";
import { type Context, defineOperation } from "./operation.js";
import { GatedCandidate, gatedEnding, gatedExitCode } from "./propose.js";

const input = z.strictObject({ id: candidateId, ...spendingFlags });

async function prepare(asked: z.output<typeof input>, { directory }: Context) {
  const project = await openProject(directory, asked);
  const history = historyOf(project);
  const verdict = findVerdict(history, asked.id);
  const latest = retestable(history, verdict);
  const skill = activeSkill(project, latest.skill);
  if (!skill) {
    throw new RatchetError("refused", `The skill ${verdict.skill} no longer exists, or cannot be loaded.`, {
      fix: `Restore it, or reject ${verdict.candidate}.`,
    });
  }
  const baseline = baselineOf(project, await subjectOf(project, skill));
  return {
    project,
    id: verdict.candidate,
    baseline,
    current: isCurrent(history, latest, baseline.subject) && !unguardedPart(latest),
  };
}

export const operation = defineOperation({
  input,
  positional: ["id"],
  output: GatedCandidate,
  async run(asked, context) {
    const { project, id, baseline } = await prepare(asked, context);
    return withRun(
      project,
      runOptions("retest", id, asked, context),
      async (run) => {
        const verdict = await retest(run, baseline, id);
        const account = await accountFor(run.current(), verdict);
        return { ...(await candidateOf(run.current(), verdict)), account, spent: run.spent() };
      },
      gatedEnding,
    );
  },
  async estimate(asked, context) {
    const { project, baseline, current } = await prepare(asked, context);
    return current ? estimate(project, baseline.own, { least: 0, most: 0 }) : forecastChange(project, baseline);
  },
  exitCode: gatedExitCode,
});
