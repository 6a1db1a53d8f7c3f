import { z } from "zod";
import { NO_USAGE } from "../core/call.js";
import { dollars } from "../core/format.js";
import { recordsOf } from "../core/record.js";
import { costOf } from "../model/price.js";
import { agentBindings } from "../project/bindings.js";
import type { Project } from "../project/project.js";
import type { Cell } from "../project/subject.js";
import { agentSettings } from "../trial/roles.js";
import { plural } from "../util/text.js";
import type { Run } from "./run.js";

const Range = z.object({ least: z.number(), most: z.number() });

export const Estimate = z.object({
  dryRun: z.literal(true),
  trials: Range,
  calls: Range,
  /** Null when the model has no known price. */
  usd: Range.nullable(),
  budget: z.object({ calls: z.number(), usd: z.number(), minutes: z.number() }),
  /** Whether the budget covers the least. */
  fits: z.boolean(),
  /** Where the cost of one trial comes from. */
  basis: z.string(),
});
export type Estimate = z.infer<typeof Estimate>;
export type Range = z.infer<typeof Range>;

const CHARACTERS_A_TOKEN = 4;
const ANSWER_TOKENS = 300;

export function sumRanges(ranges: Range[]): Range {
  return ranges.reduce((sum, range) => ({ least: sum.least + range.least, most: sum.most + range.most }), {
    least: 0,
    most: 0,
  });
}

/** What so many trials of cells like these would cost. It calls no model. */
export function estimate(project: Project, cells: Cell[], trials: Range): Estimate {
  const { calls: maxCalls, usd: maxUsd, minutes } = project.config.budget;
  const { calls, usd, basis } = costOfTrial(project, cells);
  const scaled = (factor: number, round: (value: number) => number): Range => ({
    least: round(trials.least * factor),
    most: round(trials.most * factor),
  });
  const range = {
    calls: scaled(calls, Math.ceil),
    usd: usd === null ? null : scaled(usd, (value) => Math.round(value * 1e4) / 1e4),
  };
  const fits = range.calls.least <= maxCalls && (range.usd?.least ?? 0) <= maxUsd;
  return { dryRun: true, trials, ...range, budget: { calls: maxCalls, usd: maxUsd, minutes }, fits, basis };
}

/**
 * Says before anything is spent that the budget does not cover `repeats` trials of each cell. Too few calls for one a
 * trial is certain, and is refused. What a trial costs beyond that is an estimate, so it only warns.
 */
export function requireBudget(run: Run, cells: Cell[], what: string): void {
  const trials = cells.length * run.project.config.repeats;
  run.require(trials, what);
  const { fits, calls, usd, budget } = estimate(run.project, cells, { least: trials, most: trials });
  if (fits || run.resumed) return;
  const [allowed, needed] =
    calls.least > budget.calls
      ? [plural(budget.calls, "call"), calls.least]
      : [dollars(budget.usd), dollars(usd?.least ?? null)];
  const message = `The budget allows ${allowed}, and ${what} needs about ${needed}. The run will probably stop early; --resume goes on with it.`;
  run.emit({ type: "note", level: "warning", message });
}

function costOfTrial(project: Project, cells: Cell[]): { calls: number; usd: number | null; basis: string } {
  const settings = agentSettings(project.config);
  const { agent, model } = agentBindings(project);
  const last = recordsOf(project.ledger.records(), "run").findLast(
    (run) => run.agent === agent && run.model === model && run.spent.trials > 0,
  );
  if (last && last.spent.usd !== null) {
    const { calls, trials, usd } = last.spent;
    return { calls: calls / trials, usd: usd / trials, basis: "the latest run with this agent" };
  }

  const calls = settings.loading === "inline" || settings.provider === "command" ? 1 : 2;
  const characters = (cell: Cell): number =>
    cell.members.reduce((sum, skill) => {
      const loaded = settings.loading === "inline" || skill.name === cell.name.skill;
      return sum + calls * skill.description.length + (loaded ? skill.body.length : 0);
    }, calls * cell.case.input.length);
  const input = cells.reduce((sum, cell) => sum + characters(cell), 0) / Math.max(1, cells.length) / CHARACTERS_A_TOKEN;
  const price =
    model !== null && Object.hasOwn(project.config.prices, model) ? project.config.prices[model] : undefined;
  const usd = price
    ? costOf({ ...NO_USAGE, input, output: ANSWER_TOKENS }, price)
    : settings.provider === "local"
      ? 0
      : null;
  return {
    calls,
    usd,
    basis: `the length of the skills and cases, and an answer of ${ANSWER_TOKENS} tokens; tool use costs more`,
  };
}
