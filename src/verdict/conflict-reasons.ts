import type { GuardResult } from "../gate/types.js";
import type { Cell } from "../project/under-test.js";
import type { Source } from "../run/source.js";
import { rateOf } from "../run/summary.js";
import { RatchetError } from "../util/errors.js";
import { bisectConflict, causeText } from "./bisect.js";
import type { Comparison } from "./compare.js";

/** The verdict is settled by now, so its explanation gets about as many trials as one candidate takes. */
const MAX_TRIALS = 120;

/** For a candidate that broke cases only beside other skills: the other skill and the two instructions. For the owner alone. */
export async function conflictReasons(
  run: Source,
  { causes }: Pick<GuardResult, "causes">,
  { changed, cells, candidate }: Comparison,
): Promise<string[]> {
  const [before, after] = changed[0] ?? [];
  const broken = causes.flatMap((cause) => (cause.kind === "broke" ? cause.cells.map((i) => cells[i] as Cell) : []));
  const failsAlone = (cell: Cell): boolean =>
    cells.some(
      (other) => other.case === cell.case && other.name.arm === "alone" && (rateOf(candidate, other) ?? 1) < 0.5,
    );
  if (!after || run.stopped || broken.some((cell) => cell.name.arm === "alone" || failsAlone(cell))) return [];
  const cell = broken.find((each) => each.name.set === "regression") ?? broken[0];
  if (!cell) return [];

  const members = cell.members.map((member) => (member.name === after.name ? after : member));
  const bisection = { run, scope: after.name, cell: { ...cell, members }, maxTrials: MAX_TRIALS, before };
  try {
    const cause = await bisectConflict(bisection);
    return cause?.culprits.length ? causeText(cell.name.skill, [cell.name.case], cause) : [];
  } catch (error) {
    // A refused key has stopped the run. It must not also cost a verdict that has been paid for.
    if (error instanceof RatchetError) return [];
    throw error;
  }
}
