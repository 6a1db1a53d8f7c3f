// Whether a cohort has dropped since earlier counts, which cannot be added to: the model that gave them may be gone.
import { contrast } from "../gate/contrast.js";
import { rate, size, sum } from "../gate/count.js";
import type { Count, Plan } from "../gate/plan.js";

const ALPHA = 0.05;
/** A fall in pass rate that makes a cell, or the whole cohort, a suspect. */
const SUSPECT = { cell: 0.3, cohort: 0.15 };
const CONFIRMING = { batch: 4, first: 8, most: 24, cohortRounds: 8 };
/** In standard errors, for the cohort as a whole. */
const COHORT_LOSS = 2.33;
/** A fall this large is not called sound just because the earlier counts are too few to prove it. */
const GLARING = 0.7;

export interface Drops {
  /** Indexes of cells: those with a confirmed drop, those that were tried again, and those left in doubt. */
  dropped: number[];
  retried: number[];
  doubtful: number[];
  /** A confirmed loss that is spread over the cohort. */
  eroded: boolean;
}

/** Confirms suspects on fresh trials only, since the trials that raised the suspicion were picked for failing. */
export function* confirmDrops(cells: { before: Count; now: Count }[]): Plan<number, Drops> {
  const rows = cells
    .map((cell, index) => ({ ...cell, index, fresh: { passed: 0, failed: 0 }, asked: 0 }))
    .filter(({ before, now }) => size(before) > 0 && size(now) > 0);
  type Row = (typeof rows)[number];
  const fall = ({ before, fresh }: Row): number => rate(before) - rate(fresh);
  let stopped = false;
  function* again(some: Row[], times: number): Plan<number, void> {
    const asked = Array.from({ length: times }, () => some).flat();
    const seen = yield { phase: "confirm", asks: asked.map(({ index }) => index) };
    // What finished of a batch that was cut short is a biased sample.
    stopped ||= seen.some(({ outcome }) => outcome === "unrun");
    if (stopped) return;
    asked.forEach((row, at) => {
      row.asked++;
      if (seen[at]?.outcome === "pass") row.fresh.passed++;
      if (seen[at]?.outcome === "fail") row.fresh.failed++;
    });
  }

  const suspects = rows.filter(({ before, now }) => rate(before) - rate(now) >= SUSPECT.cell);
  const confirmed = (row: Row): boolean => fisher(row.before, row.fresh) <= ALPHA / suspects.length;
  const cleared = (row: Row): boolean => size(row.fresh) >= CONFIRMING.batch && fall(row) < SUSPECT.cell;
  const open = (): Row[] => suspects.filter((row) => !confirmed(row) && !cleared(row));
  function* pursue(most: number): Plan<number, void> {
    const unfinished = (): Row[] => open().filter((row) => row.asked < most);
    while (!stopped && unfinished().length > 0) yield* again(unfinished(), CONFIRMING.batch);
  }

  yield* pursue(CONFIRMING.first);
  const spread = sum(rows, ({ before, now }) => rate(before) - rate(now)) >= SUSPECT.cohort * rows.length;
  let eroded = false;
  // A loss on many cases keeps them all in doubt, and is cheaper to show as a whole.
  if (!suspects.some(confirmed) && spread && rows.length > 1 && !stopped) {
    // The suspects' trials stopped by how they looked, so this test starts afresh.
    const cohort = rows.map((row) => ({ ...row, fresh: { passed: 0, failed: 0 } }));
    yield* again(cohort, CONFIRMING.cohortRounds);
    eroded = contrast(cohort.map(({ before, fresh }) => [before, fresh])) >= COHORT_LOSS;
  }
  if (!eroded) yield* pursue(CONFIRMING.most);

  const doubtful = open().filter((row) => stopped || fall(row) >= GLARING || 2 * size(row.fresh) < row.asked);
  const indexes = (some: Row[]): number[] => some.map(({ index }) => index);
  return {
    dropped: indexes(suspects.filter(confirmed)),
    retried: indexes(suspects),
    doubtful: indexes(doubtful),
    eroded,
  };
}

/** Fisher's exact test, one-sided: the chance that `before` passes this often or more, if both have one rate. */
function fisher(before: Count, after: Count): number {
  const [passed, failed] = [before.passed + after.passed, before.failed + after.failed];
  let chance = 0;
  for (let k = before.passed; k <= Math.min(size(before), passed); k++) {
    chance += Math.exp(
      logChoose(passed, k) + logChoose(failed, size(before) - k) - logChoose(passed + failed, size(before)),
    );
  }
  return chance;
}

function logChoose(n: number, k: number): number {
  let total = 0;
  for (let i = 1; i <= k; i++) total += Math.log((n - k + i) / i);
  return total;
}
