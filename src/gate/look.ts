// The search's cheap look at a change, on one cell of each regression case. It claims no proof.
import { shuffled } from "../util/random.js";
import { Belief } from "./belief.js";
import { type Cell, comparable, flawless, indexes, withChecks } from "./cell.js";
import { rate, scoreOf, size } from "./count.js";
import { AGREEING } from "./guard.js";
import { movesIn, netOf, weightOf } from "./moves.js";
import type { Plan } from "./plan.js";
import { FLAKY, spreadOf, Targets } from "./targets.js";
import { type Single, Trials } from "./trials.js";
import type { Ask, Cause, GuardInput } from "./types.js";

/** The failing cells that a change is tried on first. */
const MOST_SCREENED = 24;
/** The odds of a gain on a target that end the screen, and those that still do when its trials run out. */
const CONVINCING = { early: 30, last: 5 };
const SCREENS_PER_TARGET = 14;
/** For a thin gain, in standard errors: enough after two rounds, worth two more, and enough after those. */
const THIN = { early: 1, hope: -0.3, last: 0.5 };

export interface Look {
  /** A `trade` gains more than it breaks. One that is `worse` does not. */
  kind: "clean" | "trade" | "worse" | "no-gain" | "halted";
  /** In cases, over the cells that were run. */
  gain: number;
  mended: number[];
  broke: number[];
  halt: Cause | null;
  steady: boolean;
}

/** The first half of a look, on the failing cells only: what a race ranks its ideas by. */
export function* screen(input: GuardInput): Plan<Ask, Look> {
  const trials = new Trials(input);
  return lookOf(trials, yield* showsGain(trials));
}

/** Failing cases first, then the rest once, then again only where the two sides differ. */
export function* look(input: GuardInput): Plan<Ask, Look> {
  const trials = new Trials(input);
  return (yield* showsGain(trials)) ? yield* atTheRest(trials) : lookOf(trials, false);
}

/** The second half of a look, for a change that is wanted although it mends no case. */
export function* lookForLoss(input: GuardInput): Plan<Ask, Look> {
  return yield* atTheRest(new Trials(input));
}

function* atTheRest(trials: Trials): Plan<Ask, Look> {
  const cells = trials.cells.filter(comparable);
  const failing = cells.filter((cell) => !flawless(cell.base));
  yield* trials.fill("screen", "candidate", failing, () => 1);
  const rest = cells.filter((cell) => size(cell.candidate) === 0);
  const chunk = Math.max(trials.width, Math.ceil(rest.length / 4));
  // A change that has broken as much as it mends is not worth the rest.
  const lost = (): boolean => trials.steady && lookOf(trials, true).kind === "worse";
  for (let at = 0; at < rest.length && !lost(); at += chunk) {
    yield* trials.fill("look", "candidate", rest.slice(at, at + chunk), () => 1);
    if (trials.seen.agreed < AGREEING.inAll) yield* trials.fill("look", "candidate", fallen(trials), () => 2);
  }
  for (const times of trials.steady && !trials.seen.reworded ? [] : [2, 3, 4]) {
    const fell = fallen(trials);
    yield* trials.fill("look", "candidate", fell, () => times);
    if (times > 2) yield* trials.fill("look", "base", fell, () => times);
  }
  // Whether a loss is outweighed cannot rest on one trial of what was mended.
  if (!trials.steady && fallen(trials).length > 0) yield* trials.fill("look", "candidate", failing, () => 2);
  return lookOf(trials, true);
}

function fallen({ cells }: Trials): Cell[] {
  const fell = withChecks(cells).filter(
    ({ base, candidate }) => size(candidate) > 0 && rate(base) - rate(candidate) > 0.6,
  );
  return indexes(fell).map((index) => cells[index] as Cell);
}

function* showsGain(trials: Trials): Plan<Ask, boolean> {
  yield* trials.measure(trials.cells);
  const cells = trials.cells.filter(comparable);
  const failing = shuffled(
    cells.filter((cell) => !flawless(cell.base)),
    trials.random,
  ).sort((a, b) => scoreOf(a.base) - scoreOf(b.base));
  if (trials.steady) {
    for (let at = 0; at < failing.length && trials.steady; at += MOST_SCREENED) {
      yield* trials.fill("screen", "candidate", failing.slice(at, at + MOST_SCREENED), () => 1);
      if (movesIn(cells, true).mended.length > 0) return true;
    }
    const some = failing.slice(0, MOST_SCREENED);
    // A few agreeing repeats do not show that one failure of the candidate is final. The guard needs them anyway.
    for (const times of [2, 3]) {
      yield* trials.fill(
        "screen",
        "candidate",
        some.slice(0, Math.max(0, AGREEING.inAll - trials.seen.agreed)),
        () => times,
      );
    }
    if (trials.steady && !trials.seen.reworded) return false;
  }
  if (spreadOf(cells).noise >= FLAKY && (yield* showsThinGain(trials, cells))) return true;

  const targets = new Targets(failing, new Belief(withChecks(cells)));
  const last = trials.asked + 3 * Math.min(failing.length, MOST_SCREENED) + 2 * SCREENS_PER_TARGET;
  for (;;) {
    const alive = targets.alive();
    const reached = (odds: number): boolean => alive.some((target) => target.odds >= odds);
    if (reached(CONVINCING.early)) return true;
    const best = alive[0]?.promise ?? 0;
    const open = alive.filter(
      ({ cell, promise }) => promise >= 0.25 * best && size(cell.candidate) < SCREENS_PER_TARGET,
    );
    if (open.length === 0 || trials.asked >= last || trials.halt) return reached(CONVINCING.last);
    const singles = open.slice(0, trials.width).map(({ cell }) => inDoubt(cell));
    yield* trials.run("screen", [], singles);
  }
}

/** Once the candidate has passed a few times, the doubt is mostly over whether the base is as bad as it seemed. */
function inDoubt(cell: Cell): Single {
  const { base, candidate } = cell;
  const leads = candidate.passed >= 2 && rate(candidate) - rate(base) >= 0.2;
  return { cell, side: leads && size(base) <= size(candidate) ? "base" : "candidate" };
}

function* showsThinGain(trials: Trials, cells: Cell[]): Plan<Ask, boolean> {
  yield* trials.fill("screen", "candidate", cells, () => 2);
  const { z } = spreadOf(cells);
  if (z >= THIN.early || z < THIN.hope) return z >= THIN.early;
  for (const side of ["base", "candidate"] as const) yield* trials.fill("screen", side, cells, () => 4);
  return spreadOf(cells).z >= THIN.last;
}

function lookOf(trials: Trials, gains: boolean): Look {
  const { halt, steady } = trials;
  const cells = trials.cells.filter(comparable);
  const { mended, broke } = movesIn(cells, steady);
  const outweighs = weightOf(mended, cells) > weightOf(broke, cells);
  const kind = halt ? "halted" : !gains ? "no-gain" : broke.length === 0 ? "clean" : outweighs ? "trade" : "worse";
  return { kind, gain: netOf(cells), mended: indexes(mended), broke: indexes(broke), halt, steady };
}
