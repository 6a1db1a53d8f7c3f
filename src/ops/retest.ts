import { z } from "zod";
import { forecastChange } from "../loop/forecast.js";
import { unguardedPart } from "../loop/part.js";
import { activeSkill, findVerdict, historyOf, isCurrent } from "../project/queue.js";
import { estimate } from "../run/estimate.js";
import { retest, retestable } from "../studies/retest.js";
import { RatchetError } from "../util/errors.js";
import { baselineOf } from "../verdict/baseline.js";
import { candidateId, spendingFlags } from "./inputs.js";
import { GATED, withAccount } from "./propose.js";
import { defineSpending } from "./spending.js";

export const operation = defineSpending("retest", {
  input: z.strictObject({ id: candidateId, ...spendingFlags }),
  positional: ["id"],
  ...GATED,
  async plan(project, asked) {
    const history = historyOf(project);
    const verdict = findVerdict(history, asked.id);
    const latest = retestable(history, verdict);
    const skill = activeSkill(project, latest.skill);
    if (!skill) {
      throw new RatchetError("refused", `The skill ${verdict.skill} no longer exists, or cannot be loaded.`, {
        fix: `Restore it, or reject ${verdict.candidate}.`,
      });
    }
    const baseline = await baselineOf(project, skill);
    const current = isCurrent(history, latest, baseline.underTest) && !unguardedPart(latest);
    return {
      about: verdict.candidate,
      estimate: () =>
        current ? estimate(project, baseline.own, { least: 0, most: 0 }) : forecastChange(project, baseline),
      work: async (run) => withAccount(run, await retest(run, baseline, verdict.candidate)),
    };
  },
});
