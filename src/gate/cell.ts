import { checkOf, copyOf, size } from "./count.js";
import type { Tally } from "./plan.js";
import type { Ask, GateCell } from "./types.js";

export type Side = Ask["side"];

/** Trials asked for in this plan, and how many of them gave no grade. */
export interface Attempts {
  asked: number;
  lost: number;
}

/** All that a plan knows of one cell, or of one check in it. */
export interface Cell {
  index: number;
  check: number | null;
  checks: Cell[];
  given: GateCell;
  /** Every cell of the same case, this one included. */
  arms: Cell[];
  base: Tally;
  /** Its own errors and ungraded trials are failures here, so that they draw the gate's attention. */
  candidate: Tally;
  /** How many of the candidate's failures are of that kind. */
  forfeits: number;
  without: Tally;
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
      check: null,
      checks: [],
      given: one,
      arms,
      base: copyOf(one.base),
      candidate: copyOf(one.candidate),
      forfeits: 0,
      without: copyOf(one.without),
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

export const indexes = (cells: readonly Cell[]): number[] =>
  [...new Set(cells.map((cell) => cell.index))].sort((a, b) => a - b);

/** The cell's checks, each as a cell of its own that shares the cell's trials. */
export function checksOf(cell: Cell): Cell[] {
  const known = Math.max(cell.base.checks?.length ?? 0, cell.candidate.checks?.length ?? 0);
  for (let check = cell.checks.length; check < known; check++) {
    const counts = { base: checkOf(cell.base, check), candidate: checkOf(cell.candidate, check) };
    const one: Cell = { ...cell, ...counts, check, checks: [], arms: [] };
    one.arms.push(one);
    cell.checks.push(one);
  }
  return cell.checks;
}

export const flawless = (tally: Tally): boolean =>
  tally.failed === 0 && (tally.checks ?? []).every(({ failed }) => failed < 1e-6);

/** The cells, and the checks of those that fall short. In the others no check can move without the cell. */
export const withChecks = (cells: readonly Cell[]): Cell[] =>
  cells.flatMap((cell) => (flawless(cell.base) ? cell : [cell, ...checksOf(cell)]));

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
