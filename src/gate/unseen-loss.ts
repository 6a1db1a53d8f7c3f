import { byCase, type Cell } from "./cell.js";
import { pooled, rate, size, sum } from "./count.js";
import { wilson } from "./interval.js";
import type { Count } from "./plan.js";
import type { GuardResult } from "./types.js";

/** The upper end of Newcombe's 95% interval for base minus candidate. */
function largestDrop(base: Count, candidate: Count): number {
  const margin = Math.hypot(wilson(base).high - rate(base), rate(candidate) - wilson(candidate).low);
  return Math.min(1, Math.max(0, rate(base) - rate(candidate) + margin));
}

/** The largest drops that the counts do not rule out: in the least certain case, and over the cases the base passes. */
export function unseenLoss(cells: readonly Cell[]): GuardResult["missable"] {
  if (cells.length === 0) return { oneCase: 1, overall: 1 };
  const cases = byCase(cells).map((arms) => ({
    base: pooled(arms, (cell) => cell.base),
    candidate: pooled(arms, (cell) => cell.candidate),
  }));
  const oneCase = cases.reduce((most, { base, candidate }) => Math.max(most, largestDrop(base, candidate)), 0);

  // A gain on failing cases must not hide a loss on the others.
  const passing = cases.filter(({ base }) => rate(base) >= 0.5);
  const pool = passing.length > 0 ? passing : cases;
  const candidate = pooled(pool, (one) => one.candidate);
  // The base is weighted as the candidate was sampled, which leaves it fewer effective trials.
  const share = (one: { candidate: Count }) => size(one.candidate) / size(candidate);
  const baseRate = Math.min(
    1,
    sum(pool, (one) => share(one) * rate(one.base)),
  );
  const effective = 1 / sum(pool, (one) => share(one) ** 2 / size(one.base));
  const base = { passed: baseRate * effective, failed: (1 - baseRate) * effective };
  return { oneCase, overall: largestDrop(base, candidate) };
}
