import { size } from "./count.js";
import type { Count } from "./plan.js";

/**
 * By how many standard errors the first count of each stratum passes more often than the second (Mantel-Haenszel).
 * Zero when the strata hold no evidence either way.
 */
export function contrast(strata: readonly (readonly [Count, Count])[]): number {
  let excess = 0;
  let variance = 0;
  for (const [first, second] of strata) {
    const n = size(first) + size(second);
    if (n < 2) continue;
    const passed = first.passed + second.passed;
    excess += first.passed - (size(first) * passed) / n;
    variance += (size(first) * size(second) * passed * (n - passed)) / (n * n * (n - 1));
  }
  return variance > 0 ? excess / Math.sqrt(variance) : 0;
}
