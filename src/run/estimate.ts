import { z } from "zod";
import { NO_USAGE } from "../core/call.js";
import type { Config } from "../core/config.js";
import type { Spent } from "../core/events.js";
import { dollars } from "../core/format.js";
import { criteriaOf } from "../core/grade.js";
import { recordsOf, type Stop } from "../core/record.js";
import { costOf, priceOf } from "../model/price.js";
import { agentBindings } from "../project/bindings.js";
import type { Project } from "../project/project.js";
import type { Cell } from "../project/under-test.js";
import { agentSettings } from "../trial/roles.js";
import { plural } from "../util/text.js";
import type { Run } from "./run.js";
import { meanOf } from "./summary.js";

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
  /** For a night: what it will probably spend, within the budget. `most` is then the cap. */
  likely: z.object({ trials: z.number(), calls: z.number(), usd: z.number().nullable() }).optional(),
  /** The skills that tonight's budget covers, and those that will wait for a later night. */
  covers: z.array(z.string()).optional(),
  waits: z.array(z.string()).optional(),
  /** Skills that cannot be worked on, such as those whose cases nothing can grade. */
  blocked: z.array(z.string()).optional(),
  /** Where the cost of one trial comes from. */
  basis: z.string(),
});
export type Estimate = z.infer<typeof Estimate>;
export type Range = z.infer<typeof Range>;

export const CHARACTERS_A_TOKEN = 4;
const ANSWER_TOKENS = 300;
const JUDGED_TOKENS = 1000;

export function sumRanges(ranges: Range[]): Range {
  const total = (end: keyof Range): number => ranges.reduce((sum, range) => sum + range[end], 0);
  return { least: total("least"), most: total("most") };
}

/** What so many trials of cells like these would cost. It calls no model. */
export function estimate(project: Project, cells: Cell[], trials: Range): Estimate {
  const { calls, usd, basis } = costOfTrial(project, cells);
  const scaled = (factor: number, round: (value: number) => number): Range => ({
    least: round(trials.least * factor),
    most: round(trials.most * factor),
  });
  return againstBudget(project.config, {
    trials,
    calls: scaled(calls, Math.ceil),
    usd: usd === null ? null : scaled(usd, (value) => Math.round(value * 1e4) / 1e4),
    basis,
  });
}

export function againstBudget(
  { budget: { calls, usd, minutes } }: Config,
  { basis, ...cost }: Pick<Estimate, "trials" | "calls" | "usd" | "basis">,
): Estimate {
  const fits = cost.calls.least <= calls && (cost.usd?.least ?? 0) <= usd;
  return { dryRun: true, ...cost, budget: { calls, usd, minutes }, fits, basis };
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

export interface TrialCost {
  calls: number;
  usd: number | null;
  /** Of the run's wall time. Null until it has been measured. */
  ms: number | null;
  basis: string;
}

/** So few trials say little of what the next will cost. */
const FEW_TRIALS = 4;
/** A short run's time is mostly its start. */
const TIMED_TRIALS = 40;

export function measuredCost({ calls, trials, usd }: Spent, ms: number | undefined, basis: string): TrialCost | null {
  if (trials < FEW_TRIALS) return null;
  const timed = ms !== undefined && (trials >= TIMED_TRIALS || ms > 30_000);
  return { calls: Math.max(1, calls / trials), usd: usd && usd / trials, ms: timed ? ms / trials : null, basis };
}

/** How many trials an amount buys, and the bound that says so. */
export function trialsFor(left: Estimate["budget"], each: TrialCost): { trials: number; bound: Stop } {
  const by: [Stop, number][] = [
    ["calls", left.calls / each.calls],
    ["usd", each.usd ? left.usd / each.usd : Number.POSITIVE_INFINITY],
    ["minutes", each.ms ? (left.minutes * 60_000) / each.ms : Number.POSITIVE_INFINITY],
  ];
  const [bound, trials] = by.reduce((least, one) => (one[1] < least[1] ? one : least));
  return { trials: Math.floor(trials), bound };
}

export function costOfTrial(project: Project, cells: Cell[]): TrialCost {
  const settings = agentSettings(project.config);
  const { agent, model } = agentBindings(project);
  const last = recordsOf(project.ledger.records(), "run").findLast(
    (run) => run.agent === agent && run.model === model && run.spent.trials >= FEW_TRIALS && run.spent.tokens > 0,
  );
  const measured = last && measuredCost(last.spent, last.ms, "the latest run with this agent");
  if (measured) return measured;

  const turns = meanOf(cells.map((cell) => 1 + (cell.case.followUps?.length ?? 0))) ?? 1;
  const judging = project.config.judge
    ? (meanOf(cells.map((cell) => Number(criteriaOf(cell.case).length > 0))) ?? 0)
    : 0;
  const calls = turns + (settings.loading === "inline" || settings.provider === "command" ? 0 : 1);
  const characters = (cell: Cell): number =>
    cell.members.reduce((sum, skill) => {
      const loaded = settings.loading === "inline" || skill.name === cell.name.skill;
      return sum + calls * skill.description.length + (loaded ? skill.body.length : 0);
    }, calls * cell.case.input.length);
  const input = cells.reduce((sum, cell) => sum + characters(cell), 0) / Math.max(1, cells.length) / CHARACTERS_A_TOKEN;
  const price = priceOf(settings, project.config.prices);
  const answers = { ...NO_USAGE, input: input + judging * JUDGED_TOKENS, output: (turns + judging) * ANSWER_TOKENS };
  return {
    calls: calls + judging,
    usd: price ? costOf(answers, price) : settings.provider === "local" ? 0 : null,
    ms: null,
    basis: `the length of the skills and cases, and an answer of ${ANSWER_TOKENS} tokens; tool use costs more`,
  };
}
