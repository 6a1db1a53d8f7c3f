// A model may change under its name. A failure that only earlier runs saw may then be gone, and would hide a loss.

import type { Skill } from "../core/skill.js";
import { flawless } from "../gate/cell.js";
import { rate } from "../gate/count.js";
import { isGraded } from "../gate/trials.js";
import type { Cell } from "../project/under-test.js";
import { tallyOf } from "../run/book.js";
import type { Source } from "../run/source.js";
import type { Variant } from "../run/variant.js";
import type { Trial } from "../trial/dispatcher.js";

/** One fresh trial shows that a failure stands. It takes three to show that it has gone. */
const FRESH_TRIALS = [1, 2, 3];
const RISE = 0.7;

interface Sides {
  changed: [Skill, Skill][];
  cells: Cell[];
  base: Variant;
  candidate: Variant;
}

/** Runs the recalled failures of a base again, and forgets the earlier trials of those that have gone. */
export async function recheckFailures(
  source: Source,
  scope: string,
  { changed, cells, base, candidate }: Sides,
): Promise<void> {
  const run = async (variant: Variant, some: Cell[]): Promise<void> => {
    const slots = some.map((cell) => ({ variant, cell }));
    if (slots.length > 0) await source.trials(scope, "confirm", slots);
  };
  const recalled = (cell: Cell): number[] => ratesOf(base.recalled(cell));
  const hasRisen = (cell: Cell): boolean => {
    const [then, now] = [recalled(cell), ratesOf(base.fresh(cell))];
    return now.some((value, check) => value - (then[check] ?? then[0] ?? 1) > RISE);
  };
  const fresh = (cell: Cell): number => base.fresh(cell).filter(isGraded).length;
  // A neighbour's guard may take several nights, and must not pay again for what it has been through.
  const isDone = (cell: Cell): boolean =>
    candidate.recalled(cell).length > 0 && changed.every(([{ name }]) => name !== cell.name.skill);
  let doubtful = cells.filter((cell) => recalled(cell).some((value) => 1 - value > RISE) && !isDone(cell));
  await run(
    candidate,
    doubtful.filter((cell) => candidate.trials(cell).length === 0),
  );
  // What passes now has lost nothing, and a gain is claimed only for regression cases.
  doubtful = doubtful.filter((cell) => cell.name.set === "regression" || !flawless(candidate.tally(cell)));
  for (const times of FRESH_TRIALS) {
    await run(
      base,
      doubtful.filter((cell) => fresh(cell) < times),
    );
    doubtful = doubtful.filter((cell) => hasRisen(cell) || (fresh(cell) === 0 && !source.stopped));
  }
  for (const cell of doubtful) base.forget(cell);
}

/** The pass rate, and then each check's. There are none without a graded trial. */
function ratesOf(trials: readonly Trial[]): number[] {
  const tally = tallyOf(trials);
  return trials.some(isGraded) ? [tally, ...(tally.checks ?? [])].map(rate) : [];
}
