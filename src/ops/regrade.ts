import { z } from "zod";
import { NO_USAGE } from "../core/call.js";
import { Spent } from "../core/events.js";
import { Stop } from "../core/record.js";
import { costOf } from "../model/price.js";
import { openProject } from "../project/project.js";
import { withRun } from "../run/with-run.js";
import { needsJudge, Regraded, regrade } from "../studies/regrade.js";
import { planRegrading } from "../studies/regrade-plan.js";
import { findRun, latestRun } from "../studies/runs.js";
import { runOptions, spendingFlags } from "./inputs.js";
import { type Context, defineOperation } from "./operation.js";

/** The judge's instructions and its reply, in tokens. */
const JUDGMENT = { input: 200, output: 150 };
const CHARACTERS_A_TOKEN = 4;

const input = z.strictObject({
  run: z.string().min(1).optional().describe("A run's id, or the hash of one of its records. Default: the latest"),
  ...spendingFlags,
});

async function prepare(asked: z.output<typeof input>, { directory }: Context) {
  const project = await openProject(directory, asked);
  const source = asked.run ? findRun(project, asked.run) : latestRun(project);
  return { project, source, plans: await planRegrading(project, source) };
}

export const operation = defineOperation({
  input,
  positional: ["run"],
  output: z.object({ run: z.string(), skills: z.array(Regraded), spent: Spent, stopped: Stop.nullable() }),
  async run(asked, context) {
    const { project, source, plans } = await prepare(asked, context);
    return withRun(
      project,
      runOptions("regrade", source, asked, context),
      async (run) => ({
        run: source,
        skills: await regrade(run, source, plans, context.signal),
        spent: run.spent(),
        stopped: run.stopped,
      }),
      ({ skills }) => ({ complete: skills.every(({ errors }) => errors.length === 0) }),
    );
  },
  async estimate(asked, context) {
    const { project, plans } = await prepare(asked, context);
    const { judge, prices, budget } = project.config;
    const judged = judge ? plans.flatMap(({ stored }) => stored).filter(needsJudge) : [];
    const characters = judged.reduce(
      (sum, { transcript }) => sum + transcript.input.length + transcript.output.length,
      0,
    );
    const input = characters / CHARACTERS_A_TOKEN + judged.length * JUDGMENT.input;
    const price = judge?.model && Object.hasOwn(prices, judge.model) ? prices[judge.model] : undefined;
    const free = judged.length === 0 || judge?.provider === "local";
    const usd = price
      ? costOf({ ...NO_USAGE, input, output: judged.length * JUDGMENT.output }, price)
      : free
        ? 0
        : null;
    const exactly = (value: number) => ({ least: value, most: value });
    return {
      dryRun: true,
      trials: exactly(0),
      calls: exactly(judged.length),
      usd: usd === null ? null : exactly(usd),
      budget: { calls: budget.calls, usd: budget.usd, minutes: budget.minutes },
      fits: judged.length <= budget.calls && (usd ?? 0) <= budget.usd,
      basis: "the length of the transcripts that the judge would read",
    };
  },
  exitCode({ skills, stopped }) {
    if (stopped || skills.some(({ errors }) => errors.length > 0) || skills.every(({ trials }) => trials === 0))
      return 3;
    return skills.some(({ failing }) => failing.length > 0) ? 1 : 0;
  },
});
