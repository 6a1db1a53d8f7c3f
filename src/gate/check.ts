import { shuffled } from "../util/random.js";
import { blameAt, findLoss, gradedOnly, lossIn, OUTRIGHT, others, type Suspect, suspects } from "./blame.js";
import { type Cell, comparable, indexes } from "./cell.js";
import { size, sum } from "./count.js";
import { conclude } from "./guard.js";
import type { Plan } from "./plan.js";
import { Trials } from "./trials.js";
import type { Ask, GuardInput, GuardResult } from "./types.js";

/** The share of the budget that is spread evenly, before the rest goes where there is doubt. */
const EVEN_SHARE = 0.6;
const EVEN_PAIRS = 54;
const EVEN_ROUNDS = { least: 5, most: 9 };
const EXTRA_ROUNDS = 24;
/** The loss, in standard errors, that earns more pairs. */
const DOUBT = { oneCase: 1, overall: 0.8 };

const pairsOf = (cell: Cell): number => Math.min(size(cell.base), size(cell.candidate) - cell.forfeits);

/** The cells that deserve the next pairs, most doubtful first. */
function inDoubt(cells: readonly Cell[], trials: Trials): Cell[] {
  const all = suspects(cells);
  const [worst] = all;
  if (!worst) return [];
  const doubtful = all.filter(({ z }) => z >= Math.max(DOUBT.oneCase, worst.z - 0.5)).flatMap((one) => one.cells);
  const spread = doubtful.length === 0 || (worst.drop <= OUTRIGHT && lossIn(others(cells, [worst])) >= DOUBT.overall);
  const broad = spread && lossIn(cells) >= DOUBT.overall;
  return [...new Set([...doubtful, ...(broad ? shuffled(cells, trials.random) : [])])];
}

/** The verdict once no more pairs will be run. */
function lastLook(trials: Trials, retried: Cell[], rounds: number): GuardResult {
  const cells = trials.cells.filter(comparable);
  const loss = findLoss(cells.map(gradedOnly), "last");
  if (loss) return conclude(trials, loss, retried);

  // With its own errors as failures the candidate may show a loss after all.
  const hidden = findLoss(cells, "last") ? cells.filter((cell) => cell.forfeits > 0) : [];
  const lost = cells.filter((cell) => pairsOf(cell) === 0 && cell.attempts.base.asked > 0);
  if (hidden.length + lost.length > 0)
    trials.halt ??= { kind: "errors", cells: indexes([...new Set([...hidden, ...lost])]) };
  // A case that looks broken is not passed just because the budget is too small to blame it.
  const all = suspects(cells);
  const open = all.filter(({ z, drop }) => z >= DOUBT.oneCase && drop > OUTRIGHT);
  if (open.length > 0 || cells.some((cell) => pairsOf(cell) === 0)) trials.halt ??= { kind: "budget" };
  const result = conclude(trials, null, retried);
  if (result.verdict !== "inconclusive") return result;

  // The loss in standard errors grows with the square root of the pairs.
  const short = (one: Suspect): number => sum(one.cells, pairsOf) * Math.max(0, (blameAt(all.length) / one.z) ** 2 - 1);
  // A case's checks share its trials, and the worst of them comes first.
  const toBlame = sum(open, (one) => (open.find(({ cells }) => cells === one.cells) === one ? short(one) : 0));
  const toCover = sum(cells, (cell) => Math.max(0, rounds - pairsOf(cell)));
  return { ...result, trialsToSettle: 2 * Math.max(1, Math.ceil(toBlame + toCover)) };
}

/**
 * Looks for a loss with no earlier counts and at most `maxTrials` trials, all in pairs. There is no room to confirm
 * on fresh trials, so every pair counts, and the error rates come from simulation.
 */
export function* check(input: GuardInput & { maxTrials: number }): Plan<Ask, GuardResult> {
  const unmeasured = input.cells.map((cell) => ({ ...cell, base: { passed: 0, failed: 0 }, candidate: undefined }));
  const trials = new Trials({ ...input, cells: unmeasured });
  const pairsLeft = () => Math.floor((input.maxTrials - trials.asked) / 2);
  const count = unmeasured.length;
  const wanted = Math.max(input.repeats, EVEN_ROUNDS.least, Math.min(EVEN_ROUNDS.most, Math.ceil(EVEN_PAIRS / count)));
  if (pairsLeft() < count) return lastLook(trials, [], wanted);
  const rounds = Math.max(1, Math.min(wanted, Math.floor((EVEN_SHARE * pairsLeft()) / count)));
  const retried = new Set<Cell>();

  while (!trials.halt && pairsLeft() > 0) {
    const cells = shuffled(trials.cells.filter(comparable), trials.random);
    const loss = findLoss(cells.map(gradedOnly), "early");
    if (loss) return conclude(trials, loss, [...retried]);
    const short = (among: Cell[], pairs: number) => among.filter((cell) => pairsOf(cell) < pairs);
    const uneven = short(cells, rounds);
    const doubtful = uneven.length > 0 ? [] : short(inDoubt(cells, trials), wanted + EXTRA_ROUNDS);
    const next = [uneven, doubtful, short(cells, wanted)].find((some) => some.length > 0)?.slice(0, pairsLeft());
    if (!next) break;
    if (doubtful.length > 0 && doubtful.length < cells.length) for (const cell of next) retried.add(cell);
    yield* trials.run(doubtful.length > 0 ? "confirm" : "check", next);
  }
  return lastLook(trials, [...retried], wanted);
}
