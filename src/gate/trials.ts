import { type Random, seeded, shuffled } from "../util/random.js";
import { type Cell, comparable, flawless, indexes, type Side, toCells } from "./cell.js";
import { addTo, agrees, size, sum, valueIn } from "./count.js";
import type { Observation, Plan } from "./plan.js";
import type { Ask, Cause, GuardInput, Repeats } from "./types.js";
import { withUnevenErrors } from "./uneven-errors.js";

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

export const isGraded = ({ outcome }: Pick<Observation, "outcome">): boolean =>
  outcome === "pass" || outcome === "fail";

/** No grade, and the version under test may be the reason. */
export const forfeited = ({ outcome, own }: Observation): boolean =>
  outcome === "ungraded" || (outcome === "error" && own === true);

const lead = ({ cell, reference, candidate }: Pair): number =>
  valueIn(candidate, cell.check) - valueIn(reference, cell.check);

/** Candidate minus reference, for a bet on the candidate. Retrying its own errors would flatter it, so they are failures. */
export const gainOf = (pair: Pair, difference = lead(pair)): number =>
  isGraded(pair.reference) && (isGraded(pair.candidate) || forfeited(pair.candidate)) ? difference : 0;

/** Reference minus candidate, for a bet against the candidate. An error is never evidence of a loss. */
export const lossOf = (pair: Pair): number =>
  isGraded(pair.candidate) && (isGraded(pair.reference) || forfeited(pair.reference)) ? -lead(pair) : 0;

function repeatsIn(cells: readonly Cell[]): Repeats {
  const tallies = cells.flatMap(({ base, candidate }) => [base, candidate]);
  return {
    agreed: sum(tallies, (tally) => Math.max(0, size(tally) - 1)),
    varied: tallies.some((tally) => [tally, ...(tally.checks ?? [])].some(({ passed, failed }) => passed * failed > 0)),
    reworded: false,
  };
}

/** Asks for one plan's trials, keeps their counts, and notices when the plan cannot go on. */
export class Trials {
  readonly cells: Cell[];
  readonly random: Random;
  readonly repeats: number;
  readonly width: number;
  readonly seen: Repeats;
  /** Why the plan must end without a verdict. Every loop that asks for trials stops on it. */
  halt: Cause | null = null;
  asked = 0;
  private lostInARow = 0;

  constructor(input: GuardInput) {
    this.cells = toCells(input.cells);
    this.random = seeded(input.seed);
    this.repeats = input.repeats;
    this.seen = { ...(input.seen ?? repeatsIn(this.cells)) };
    this.width = Math.max(2, input.width ?? DEFAULT_WIDTH);
  }

  /** Whether every repeat so far has agreed. */
  get steady(): boolean {
    return !this.seen.varied;
  }

  /** One batch: a pair on each of `paired`, in random order within the pair, and then `singles`. Checks share their cell's trials. */
  *run(
    phase: string,
    paired: readonly Cell[],
    singles: readonly Single[] = [],
    against: Side = "base",
  ): Plan<Ask, Pair[]> {
    if (this.halt || paired.length + singles.length === 0) return [];
    const planned: Single[] = [];
    const places = new Map<string, number>();
    const plan = ({ index }: Cell, side: Side): void => {
      if (places.has(side + index)) return;
      places.set(side + index, planned.push({ cell: this.cells[index] as Cell, side }) - 1);
    };
    for (const cell of paired) {
      const first = this.random() < 0.5;
      plan(cell, first ? against : "candidate");
      plan(cell, first ? "candidate" : against);
    }
    for (const { cell, side } of singles) plan(cell, side);
    const seen = yield { phase, asks: planned.map(({ cell, side }) => ({ cell: cell.index, side })) };
    planned.forEach((single, i) => {
      this.record(single, seen[i] ?? UNRUN);
    });
    // What finished of a batch that was cut short is a biased sample: failures are often slower.
    if (this.halt) return [];
    this.haltOnErrors(planned);
    const at = ({ index }: Cell, side: Side): Observation => seen[places.get(side + index) ?? -1] ?? UNRUN;
    return paired.map((cell) => ({ cell, reference: at(cell, against), candidate: at(cell, "candidate") }));
  }

  /** Runs one side until each of these cells has the trials that `wanted` asks for. */
  *fill(phase: string, side: Side, cells: readonly Cell[], wanted: (cell: Cell) => number): Plan<Ask, void> {
    const counted = (cell: Cell): number => size(cell[side]) - (side === "candidate" ? cell.forfeits : 0);
    for (let short = cells; !this.halt; ) {
      short = short.filter((cell) => counted(cell) < wanted(cell) - 1e-6 && !cell.ungraded);
      if (short.length === 0) return;
      const singles = shuffled(short, this.random).map((cell): Single => ({ cell, side }));
      yield* this.run(phase, [], singles);
    }
  }

  /** One pass is enough to begin with. On a model that varies, one failure may be chance, and so may one trial that loads nothing. */
  measure(cells: readonly Cell[]): Plan<Ask, void> {
    const inDoubt = (cell: Cell): boolean => !flawless(cell.base) || cell.given.onlyIfLoaded === true;
    return this.fill("measure", "base", cells, (cell) => (!this.steady && inDoubt(cell) ? this.repeats : 1));
  }

  /** Called before a verdict: errors that fall mostly on one side void it. */
  haltOnUnevenErrors(): void {
    if (this.halt) return;
    const cells = withUnevenErrors(this.cells.filter(comparable));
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
    if (isGraded(observation)) {
      if (side !== "without" && size(cell[side]) > 0) {
        if (agrees(cell[side], observation)) this.seen.agreed++;
        else this.seen.varied = true;
      }
      addTo(cell[side], observation);
      attempts.lostInARow = 0;
      this.lostInARow = 0;
      if (side === "base" && observation.loaded !== undefined) cell.loaded ||= observation.loaded;
      return;
    }
    // What a lost trial would have shown is unknown, so one trial no longer speaks for a cell.
    if (side !== "without" && size(cell.base) + size(cell.candidate) > 0) this.seen.varied = true;
    attempts.lost++;
    attempts.lostInARow++;
    if (side === "candidate" && forfeited(observation)) {
      addTo(cell.candidate, observation);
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
