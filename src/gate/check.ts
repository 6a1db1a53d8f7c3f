import { shuffled } from "../core/random.js";
import { byCase, type Cell, comparable, indexes } from "./cell.js";
import { contrast } from "./contrast.js";
import { pooled, rate, size, sum } from "./count.js";
import { conclude } from "./guard.js";
import type { Plan } from "./plan.js";
import { Trials } from "./trials.js";
import type { Ask, Cause, GuardInput, GuardResult } from "./types.js";

/** The share of the budget that is spread evenly, before the rest goes where there is doubt. */
const EVEN_SHARE = 0.6;
const EVEN_PAIRS = 54;
const EVEN_ROUNDS = { least: 5, most: 9 };
const MOST_ROUNDS = 24;
/** In standard errors, for the suite as a whole. */
const OVERALL = { doubt: 0.8, loss: 2.05 };
const CASE_DOUBT = 1.1;
/** Looking after every round gives chance more tries, so an early verdict needs this much more. */
const EARLY = 0.9;
/** The chance, before those looks, of blaming any case falsely. */
const FALSE_BLAME = 0.02;

/** One arm, or all the arms of one case. */
interface Suspect {
  cells: Cell[];
  z: number;
}

const lossIn = (cells: readonly Cell[]): number => contrast(cells.map(({ base, candidate }) => [base, candidate]));

const dropIn = (cells: readonly Cell[]): number =>
  rate(pooled(cells, (cell) => cell.base)) - rate(pooled(cells, (cell) => cell.candidate));

function suspects(cells: readonly Cell[]): Suspect[] {
  return byCase(cells)
    .flatMap((arms) => (arms.length > 1 ? [arms, ...arms.map((cell) => [cell])] : [arms]))
    .map((group) => ({ cells: group, z: lossIn(group) }))
    .sort((a, b) => b.z - a.z);
}

/** About the normal quantile that leaves FALSE_BLAME to be shared by this many tests. */
function blameAt(tests: number): number {
  const t = Math.sqrt(2 * Math.log(tests / FALSE_BLAME));
  return t - (2.30753 + 0.27061 * t) / (1 + 0.99229 * t + 0.04481 * t * t);
}

function findLoss(cells: readonly Cell[], margin: number): Cause | null {
  const all = suspects(cells);
  const limit = blameAt(all.length) + margin / 3;
  const broke = all.filter(({ z }) => z >= limit).flatMap((one) => one.cells.filter((cell) => lossIn([cell]) >= 1));
  if (broke.length > 0) return { kind: "broke", cells: indexes([...new Set(broke)]) };
  // One bad case can carry the total. It then gets more pairs, so that it can be named.
  const rest = margin > 0 ? cells.filter((cell) => cell.arms !== all[0]?.cells[0]?.arms) : cells;
  return lossIn(rest) >= OVERALL.loss + margin ? { kind: "eroded" } : null;
}

/** The cells that deserve the next pairs, most doubtful first. */
function inDoubt(cells: readonly Cell[], trials: Trials): Cell[] {
  const all = suspects(cells);
  const worst = all[0];
  if (!worst) return [];
  const rest = cells.filter((cell) => cell.arms !== worst.cells[0]?.arms);
  const doubtful = all.filter(({ z }) => z >= Math.max(CASE_DOUBT, worst.z - 0.5)).flatMap((one) => one.cells);
  const broad = lossIn(cells) >= OVERALL.doubt && (doubtful.length === 0 || lossIn(rest) >= OVERALL.doubt);
  // A total of a few discordant pairs is no reason to starve a case that fails outright.
  const outright = doubtful.length > 0 && dropIn(worst.cells) > 0.7;
  return [...new Set([...doubtful, ...(broad && !outright ? shuffled(cells, trials.random) : [])])];
}

/**
 * Looks for a loss with no earlier counts and at most `maxTrials` trials, all in pairs. There is no room to confirm
 * on fresh trials, so every pair counts, and the error rates come from simulation.
 */
export function* check(input: GuardInput & { maxTrials: number }): Plan<Ask, GuardResult> {
  const trials = new Trials({
    ...input,
    cells: input.cells.map((cell) => ({ ...cell, base: { passed: 0, failed: 0 } })),
  });
  const live = () => trials.cells.filter(comparable);
  const pairsLeft = () => Math.floor((input.maxTrials - trials.asked) / 2);
  const pairsOf = (cell: Cell) => Math.min(size(cell.base), size(cell.candidate));
  const retried = new Set<Cell>();
  const unsettled = (more: number): GuardResult => {
    trials.halt ??= { kind: "budget" };
    return { ...conclude(trials, null, [...retried]), trialsToSettle: more };
  };

  const count = trials.cells.length;
  const wanted = Math.max(input.repeats, EVEN_ROUNDS.least, Math.min(EVEN_ROUNDS.most, Math.ceil(EVEN_PAIRS / count)));
  if (pairsLeft() < count) return unsettled(2 * wanted * count - input.maxTrials);
  const rounds = Math.max(1, Math.min(wanted, Math.floor((EVEN_SHARE * pairsLeft()) / count)));

  while (!trials.halt && pairsLeft() > 0) {
    const cells = live();
    const loss = findLoss(cells, EARLY);
    if (loss) return conclude(trials, loss, [...retried]);
    const short = (target: number) =>
      shuffled(
        cells.filter((cell) => pairsOf(cell) < target),
        trials.random,
      );
    let next = short(rounds);
    let phase = "check";
    if (next.length === 0) {
      next = inDoubt(cells, trials).filter((cell) => pairsOf(cell) < wanted + MOST_ROUNDS);
      if (next.length < cells.length) for (const cell of next) retried.add(cell);
      if (next.length > 0) phase = "confirm";
      else next = short(wanted);
    }
    if (next.length === 0) break;
    yield* trials.run(phase, next.slice(0, pairsLeft()));
  }

  const cells = live();
  const loss = findLoss(cells, 0);
  if (loss) return conclude(trials, loss, [...retried]);
  const unmeasured = cells.filter(
    (cell) => pairsOf(cell) === 0 || cell.attempts.candidate.lost > cell.attempts.candidate.asked / 2 + 1,
  );
  if (unmeasured.length > 0) trials.halt ??= { kind: "errors", cells: indexes(unmeasured) };
  // A case that looks broken is not passed just because the budget is too small to blame it.
  const all = suspects(cells);
  const open = all.filter((one) => one.z >= 1.7 && dropIn(one.cells) > 0.75);
  if (!trials.halt && open.length === 0) return conclude(trials, null, [...retried]);
  const toBlame = sum(open, (one) => 2 * sum(one.cells, pairsOf) * ((blameAt(all.length) + EARLY / 3) / one.z) ** 2);
  return unsettled(Math.ceil(toBlame) + 2 * sum(cells, (cell) => Math.max(0, rounds - pairsOf(cell))) || 2 * count);
}
