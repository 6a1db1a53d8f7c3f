import { size } from "./count.js";
import type { Count } from "./plan.js";
import type { Ask, GateCell } from "./types.js";

export type Side = Ask["side"];

/** Trials asked for in this plan, and how many of them gave no grade. */
export interface Attempts {
  asked: number;
  lost: number;
}

/** All that a plan knows of one cell. */
export interface Cell {
  index: number;
  given: GateCell;
  /** Every cell of the same case, this one included. */
  arms: Cell[];
  base: Count;
  /** Its own errors and ungraded trials are failures here, so that they draw the gate's attention. */
  candidate: Count;
  /** How many of the candidate's failures are of that kind. */
  forfeits: number;
  without: Count;
  attempts: Record<Side, Attempts & { lostInARow: number }>;
  loaded: boolean | undefined;
  /** The base's trials come back ungraded, so there is nothing to compare. */
  ungraded: boolean;
}

const noAttempts = () => ({ asked: 0, lost: 0, lostInARow: 0 });

export function toCells(given: readonly GateCell[]): Cell[] {
  const cases = new Map<string, Cell[]>();
  return given.map((one, index) => {
    const arms = cases.get(one.case) ?? [];
    cases.set(one.case, arms);
    const cell: Cell = {
      index,
      given: one,
      arms,
      base: { passed: one.base.passed, failed: one.base.failed },
      candidate: { passed: 0, failed: 0 },
      forfeits: 0,
      without: { passed: one.without?.passed ?? 0, failed: one.without?.failed ?? 0 },
      attempts: { base: noAttempts(), candidate: noAttempts(), without: noAttempts() },
      loaded: one.loaded,
      ungraded: false,
    };
    arms.push(cell);
    return cell;
  });
}

export const unreachable = (cell: Cell): boolean =>
  cell.given.onlyIfLoaded === true && cell.loaded === false && size(cell.base) > 0;

export const comparable = (cell: Cell): boolean => !cell.ungraded && !unreachable(cell);

export const indexes = (cells: readonly Cell[]): number[] => cells.map((cell) => cell.index).sort((a, b) => a - b);

/** The cells, grouped by case. */
export function byCase(cells: readonly Cell[]): Cell[][] {
  const cases = new Map<Cell[], Cell[]>();
  for (const cell of cells) {
    const group = cases.get(cell.arms);
    if (group) group.push(cell);
    else cases.set(cell.arms, [cell]);
  }
  return [...cases.values()];
}
