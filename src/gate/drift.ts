import { byCase, type Cell } from "./cell.js";
import { contrast } from "./contrast.js";
import { pooled, rate } from "./count.js";
import type { Count } from "./plan.js";

/** A low bar, since a false alarm costs only trials. */
const EASIER = 1;

function nowAndEarlier(arms: readonly Cell[]): [Count, Count] {
  const earlier = pooled(arms, (cell) => cell.given.base);
  const base = pooled(arms, (cell) => cell.base);
  const now = { passed: base.passed - earlier.passed, failed: base.failed - earlier.failed };
  // On a failing case the candidate's passes may be its own gain.
  if (rate(earlier) >= 0.3) {
    const candidate = pooled(arms, (cell) => cell.candidate);
    now.passed += candidate.passed;
    now.failed += candidate.failed;
  }
  return [now, earlier];
}

/** Whether the model seems to pass more easily than when the base was measured. A broken cell would then pass more too. */
export function gotEasier(cells: readonly Cell[]): boolean {
  return contrast(byCase(cells).map(nowAndEarlier)) > EASIER;
}
