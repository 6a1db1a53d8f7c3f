import { type Random, seeded, shuffled } from "../util/random.js";
import { Belief } from "./belief.js";
import { byCase, type Cell, toCells } from "./cell.js";
import { pooled, rate, size, sum } from "./count.js";
import { decide } from "./decide.js";
import { guard } from "./guard.js";
import type { Plan } from "./plan.js";
import { draw, simulate } from "./simulate.js";
import type { Ask, GateCell, GuardInput } from "./types.js";

const POWER = 0.8;
const ONE_CASE = [0.9, 0.7, 0.5, 0.4, 0.3, 0.2];
const ALL_CASES = [0.4, 0.3, 0.2, 0.15, 0.1, 0.05];
/** Fewer simulations of a large suite keep the work about the same. */
const CELL_RUNS = 3000;
const RUNS = { least: 20, most: 50 };

export interface CalibrateInput extends GuardInput {
  threshold: number;
}

export interface Detectable {
  /** The change in pass rate. */
  size: number;
  /** The share of simulations that detected it. */
  power: number;
  /** Their mean cost. */
  trials: number;
}

export interface Calibration {
  /** The simulations behind each figure. */
  runs: number;
  /** The standard deviation of the suite's mean pass rate from one run of every cell to the next. */
  noise: number;
  /** The cells that both passed and failed. */
  flaky: number[];
  /** The smallest size detected four times in five. Null if none was, or no case has room for the change. */
  gain: Detectable | null;
  lossInOneCase: Detectable | null;
  lossOverall: Detectable | null;
  /** Mean trials to drop a candidate that changes nothing, and to guard one; and how often that guard cries wolf. */
  unchanged: { trialsToDrop: number; trialsToGuard: number; falseAlarms: number };
}

interface Case {
  arms: Cell[];
  rate: number;
}

class Simulator {
  readonly cells: Cell[];
  readonly cases: Case[];
  readonly runs: number;
  private readonly rates: number[];
  private readonly random: Random;

  constructor(private readonly input: CalibrateInput) {
    this.cells = toCells(input.cells.filter((cell) => size(cell.base) > 0));
    const belief = new Belief(this.cells);
    // A few trials make rates look more extreme than they are, so the gate's own estimate stands in for the truth.
    this.rates = this.cells.map((cell) => belief.baseRate(cell));
    this.cases = byCase(this.cells).map((arms) => ({ arms, rate: rate(pooled(arms, (cell) => cell.base)) }));
    this.runs = Math.round(Math.min(RUNS.most, Math.max(RUNS.least, CELL_RUNS / this.cells.length)));
    this.random = seeded(input.seed);
  }

  rateOf(cell: Cell): number {
    return this.rates[cell.index] ?? 0;
  }

  /** Simulates `verdict`'s plan on a candidate that moves the picked cases by `change`. */
  try(verdict: "improved" | "regressed", change: number, pick: (random: Random) => Case[]): Detectable {
    let detected = 0;
    let trials = 0;
    for (let run = 0; run < this.runs; run++) {
      const moved = new Set(pick(this.random).flatMap(({ arms }) => arms.map((cell) => cell.index)));
      const seed = Math.floor(this.random() * 2 ** 32);
      const input = { ...this.input, cells: this.discover(), seed, requireHeldoutGain: false };
      const plan: Plan<Ask, { verdict: string }> = verdict === "improved" ? decide(input) : guard(input);
      const result = simulate(plan, ({ cell, side }) =>
        draw((this.rates[cell] ?? 0) + (side === "candidate" && moved.has(cell) ? change : 0), this.random),
      );
      detected += Number(result.answer.verdict === verdict);
      trials += result.trials;
    }
    return { size: Math.abs(change), power: detected / this.runs, trials: Math.round(trials / this.runs) };
  }

  /** Base counts as a new sweep would find them. */
  private discover(): GateCell[] {
    const { repeats } = this.input;
    return this.cells.map((cell) => {
      let passed = 0;
      for (let i = 0; i < repeats; i++) if (this.random() < this.rateOf(cell)) passed++;
      const { case: id, set, applies } = cell.given;
      return { case: id, set, applies, base: { passed, failed: repeats - passed } };
    });
  }
}

/** Walks down from the largest size until one is missed too often. */
function smallest(sizes: readonly number[], attempt: (size: number) => Detectable | null): Detectable | null {
  let best: Detectable | null = null;
  for (const size of sizes) {
    const result = attempt(size);
    if (!result) continue;
    if (result.power < POWER) break;
    best = result;
  }
  return best;
}

/** Simulates the gate on a suite like the measured one, to say what it can detect and at what cost. */
export function calibrate(input: CalibrateInput): Calibration {
  const simulator = new Simulator(input);
  const { cells, cases, runs } = simulator;
  const oneOf = (verdict: "improved" | "regressed", change: number, pool: Case[]) =>
    pool.length > 0 ? simulator.try(verdict, change, (random) => shuffled(pool, random).slice(0, 1)) : null;
  const fits = ({ arms }: Case, change: number) =>
    arms.every((cell) => Math.abs(simulator.rateOf(cell) + change - 0.5) <= 0.52);

  const regression = cases.filter(({ arms }) => arms[0]?.given.set === "regression");
  const lowest = Math.min(...regression.map((one) => one.rate));
  const failing = regression.filter((one) => one.rate < 1 && one.rate <= lowest + 0.2);
  const highest = Math.max(...cases.map((one) => one.rate));
  const passing = cases.filter((one) => one.rate > 0 && one.rate >= highest - 0.2);
  const within = (pool: Case[], change: number) => pool.filter((one) => fits(one, change));
  const guarded = simulator.try("regressed", 0, () => []);
  const variance = sum(cells, ({ base }) => (base.passed * base.failed) / (size(base) * Math.max(1, size(base) - 1)));

  return {
    runs,
    noise: Math.sqrt(variance) / (cells.length || 1),
    flaky: input.cells.flatMap(({ base }, index) => (base.passed > 0 && base.failed > 0 ? [index] : [])),
    gain: smallest(ONE_CASE, (gain) => oneOf("improved", gain, within(failing, gain))),
    lossInOneCase: smallest(ONE_CASE, (loss) => oneOf("regressed", -loss, within(passing, -loss))),
    lossOverall: smallest(ALL_CASES, (loss) => {
      const pool = within(passing, -loss);
      return pool.length > 0 ? simulator.try("regressed", -loss, () => pool) : null;
    }),
    unchanged: {
      trialsToDrop: simulator.try("improved", 0, () => []).trials,
      trialsToGuard: guarded.trials,
      falseAlarms: guarded.power,
    },
  };
}
