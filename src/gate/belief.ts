// What the counts so far suggest. This only chooses where to look and when to stop looking: it proves nothing.
import { byCase, type Cell } from "./cell.js";
import { pooled, size } from "./count.js";
import type { Count } from "./plan.js";

const RATES = [0.02, 0.1, 0.25, 0.4, 0.6, 0.75, 0.88, 0.97, 0.995];
const USUAL = [0.08, 0.1, 0.05, 0.05, 0.08, 0.07, 0.12, 0.25, 0.2];
/** The usual shares of rates weigh as much as this many of the suite's own cases. */
const USUAL_CASES = 8;
/** The chance that a case's arms have the same rate. */
const ARMS_AGREE = 0.9;
/** Larger counts are scaled down to this, so that no likelihood underflows. */
const LARGEST = 120;

type Curve = number[];

/** Likelihoods over RATES, each computed once for a count. */
function curves(at: (rate: number, likelihood: (rate: number) => number) => number): (count: Count) => Curve {
  const known = new Map<number, Curve>();
  return (count) => {
    const scale = Math.min(1, LARGEST / size(count));
    const passed = Math.round(count.passed * scale);
    const failed = Math.round(count.failed * scale);
    const key = passed * 2 * LARGEST + failed;
    let curve = known.get(key);
    if (!curve) {
      curve = RATES.map((rate) => at(rate, (q) => q ** passed * (1 - q) ** failed));
      known.set(key, curve);
    }
    return curve;
  };
}

const same = curves((p, likelihood) => likelihood(p));

/** Each change is weighted by how much it would matter at that base rate. */
const CHANGES = {
  broke: curves((p, likelihood) => (p > 0.7 ? 1 : p > 0.5 ? 0.15 : 0) * likelihood(0.15 * p)),
  halved: curves((p, likelihood) => (p > 0.8 ? 1 : p > 0.7 ? 0.3 : 0) * likelihood(0.5 * p)),
  gained: curves((p, likelihood) =>
    p > 0.8 ? 0 : ((1 - p) * (likelihood(Math.min(p + 0.4, 0.93)) + likelihood(0.95))) / 2,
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
    const curve = same(pooled(arms, (cell) => cell.base));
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

export class Belief {
  private readonly prior: Curve;
  private readonly posteriors = new Map<Curve, Map<Curve, Curve>>();

  constructor(cells: readonly Cell[]) {
    this.prior = fitPrior(cells);
  }

  /** The expected pass rate of the base. */
  baseRate(cell: Cell): number {
    return dot(this.posterior(cell), RATES);
  }

  /** How much better a change explains the candidate's trials than no change does. */
  odds(cell: Cell, change: keyof typeof CHANGES, candidate: Count = cell.candidate): number {
    const posterior = this.posterior(cell);
    return dot(posterior, CHANGES[change](candidate)) / (dot(posterior, same(candidate)) || Number.MIN_VALUE);
  }

  private posterior(cell: Cell): Curve {
    const rest = { passed: -cell.base.passed, failed: -cell.base.failed };
    for (const { base } of cell.arms) {
      rest.passed += base.passed;
      rest.failed += base.failed;
    }
    const own = same(cell.base);
    const others = same(rest);
    let known = this.posteriors.get(own);
    if (!known) {
      known = new Map();
      this.posteriors.set(own, known);
    }
    let posterior = known.get(others);
    if (!posterior) {
      const apart = dot(this.prior, others);
      const support = others.map((value, i) => (own[i] ?? 0) * (ARMS_AGREE * (value / apart) + 1 - ARMS_AGREE));
      const total = dot(this.prior, support);
      posterior = this.prior.map((share, i) => (share * (support[i] ?? 0)) / total);
      known.set(others, posterior);
    }
    return posterior;
  }
}
