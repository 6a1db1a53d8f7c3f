import { rate, size, sum } from "./count.js";
import type { Count } from "./plan.js";

export interface Interval {
  low: number;
  high: number;
}

const Z95 = 1.96;

/** Wilson's 95% interval for a pass rate. With no trials it is 0 to 1. */
export function wilson(count: Count): Interval {
  const n = size(count);
  if (n === 0) return { low: 0, high: 1 };
  const centre = (count.passed + Z95 ** 2 / 2) / (n + Z95 ** 2);
  const half = (Z95 * Math.sqrt(rate(count) * count.failed + Z95 ** 2 / 4)) / (n + Z95 ** 2);
  return { low: count.passed === 0 ? 0 : centre - half, high: count.failed === 0 ? 1 : centre + half };
}

/** Student's t at 97.5%: tabulated where the expansion in 1/df is poor. */
function student(df: number): number {
  return [12.706, 4.303, 3.182, 2.776, 2.571][df - 1] ?? Z95 + 2.372 / df + 2.823 / df ** 2 + 2.556 / df ** 3;
}

/**
 * The mean of one pass-rate difference for each case, with a 95% t interval. Cases are the unit, so more repeats
 * of a few cases cannot narrow it. Null with no cases; -1 to 1 with one.
 */
export function meanDifference(differences: readonly number[]): (Interval & { mean: number }) | null {
  const n = differences.length;
  if (n === 0) return null;
  const mean = sum(differences, (d) => d) / n;
  if (n === 1) return { mean, low: -1, high: 1 };
  const error = Math.sqrt(sum(differences, (d) => (d - mean) ** 2) / (n - 1) / n);
  // A few cases that agree exactly say little of other cases: a share of them could still differ unseen.
  const half = error > 1e-9 ? student(n - 1) * error : 1 - 0.05 ** (1 / n);
  return { mean, low: Math.max(-1, mean - half), high: Math.min(1, mean + half) };
}
