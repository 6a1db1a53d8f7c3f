import type { ComparedCell, Counts } from "../../core/evidence.js";
import { groupBy } from "../../util/group.js";
import type { Judged } from "./types.js";

/** `rose` and `dipped`: the usual outcome flipped, but the gate does not stand behind that. */
const MOVES = ["worse", "better", "dipped", "rose", "failing", "same"] as const;
export type Move = (typeof MOVES)[number];

/** One case, in all its arms. */
export interface CaseMove {
  label: string;
  move: Move;
  /** The arm that shows the move. */
  cell: ComparedCell;
}

export const isGraded = ({ passed, failed }: Counts): boolean => passed + failed > 0;
export const fails = ({ passed, failed }: Counts): boolean => failed > passed;

export function moveOf({ mark, checks, before, after }: ComparedCell): Move {
  if (mark === "broke" || checks?.broke.length) return "worse";
  if (mark === "improved" || checks?.mended.length) return "better";
  if (isGraded(before) && isGraded(after) && fails(before) !== fails(after)) return fails(after) ? "dipped" : "rose";
  return fails(after) ? "failing" : "same";
}

export function caseLabel(cell: ComparedCell, skill: string): string {
  return cell.skill === skill ? cell.case : `${cell.skill}: ${cell.case}`;
}

/** The cells that ran with the change: those that moved first, and of equals the skill's own. */
export function inOrderOfInterest(cells: ComparedCell[], skill: string): ComparedCell[] {
  const rank = (cell: ComparedCell): number => {
    const move = MOVES.indexOf(moveOf(cell));
    const moved = move <= MOVES.indexOf("rose");
    return moved ? 2 * move + Number(cell.skill !== skill) : MOVES.length * (cell.skill === skill ? 2 : 3) + move;
  };
  return cells
    .filter(({ after }) => isGraded(after) || after.errors + after.ungraded > 0)
    .sort((a, b) => rank(a) - rank(b));
}

/** Every count of cases comes from here, so the numbers agree wherever they appear. A loss in any arm is a loss. */
export function movesOf({ skill, detail }: Judged): CaseMove[] {
  const cells = inOrderOfInterest(detail.evidence?.cells ?? [], skill);
  return [...groupBy(cells, (cell) => [caseLabel(cell, skill)])].flatMap(([label, [cell]]) =>
    cell ? [{ label, move: moveOf(cell), cell }] : [],
  );
}
