import type { Attempts, Cell, Side } from "./cell.js";
import { sum } from "./count.js";

const FEWEST = 4;

function logLikelihood({ asked, lost }: Attempts): number {
  const term = (n: number) => (n > 0 ? n * Math.log(n / asked) : 0);
  return term(lost) + term(asked - lost);
}

/** The G statistic for "`part` loses a larger share of its trials than the rest of `all`". */
function excess(part: Attempts, all: Attempts): number {
  if (part.lost < FEWEST || part.lost * all.asked <= all.lost * part.asked) return 0;
  const rest = { asked: all.asked - part.asked, lost: all.lost - part.lost };
  return 2 * (logLikelihood(part) + logLikelihood(rest) - logLikelihood(all));
}

/** The cells whose lost trials gather on one side, so that the graded ones may be a biased sample. */
export function withUnevenErrors(cells: readonly Cell[]): Cell[] {
  const total = (side: Side) => ({
    asked: sum(cells, (cell) => cell.attempts[side].asked),
    lost: sum(cells, (cell) => cell.attempts[side].lost),
  });
  const sides = { base: total("base"), candidate: total("candidate") };
  const all = { asked: sides.base.asked + sides.candidate.asked, lost: sides.base.lost + sides.candidate.lost };
  if (all.lost < FEWEST) return [];
  for (const side of ["base", "candidate"] as const) {
    // About 1% by chance where a quarter is lost, and 0.1% where less is.
    const limit = sides[side].lost >= sides[side].asked / 4 ? 6 : 10;
    if (excess(sides[side], all) > limit) return cells.filter((cell) => cell.attempts[side].lost > 0);
  }
  const alone = ({ attempts: { base, candidate } }: Cell) =>
    excess(candidate, all) > 18
      ? base.lost * 2 < candidate.lost
      : excess(base, all) > 18 && candidate.lost * 2 < base.lost;
  return cells.filter(alone);
}
