import { dollars } from "../core/format.js";
import type { Stop } from "../core/record.js";
import type { Funds } from "../night/purse.js";
import type { Cell } from "../project/under-test.js";
import { costOfTrial, measuredCost, type TrialCost, trialsFor } from "../run/estimate.js";
import type { Run } from "../run/run.js";
import { plural } from "../util/text.js";

/** What a run's trials cost: as measured in it, else in the run before, else as guessed from cells like these. */
export function meter(run: Run, cells: Cell[]): { funds: Funds; priced: (trials: number, bound: Stop) => string } {
  const before = costOfTrial(run.project, cells);
  // A resumed run has not spent its time on the trials that it recalls.
  const now = (): TrialCost | null => measuredCost(run.spent(), run.resumed ? undefined : run.ms, "this run");
  const each = (): TrialCost => ({ ...(now() ?? before), ms: now()?.ms ?? before.ms });
  return {
    funds: () => ({
      ...trialsFor(run.dispatcher.budget.left(), each()),
      measured: now() !== null || before.ms !== null,
    }),
    priced(trials, bound) {
      const { calls, usd, ms } = each();
      if (bound === "usd") return `${dollars(trials * (usd ?? 0))} (--max-usd)`;
      if (bound === "minutes") return `${plural(Math.ceil((trials * (ms ?? 0)) / 60_000), "minute")} (--max-minutes)`;
      return `${plural(Math.ceil(trials * calls), "call")} (--max-calls)`;
    },
  };
}
