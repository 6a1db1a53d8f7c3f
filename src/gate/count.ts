import type { Count, Observation, Tally } from "./plan.js";

export const size = (count: Count): number => count.passed + count.failed;

/** The observed pass rate; zero with no trials. */
export const rate = (count: Count): number => count.passed / (size(count) || 1);

export function sum<T>(items: readonly T[], value: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += value(item);
  return total;
}

export function pooled<T>(items: readonly T[], count: (item: T) => Count): Count {
  const total = { passed: 0, failed: 0 };
  for (const item of items) {
    const { passed, failed } = count(item);
    total.passed += passed;
    total.failed += failed;
  }
  return total;
}

type Graded = Pick<Observation, "outcome" | "scores">;

/** One check of a trial, or with null the whole trial, from 0 to 1. */
export const valueIn = ({ outcome, scores }: Graded, check: number | null): number =>
  (check === null ? null : scores?.[check]) ?? Number(outcome === "pass");

/** The share of a trial's checks that hold. */
export function trialScore(observation: Graded): number {
  const { scores } = observation;
  if (!scores?.length) return valueIn(observation, null);
  return sum([...scores.keys()], (check) => valueIn(observation, check)) / scores.length;
}

export const scoreOf = (tally: Tally): number =>
  tally.checks?.length ? sum(tally.checks, rate) / tally.checks.length : rate(tally);

/** Until a trial tells a check apart, it has gone as the whole trials have. */
export function checkOf(tally: Tally, check: number): Count {
  tally.checks ??= [];
  while (tally.checks.length <= check) tally.checks.push({ passed: tally.passed, failed: tally.failed });
  return tally.checks[check] as Count;
}

export function addTo(tally: Tally, observation: Graded): void {
  if (observation.scores?.length) checkOf(tally, observation.scores.length - 1);
  const add = (count: Count, check: number | null): void => {
    count.passed += valueIn(observation, check);
    count.failed += 1 - valueIn(observation, check);
  };
  tally.checks?.forEach(add);
  add(tally, null);
}

/** Whether a trial went exactly as all the earlier ones did, check by check. */
export function agrees(tally: Tally, observation: Graded): boolean {
  const same = (count: Count, check: number | null): boolean =>
    Math.abs(rate(count) - valueIn(observation, check)) < 1e-6;
  const checks = Math.max(tally.checks?.length ?? 0, observation.scores?.length ?? 0);
  for (let check = 0; check < checks; check++) if (!same(tally.checks?.[check] ?? tally, check)) return false;
  return same(tally, null);
}

export const copyOf = (tally?: Tally): Tally => ({
  passed: tally?.passed ?? 0,
  failed: tally?.failed ?? 0,
  ...(tally?.checks && { checks: tally.checks.map((check) => ({ ...check })) }),
});
