import { shuffled } from "../util/random.js";
import { byCase, type Cell } from "./cell.js";
import { pooled, rate, size } from "./count.js";
import type { Count, Plan } from "./plan.js";
import { isGraded, lossOf, type Single, type Trials } from "./trials.js";
import type { Ask } from "./types.js";
import { Wealth } from "./wealth.js";

const LIKELY = 10;
const CONFIRMED = 60;
const MOST_PAIRS = 600;
const MOST_PAIRS_PER_CELL = 40;
/** A tiny suite that never fails is not worth more trials than this for each cell. */
const FLAWLESS_PER_CELL = 6;

/** The drop to look for in each pool, and the odds at which it is cleared. Noisy cases can only show a large one. */
const POOLS = {
  steady: { drop: 0.1, cleared: 0.04 },
  shaky: { drop: 0.25, cleared: 2 },
};

// Closer together near 1, where steady cases are.
const RATES = Array.from({ length: 24 }, (_, i) => 1 - 0.7 * ((i + 0.5) / 24) ** 2);

const log = (count: Count, p: number) => count.passed * Math.log(p) + count.failed * Math.log(1 - p);

/** How much better a drop explains the two counts than one shared rate does. */
function oddsOfDrop(base: Count, candidate: Count, drop: number): number {
  const logs = RATES.map((p) => {
    const before = log(base, p);
    return { same: before + log(candidate, p), dropped: before + log(candidate, p - drop) };
  });
  const top = logs.reduce((most, { same, dropped }) => Math.max(most, same, dropped), -Infinity);
  let same = 0;
  let dropped = 0;
  for (const one of logs) {
    same += Math.exp(one.same - top);
    dropped += Math.exp(one.dropped - top);
  }
  return dropped / same;
}

/** Both sides' trials sort a case, since one picked for the base's luck would look worse next time. */
function poolOf(arms: readonly Cell[]): keyof typeof POOLS | null {
  const base = pooled(arms, (cell) => cell.base);
  const candidate = pooled(arms, (cell) => cell.candidate);
  const both = (rate(base) + rate(candidate)) / 2;
  if (rate(candidate) - rate(base) > 0.45) return null;
  return both >= 0.8 ? "steady" : both >= 0.3 ? "shaky" : null;
}

function* erodes(trials: Trials, cells: Cell[], drop: number, cleared: number, strictness: number): Plan<Ask, boolean> {
  const wealth = new Wealth();
  const fresh = { reference: { passed: 0, failed: 0 }, candidate: { passed: 0, failed: 0 } };
  const mostPairs = Math.min(MOST_PAIRS, MOST_PAIRS_PER_CELL * cells.length);
  let pairs = 0;
  while (!trials.halt && pairs < mostPairs) {
    const base = pooled(cells, (cell) => cell.base);
    const candidate = pooled(cells, (cell) => cell.candidate);
    if (oddsOfDrop(base, candidate, drop) * strictness < cleared) break;
    // The model may have drifted since the base's earlier trials, so fresh pairs can clear the pool by themselves.
    if (pairs > 0 && oddsOfDrop(fresh.reference, fresh.candidate, drop) * strictness < cleared / 8) break;
    const some = shuffled(cells, trials.random).slice(0, 2 * trials.width);
    if (candidate.failed === 0) {
      if (size(candidate) >= FLAWLESS_PER_CELL * strictness * cells.length) break;
      const singles = some.map((cell): Single => ({ cell, side: "candidate" }));
      yield* trials.run("erosion", [], singles);
      continue;
    }
    for (const pair of yield* trials.run("erosion", some)) {
      wealth.bet(lossOf(pair));
      pairs++;
      for (const side of ["reference", "candidate"] as const) {
        if (isGraded(pair[side])) fresh[side][pair[side].outcome === "pass" ? "passed" : "failed"]++;
      }
    }
    if (wealth.value >= CONFIRMED) return true;
  }
  return false;
}

function pool(cells: readonly Cell[], name: keyof typeof POOLS): Cell[] {
  return byCase(cells).flatMap((arms) => (poolOf(arms) === name ? arms : []));
}

/** Whether an erosion is so likely already that it should be settled before each case is. */
export function looksEroded(cells: readonly Cell[]): boolean {
  const steady = pool(cells, "steady");
  const base = pooled(steady, (cell) => cell.base);
  const candidate = pooled(steady, (cell) => cell.candidate);
  return oddsOfDrop(base, candidate, POOLS.steady.drop) > LIKELY;
}

/** Looks for a small loss spread over many cases, and confirms it on fresh pairs. */
export function* findErosion(trials: Trials, cells: readonly Cell[], strictness: number): Plan<Ask, boolean> {
  for (const name of ["steady", "shaky"] as const) {
    const { drop, cleared } = POOLS[name];
    const members = pool(cells, name);
    if (members.length > 0 && (yield* erodes(trials, members, drop, cleared, strictness))) return true;
  }
  return false;
}
