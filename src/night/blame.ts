import type { GuardResult } from "../gate/types.js";
import type { Cell } from "../project/under-test.js";
import type { GateFinding } from "./climb.js";

export type Guarded = GateFinding & { result: GuardResult };

/** The cells to look at again for a loss: those that broke, or all of them if the loss is spread. */
export function cellsOfLoss({ result, comparison }: GateFinding): Cell[] {
  const broken = result.causes.flatMap((cause) => (cause.kind === "broke" ? cause.cells : []));
  return broken.length > 0 ? broken.flatMap((index) => comparison.cells[index] ?? []) : comparison.cells;
}

/**
 * Of `count` suspects that together cause `loss`, the one that ends the shortest prefix which still does.
 * Null if the budget or errors kept that from being found.
 */
export async function firstToBlame(
  count: number,
  loss: GateFinding,
  guardPrefix: (length: number) => Promise<Guarded>,
): Promise<{ at: number; loss: GateFinding } | null> {
  let blamed = { at: count - 1, loss };
  for (let sound = 0; sound < blamed.at; ) {
    const at = Math.floor((sound + blamed.at) / 2);
    const guarded = await guardPrefix(at + 1);
    if (guarded.result.verdict === "inconclusive") return null;
    if (guarded.result.verdict === "regressed") blamed = { at, loss: guarded };
    else sound = at + 1;
  }
  return blamed;
}
