// What a night would cost, with no model call.

import { sum } from "../gate/count.js";
import { costsOf, libraryCost, mostCost, usualCost } from "../night/cost.js";
import { neighboursOf } from "../night/neighbours.js";
import type { Project } from "../project/project.js";
import { rebuiltStack } from "../project/stored-changes.js";
import type { Cell } from "../project/under-test.js";
import { Book } from "../run/book.js";
import { costOfTrial, type Estimate, estimate, trialsFor } from "../run/estimate.js";
import { recaller } from "../run/recall.js";
import { Variant } from "../run/variant.js";
import { type Baseline, isFailing, isMeasured } from "../verdict/baseline.js";
import type { Due } from "./sweep-plan.js";

type Planned = Pick<Due, "baseline"> & Partial<Due> & { given?: boolean };

/** One likely figure, the cap, and the skills that the budget covers, in the order of their turns. */
export async function forecast(
  project: Project,
  due: Planned[],
  attempts = project.config.budget.attempts,
): Promise<Estimate> {
  const { budget, repeats, agent } = project.config;
  const cells = due.flatMap(({ baseline }) => baseline.own);
  const each = costOfTrial(project, cells);
  const cap = trialsFor(budget, each).trials;
  const nameOf = ({ baseline }: Planned): string => baseline.underTest.skill.name;
  const neighbours = await neighboursOf(
    project,
    due.map(({ baseline }) => baseline.underTest.skill),
  );
  const book = new Book(recaller(project, project.ledger.records()));
  const known = new Map(due.map((one) => [one, knownOf(project, one, book)]));
  const seen = book.repeatsOf();
  // Until trials have shown otherwise, only a model at temperature 0 is taken for steady.
  const shown = seen.varied || seen.agreed > 0 ? !seen.varied : due.find(({ steady }) => steady !== undefined)?.steady;
  const isSteady = (one?: Planned): boolean => one?.steady ?? shown ?? agent?.temperature === 0;
  const hasWork = (one: Planned): boolean => Boolean(one.given || one.carried?.length) || known.get(one)?.failing !== 0;
  const costOf = (one: Planned): number => {
    const costs = costsOf(one.baseline, repeats, isSteady(one));
    const { unmeasured = 1, failing = attempts } = known.get(one) ?? {};
    const survey = Math.ceil(costs.survey * unmeasured);
    if (!hasWork(one)) return survey;
    return usualCost({ ...costs, survey }, one.carried?.length || one.searched ? 0 : Math.min(attempts, failing));
  };
  const library = (some: Planned[]): number =>
    libraryCost(neighbours, some.filter(hasWork).map(nameOf), { ...seen, varied: !isSteady() });

  const covered: Planned[] = [];
  let trials = 0;
  for (const one of due) {
    const cost = costOf(one);
    if (trials + cost + library([...covered, one]) > cap) continue;
    trials += cost;
    covered.push(one);
  }
  const likely = covered.length < due.length ? cap : trials + library(covered);
  const baselines = due.map(({ baseline }) => baseline);
  const least = sum(baselines, (baseline) => costsOf(baseline, repeats, true).survey);
  const high = mostCost(baselines, { repeats, attempts }, neighbours, due.map(nameOf));
  const { calls, usd } = estimate(project, cells, { least: likely, most: likely });
  return {
    ...estimate(project, cells, { least, most: Math.max(least, Math.min(high, cap)) }),
    likely: { trials: likely, calls: calls.least, usd: usd?.least ?? null },
    covers: covered.map(nameOf),
    waits: due.filter((one) => !covered.includes(one)).map(nameOf),
  };
}

/** The share of a skill's cells that no earlier trial speaks for, and how many cases fail, where that is known. */
function knownOf(
  { ledger }: Project,
  { baseline: { own, underTest }, failing, queued = [] }: Planned,
  book: Book,
): { unmeasured: number; failing?: number } {
  const floor = rebuiltStack(ledger, underTest.skill, queued);
  const variant = new Variant([floor], book);
  const measured = own.filter((cell) => isMeasured(variant, cell));
  const cases = (cells: Cell[]): number =>
    new Set(cells.filter(({ name }) => name.set === "regression").map(({ name }) => name.case)).size;
  return {
    unmeasured: 1 - measured.length / own.length,
    failing: cases(measured) === cases(own) ? cases(measured.filter((cell) => isFailing(variant, cell))) : failing,
  };
}

/** For one change that is given. */
export const forecastChange = (project: Project, baseline: Baseline): Promise<Estimate> =>
  forecast(project, [{ baseline, given: true }], 1);
