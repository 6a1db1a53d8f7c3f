import { z } from "zod";
import { NO_USAGE } from "../core/call.js";
import { costOf, priceOf } from "../model/price.js";
import type { Project } from "../project/project.js";
import { againstBudget, CHARACTERS_A_TOKEN, type Estimate } from "../run/estimate.js";
import { needsJudge, Regraded, regrade } from "../studies/regrade.js";
import { planRegrading, type Regrading } from "../studies/regrade-plan.js";
import { findRun, latestRun } from "../studies/runs.js";
import { spendingFlags } from "./inputs.js";
import { defineSpending } from "./spending.js";

/** The judge's instructions and its reply, in tokens. */
const JUDGMENT = { input: 200, output: 150 };

export const operation = defineSpending("regrade", {
  input: z.strictObject({
    run: z.string().min(1).optional().describe("A run's id, or the hash of one of its records. Default: the latest"),
    ...spendingFlags,
  }),
  positional: ["run"],
  output: z.object({ run: z.string(), skills: z.array(Regraded) }),
  async plan(project, asked, { signal }) {
    const source = asked.run ? findRun(project, asked.run) : latestRun(project);
    const plans = await planRegrading(project, source);
    return {
      about: source,
      estimate: () => estimateJudging(project, plans),
      work: async (run) => ({ run: source, skills: await regrade(run, source, plans, signal) }),
    };
  },
  complete: ({ skills }) => skills.every(({ errors }) => errors.length === 0),
  exitCode({ skills, stopped }) {
    if (stopped || skills.some(({ errors }) => errors.length > 0) || skills.every(({ trials }) => trials === 0))
      return 3;
    return skills.some(({ failing }) => failing.length > 0) ? 1 : 0;
  },
});

function estimateJudging({ config }: Project, plans: Regrading[]): Estimate {
  const { judge, prices } = config;
  const judged = judge ? plans.flatMap(({ stored }) => stored).filter(needsJudge) : [];
  const characters = judged.reduce(
    (sum, { transcript }) => sum + transcript.input.length + transcript.output.length,
    0,
  );
  const input = characters / CHARACTERS_A_TOKEN + judged.length * JUDGMENT.input;
  const price = judge && priceOf(judge, prices);
  const free = judged.length === 0 || judge?.provider === "local";
  const usd = price ? costOf({ ...NO_USAGE, input, output: judged.length * JUDGMENT.output }, price) : free ? 0 : null;
  const exactly = (value: number) => ({ least: value, most: value });
  return againstBudget(config, {
    trials: exactly(0),
    calls: exactly(judged.length),
    usd: usd === null ? null : exactly(usd),
    basis: "the length of the transcripts that the judge would read",
  });
}
