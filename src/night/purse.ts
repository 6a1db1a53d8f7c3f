import type { Stop } from "../core/record.js";
import type { Source } from "../run/source.js";
import type { Climb, End, Step } from "./climb.js";
import { type Costs, costsOf, highCost, libraryCost, mostCost } from "./cost.js";
import type { Neighbour } from "./library.js";
import { hasNews } from "./night.js";

/** How many more trials the budget buys, and which of its bounds says so. Until a trial's cost is `measured`, it is a guess. */
export type Funds = () => { trials: number; bound: Stop; measured: boolean };

/** The share of a later night that is counted on, since going on from the ledger costs a little. */
const USABLE = 0.9;

/** Shares out a night's budget, so that what is begun can be proved and guarded. */
export class Purse {
  /** The bound that turned work away, and the trials in all that would have been enough for the first such work. */
  short: { bound: Stop; enough: number } | null = null;
  /** The climbs that are being worked on side by side. */
  lanes = 1;
  /** The trials of later nights that the library's guard will take in any case. Nothing is set aside until that is known. */
  #later = Number.POSITIVE_INFINITY;

  constructor(
    private readonly source: Source,
    private readonly funds: Funds,
    private readonly neighbours: Neighbour[],
    private readonly climbs: Climb[],
  ) {}

  get isMeasured(): boolean {
    return this.funds().measured;
  }

  left(): number {
    return this.funds().trials;
  }

  /** All that one night's budget buys. */
  nightly(): number {
    return this.source.spent().trials + this.left();
  }

  costs(climb: Climb): Costs {
    const { book, config } = this.source;
    // A skill with no repeats yet is taken to go as the others have.
    const steady = climb.steady && (book.repeatsOf(climb.name).agreed > 0 || !book.repeatsOf().varied);
    return costsOf(climb.baseline, config.repeats, steady);
  }

  /**
   * The night's first skill with work to do settles when the library's guard will end, and others join only as far as
   * that holds. It ends as soon as it can, unless `many` skills could share a guard that would take over half a night.
   */
  plan({ climb, carried }: { climb: Climb; carried: Step[] }, many: boolean): void {
    if (Number.isFinite(this.#later)) return;
    const { attempt, proof } = this.costs(climb);
    const guard = this.#library(climb);
    const needed = guard + (carried.length > 0 ? 0 : attempt + proof);
    if (needed > this.left()) this.lacks(needed);
    const night = Math.max(1, Math.floor(USABLE * this.nightly()));
    const postponed = Math.max(0, needed - this.left(), many && guard > night / 2 ? guard : 0);
    // A new stack would start an unfinished guard anew, so that one gets no more nights.
    this.#later = carried.length > 0 ? 0 : night * Math.ceil(postponed / night);
  }

  /** Work that came to no stack must not keep the guard's share from the other skills. */
  review(): void {
    if (!this.climbs.some(hasNews)) this.#later = Number.POSITIVE_INFINITY;
  }

  /** The trials that are left for a skill, once tonight's part of the library's guard is set aside. */
  spare(climb: Climb): number {
    return this.left() - Math.max(0, this.#library(climb) - this.#later);
  }

  /** Whether the budget covers these trials for a skill. If not, it notes what would have. */
  covers(climb: Climb, trials: number): boolean {
    if (this.spare(climb) >= trials) return true;
    this.lacks(trials + this.#library(climb));
    return false;
  }

  lacks(trials: number): void {
    this.short ??= { bound: this.funds().bound, enough: this.source.spent().trials + trials };
  }

  /** Whether the search may go on. A first attempt's proof may wait for the next night, unless it would hold up another skill. */
  readonly room = (climb: Climb): End | null => {
    const { attempt, proof } = this.costs(climb);
    const begun = climb.attempts > 0 || climb.rulings.size > 0 || this.climbs.some(hasNews);
    if (this.covers(climb, attempt + (begun ? proof * this.lanes : 0))) return null;
    return { kind: "budget", reason: "The budget had no room for another attempt and its proof." };
  };

  /** Skills run side by side to keep the pool busy, but only as many as the budget could finish. */
  setLanes(climbs: Climb[]): number {
    const { budget, concurrency } = this.source.config;
    const dearest = Math.max(1, ...climbs.map((climb) => highCost(this.costs(climb), budget.attempts)));
    const everyone = [...this.climbs, ...climbs].map(({ name }) => name);
    const left = this.funds().trials - libraryCost(this.neighbours, everyone, this.source.book.repeatsOf());
    this.lanes = Math.max(1, Math.min(concurrency, climbs.length, Math.floor(left / dearest)));
    return this.lanes;
  }

  /** What these climbs could take at the most, with the library's guard. */
  most(climbs: Climb[]): number {
    const { repeats, budget } = this.source.config;
    const names = this.climbs.map(({ name }) => name);
    const baselines = climbs.map(({ baseline }) => baseline);
    return mostCost(baselines, { repeats, attempts: budget.attempts }, this.neighbours, names);
  }

  #library(climb: Climb): number {
    const stacks = [...this.climbs.filter((other) => other.head !== other.active), climb].map(({ name }) => name);
    return libraryCost(this.neighbours, stacks, this.source.book.repeatsOf());
  }
}
