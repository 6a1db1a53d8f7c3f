// What the counts so far suggest. This only chooses where to look and when to stop looking: it proves nothing.
import { byCase, type Cell } from "./cell.js";
import { pooled, rate } from "./count.js";
import type { Count } from "./plan.js";

/** One number for each of RATES. */
type Curve = Float64Array;

const RATES: Curve = Float64Array.of(0.02, 0.1, 0.25, 0.4, 0.6, 0.75, 0.88, 0.97, 0.995);
const USUAL: Curve = Float64Array.of(0.08, 0.1, 0.05, 0.05, 0.08, 0.07, 0.12, 0.25, 0.2);
/** The usual shares of rates weigh as much as this many of the suite's own cases. */
const USUAL_CASES = 8;
/** The chance that a case's arms have the same rate. */
const ARMS_AGREE = 0.9;
/** Larger counts are scaled down to this, so that no likelihood underflows. */
const LARGEST = 120;

/** Likelihoods over RATES, each computed once for a count. */
class Curves {
  private readonly known = new Array<Curve | null>((LARGEST + 1) ** 2).fill(null);

  constructor(private readonly at: (rate: number, likelihood: (rate: number) => number) => number) {}

  of(count: Count): Curve {
    // A grader's scores make fractions of trials.
    const trials = Math.round(count.passed + count.failed);
    const passed = Math.round(trials > LARGEST ? LARGEST * rate(count) : count.passed);
    const failed = Math.min(trials, LARGEST) - passed;
    const key = passed * (LARGEST + 1) + failed;
    this.known[key] ??= this.compute(passed, failed);
    return this.known[key];
  }

  private compute(passed: number, failed: number): Curve {
    return RATES.map((p) => this.at(p, (q) => q ** passed * (1 - q) ** failed));
  }
}

const same = new Curves((p, likelihood) => likelihood(p));

/** Each change is weighted by how much it would matter at that base rate. `masked` is a break under an easier model. */
export const CHANGES = {
  broke: new Curves((p, likelihood) => (p > 0.8 ? 1 : p > 0.7 ? 0.15 : p > 0.5 ? 0.015 : 0) * likelihood(0.15 * p)),
  masked: new Curves((p, likelihood) => (p > 0.9 ? 1 : p > 0.8 ? 0.5 : 0) * likelihood(0.38 * p)),
  halved: new Curves((p, likelihood) => (p > 0.9 ? 1 : p > 0.8 ? 0.25 : 0) * likelihood(0.5 * p)),
  gained: new Curves((p, likelihood) =>
    p > 0.8 ? 0 : ((1 - p) ** 3 * (likelihood(Math.min(p + 0.4, 0.93)) + likelihood(0.95))) / 2,
  ),
};

function dot(a: Curve, b: Curve): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += (a[i] ?? 0) * (b[i] ?? 0);
  return total;
}

/** The shares of base rates among this suite's cases, by a few steps of expectation-maximisation. */
function fitPrior(cells: readonly Cell[]): Curve {
  const cases = byCase(cells);
  const tally = new Map<Curve, number>();
  for (const arms of cases) {
    const curve = same.of(pooled(arms, (cell) => cell.base));
    tally.set(curve, (tally.get(curve) ?? 0) + 1);
  }
  let prior = USUAL;
  for (let step = 0; step < 4; step++) {
    const next = USUAL.map((share) => share * USUAL_CASES);
    for (const [curve, n] of tally) {
      const weight = n / dot(prior, curve);
      for (let i = 0; i < next.length; i++) next[i] = (next[i] ?? 0) + weight * (prior[i] ?? 0) * (curve[i] ?? 0);
    }
    prior = next.map((share) => share / (USUAL_CASES + cases.length));
  }
  return prior;
}

interface Posterior {
  /** The base trials of the case that this was computed from. */
  trials: number;
  /** Over RATES, not normalised. */
  shares: Curve;
  mean: number;
}

export class Belief {
  private readonly prior: Curve;
  private readonly byCell = new Map<Cell, Posterior>();
  private readonly byCounts = new Map<Curve, Map<Curve, Posterior>>();

  constructor(cells: readonly Cell[]) {
    this.prior = fitPrior(cells);
  }

  /** The expected pass rate of the base. */
  baseRate(cell: Cell): number {
    return this.posterior(cell).mean;
  }

  /** How much better a change explains the candidate's trials than no change does. */
  odds(cell: Cell, change: Curves, candidate: Count = cell.candidate): number {
    const { shares } = this.posterior(cell);
    return dot(shares, change.of(candidate)) / (dot(shares, same.of(candidate)) || Number.MIN_VALUE);
  }

  private posterior(cell: Cell): Posterior {
    let trials = 0;
    for (const { base } of cell.arms) trials += base.passed + base.failed;
    const last = this.byCell.get(cell);
    if (last?.trials === trials) return last;

    const all = pooled(cell.arms, (arm) => arm.base);
    const own = same.of(cell.base);
    const others = same.of({ passed: all.passed - cell.base.passed, failed: all.failed - cell.base.failed });
    const known = this.byCounts.get(own) ?? new Map<Curve, Posterior>();
    this.byCounts.set(own, known);
    const posterior = known.get(others) ?? this.update(own, others, trials);
    known.set(others, posterior);
    this.byCell.set(cell, posterior);
    return posterior;
  }

  private update(own: Curve, others: Curve, trials: number): Posterior {
    const apart = dot(this.prior, others);
    const shares = this.prior.slice();
    let total = 0;
    for (let i = 0; i < shares.length; i++) {
      const share = (shares[i] ?? 0) * (own[i] ?? 0) * ((ARMS_AGREE * (others[i] ?? 0)) / apart + 1 - ARMS_AGREE);
      shares[i] = share;
      total += share;
    }
    return { trials, shares, mean: dot(shares, RATES) / total };
  }
}
