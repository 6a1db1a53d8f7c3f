// What a night would cost, with no model call.
import { costsOf, highCost, libraryCost, usualCost } from "../night/cost.js";
import type { Project } from "../project/project.js";
import { costOfTrial, type Estimate, estimate, trialsFor } from "../run/estimate.js";
import type { Baseline } from "../verdict/baseline.js";
import { neighboursOf } from "./neighbours.js";
import type { Due } from "./sweep-plan.js";

type Planned = Pick<Due, "baseline" | "failing" | "steady">;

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
  // Until a night has shown otherwise, only a model at temperature 0 is taken for steady.
  const isSteady = (one?: Planned): boolean =>
    one?.steady ?? due.find(({ steady }) => steady !== undefined)?.steady ?? agent?.temperature === 0;
  const costs = (one: Planned) => costsOf(one.baseline, repeats, isSteady(one));
  const library = (some: Planned[]): number =>
    libraryCost(neighbours, some.filter(({ failing }) => failing !== 0).map(nameOf), isSteady());

  const covered: Planned[] = [];
  let trials = 0;
  for (const one of due) {
    const cost = one.failing === 0 ? costs(one).survey : usualCost(costs(one), attempts);
    if (trials + cost + library([...covered, one]) > cap) continue;
    trials += cost;
    covered.push(one);
  }
  const likely = covered.length < due.length ? cap : trials + library(covered);
  const total = (cost: (one: Planned) => number): number => due.reduce((sum, one) => sum + cost(one), 0);
  const least = total((one) => costsOf(one.baseline, repeats, true).survey);
  const high =
    total((one) => highCost(costsOf(one.baseline, repeats, false), attempts)) +
    libraryCost(neighbours, due.map(nameOf), false);
  const { calls, usd } = estimate(project, cells, { least: likely, most: likely });
  return {
    ...estimate(project, cells, { least, most: Math.max(least, Math.min(high, cap)) }),
    likely: { trials: likely, calls: calls.least, usd: usd?.least ?? null },
    covers: covered.map(nameOf),
    waits: due.filter((one) => !covered.includes(one)).map(nameOf),
  };
}

/** For one change that is given. */
export const forecastChange = (project: Project, baseline: Baseline): Promise<Estimate> =>
  forecast(project, [{ baseline }], 1);
