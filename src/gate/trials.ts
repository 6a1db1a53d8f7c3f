import { type Random, seeded, shuffled } from "../util/random.js";
import { type Cell, comparable, indexes, type Side, toCells } from "./cell.js";
import { size } from "./count.js";
import { lopsided } from "./lopsided.js";
import type { Observation, Plan } from "./plan.js";
import type { Ask, Cause, GuardInput } from "./types.js";

const DEFAULT_WIDTH = 8;
const LOST_IN_ONE_CELL = 6;
const LOST_IN_ALL = 16;
const UNRUN: Observation = { outcome: "unrun" };

export interface Single {
  cell: Cell;
  side: Side;
}

/** Two fresh trials of one cell, launched side by side. */
export interface Pair {
  cell: Cell;
  reference: Observation;
  candidate: Observation;
}

export const graded = ({ outcome }: Observation): boolean => outcome === "pass" || outcome === "fail";

/** No grade, and the version under test may be the reason. */
export const forfeited = ({ outcome, own }: Observation): boolean =>
  outcome === "ungraded" || (outcome === "error" && own === true);

const score = ({ outcome }: Observation): number => (outcome === "pass" ? 1 : 0);

/** Candidate minus reference, for a bet on the candidate. Retrying its own errors would flatter it, so they are failures. */
export const gainOf = ({ reference, candidate }: Pair): number =>
  graded(reference) && (graded(candidate) || forfeited(candidate)) ? score(candidate) - score(reference) : 0;

/** Reference minus candidate, for a bet against the candidate. An error is never evidence of a loss. */
export const lossOf = ({ reference, candidate }: Pair): number =>
  graded(candidate) && (graded(reference) || forfeited(reference)) ? score(reference) - score(candidate) : 0;

/** Asks for one plan's trials, keeps their counts, and notices when the plan cannot go on. */
export class Trials {
  readonly cells: Cell[];
  readonly random: Random;
  readonly repeats: number;
  readonly width: number;
  /** Why the plan must end without a verdict. Every loop that asks for trials stops on it. */
  halt: Cause | null = null;
  asked = 0;
  private lostInARow = 0;

  constructor(input: GuardInput) {
    this.cells = toCells(input.cells);
    this.random = seeded(input.seed);
    this.repeats = input.repeats;
    this.width = Math.max(2, input.width ?? DEFAULT_WIDTH);
  }

  /** One batch: a pair on each of `paired`, in random order within the pair, and then `singles`. */
  *run(
    phase: string,
    paired: readonly Cell[],
    singles: readonly Single[] = [],
    against: Side = "base",
  ): Plan<Ask, Pair[]> {
    if (this.halt || paired.length + singles.length === 0) return [];
    const planned: Single[] = [];
    for (const cell of paired) {
      if (this.random() < 0.5) planned.push({ cell, side: against }, { cell, side: "candidate" });
      else planned.push({ cell, side: "candidate" }, { cell, side: against });
    }
    for (const single of singles) planned.push(single);
    const seen = yield { phase, asks: planned.map(({ cell, side }) => ({ cell: cell.index, side })) };
    planned.forEach((single, i) => {
      this.record(single, seen[i] ?? UNRUN);
    });
    // What finished of a batch that was cut short is a biased sample: failures are often slower.
    if (this.halt) return [];
    this.haltOnErrors(planned);
    return paired.map((cell, i) => {
      const first = planned[2 * i]?.side === "candidate" ? 1 : 0;
      return { cell, reference: seen[2 * i + first] ?? UNRUN, candidate: seen[2 * i + 1 - first] ?? UNRUN };
    });
  }

  /** Runs the base `repeats` times on each of these cells that has no count yet. */
  *measure(cells: readonly Cell[]): Plan<Ask, void> {
    let short = cells.filter((cell) => size(cell.base) === 0 && !cell.ungraded);
    while (short.length > 0 && !this.halt) {
      const singles = shuffled(short, this.random).map((cell): Single => ({ cell, side: "base" }));
      yield* this.run("measure", [], singles);
      short = short.filter((cell) => size(cell.base) < this.repeats && !cell.ungraded);
    }
  }

  /** Called before a verdict: errors that fall mostly on one side void it. */
  haltIfLopsided(): void {
    if (this.halt) return;
    const cells = lopsided(this.cells.filter(comparable));
    if (cells.length > 0) this.halt = { kind: "errors", cells: indexes(cells) };
  }

  private record({ cell, side }: Single, observation: Observation): void {
    if (observation.outcome === "unrun") {
      this.halt = { kind: "budget" };
      return;
    }
    const attempts = cell.attempts[side];
    this.asked++;
    attempts.asked++;
    if (graded(observation)) {
      cell[side][observation.outcome === "pass" ? "passed" : "failed"]++;
      attempts.lostInARow = 0;
      this.lostInARow = 0;
      if (side === "base" && observation.loaded !== undefined) cell.loaded ||= observation.loaded;
      return;
    }
    attempts.lost++;
    attempts.lostInARow++;
    if (side === "candidate" && forfeited(observation)) {
      cell.candidate.failed++;
      cell.forfeits++;
    }
    if (observation.outcome === "error") this.lostInARow++;
    else if (side === "base" && size(cell.base) === 0 && attempts.lost >= 2) cell.ungraded = true;
  }

  private haltOnErrors(planned: readonly Single[]): void {
    const limit = this.lostInARow >= LOST_IN_ALL ? 1 : LOST_IN_ONE_CELL;
    const stuck = planned.filter(({ cell, side }) => cell.attempts[side].lostInARow >= limit && !cell.ungraded);
    if (stuck.length > 0) this.halt = { kind: "errors", cells: indexes([...new Set(stuck.map(({ cell }) => cell))]) };
  }
}
