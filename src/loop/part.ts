// Guards a lower change of a stack by itself, for an owner who may adopt only that far.

import { HARMS_ALONE, isHarmNote } from "../core/candidate.js";
import { RecordBody, type VerdictRecord } from "../core/record.js";
import { guardLibrary } from "../night/library.js";
import { neighboursOf } from "../night/neighbours.js";
import type { Recorder } from "../run/recorder.js";
import type { Source } from "../run/source.js";
import type { Baseline } from "../verdict/baseline.js";
import { consulted, guardChange } from "../verdict/compare.js";
import { reasonsOf } from "../verdict/reasons.js";
import { climbFrom } from "./start.js";

export const unguardedPart = ({ guardedIn, notes, trade }: VerdictRecord): boolean =>
  guardedIn !== undefined && !trade && !notes.some(isHarmNote);

/** `stack` ends with the change. A loss is noted and drops nothing, since the whole stack has held. Null if it was not finished. */
export async function guardPart(
  run: Source & Recorder,
  baseline: Baseline,
  stack: VerdictRecord[],
): Promise<VerdictRecord | null> {
  const climb = climbFrom(run, baseline, stack);
  const comparison = climb.comparison(climb.active, climb.floor);
  const own = await guardChange(run, climb.name, comparison);
  const entries = own.verdict === "held" ? [{ active: climb.active.skill, steps: climb.ready.slice(-1) }] : [];
  const library = await guardLibrary(run, await neighboursOf(run.project, [climb.active.skill]), entries);
  if (own.verdict === "inconclusive" || library.waiting.size > 0) return null;

  const loss = own.verdict === "regressed" ? { result: own, comparison } : library.harmful[0]?.loss;
  const stored = RecordBody.parse(run.project.ledger.open(stack.at(-1) as VerdictRecord));
  if (stored.type !== "verdict") return null;
  const { guardedIn, ...body } = stored;
  const note = loss && `${HARMS_ALONE} By itself: ${reasonsOf(loss.result, loss.comparison).join(" ")}`;
  return run.record({
    ...body,
    run: run.id,
    proof: null,
    consulted: [comparison, ...library.guards.map((guard) => guard.comparison)].flatMap(consulted),
    ...(note && { guardedIn, notes: [...body.notes, note] }),
  });
}
