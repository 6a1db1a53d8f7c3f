import type { Count } from "./plan.js";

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
