import type { Stop } from "../core/record.js";
import type { Source } from "../run/source.js";
import type { Climb, End } from "./climb.js";
import { type Costs, costsOf, highCost, libraryCost } from "./cost.js";
import type { Neighbour } from "./library.js";

/** How many more trials the budget buys, and which of its bounds says so. Until a trial's cost is `measured`, it is a guess. */
export type Funds = () => { trials: number; bound: Stop; measured: boolean };

/** Shares out a night's budget, so that what is begun can be proved and guarded. */
export class Purse {
  /** The bound that turned work away, and the trials in all that would have been enough for the first such work. */
  short: { bound: Stop; enough: number } | null = null;
  /** The climbs that are being worked on side by side. */
  lanes = 1;
  /** A library whose guard takes most of a night is searched on one night and guarded on the next. */
  #guardsTonight: boolean | undefined;

  /** `climbs` grows as the night goes on. */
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

  costs(climb: Climb): Costs {
    return costsOf(climb.baseline, this.source.config.repeats, climb.steady);
  }

  /** The trials that are left for a skill, once the library's guard is set aside. */
  spare(climb: Climb): number {
    const left = this.funds().trials;
    const { attempt, proof } = this.costs(climb);
    const library = this.#library(climb);
    const waiting = this.climbs.some(({ ready, rulings }) => ready.some(({ candidate }) => rulings.has(candidate)));
    if (this.source.spent().trials > 0) this.#guardsTonight ??= waiting || library + attempt + proof <= left;
    return left - (this.#guardsTonight ? library : 0);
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

  /** Whether the search may go on. Its first attempt needs only itself: its proof can wait for the next night. */
  readonly room = (climb: Climb): End | null => {
    const { attempt, proof } = this.costs(climb);
    const begun = climb.attempts > 0 || climb.rulings.size > 0;
    if (this.covers(climb, attempt + (begun ? proof * this.lanes : 0))) return null;
    return { kind: "budget", reason: "The budget had no room for another attempt and its proof." };
  };

  /** Skills run side by side to keep the pool busy, but only as many as the budget could finish. */
  setLanes(climbs: Climb[]): number {
    const { budget, concurrency } = this.source.config;
    const dearest = Math.max(1, ...climbs.map((climb) => highCost(this.costs(climb), budget.attempts)));
    const everyone = [...this.climbs, ...climbs].map(({ name }) => name);
    const left = this.funds().trials - libraryCost(this.neighbours, everyone, !this.source.book.repeatsOf().varied);
    this.lanes = Math.max(1, Math.min(concurrency, climbs.length, Math.floor(left / dearest)));
    return this.lanes;
  }

  /** What these climbs could take at the most, with the library's guard. */
  most(climbs: Climb[]): number {
    const names = this.climbs.map(({ name }) => name);
    return climbs.reduce(
      (sum, climb) => sum + highCost(this.costs(climb), this.source.config.budget.attempts),
      libraryCost(this.neighbours, names, false),
    );
  }

  #library(climb: Climb): number {
    const stacks = [...this.climbs.filter((other) => other.head !== other.active), climb].map(({ name }) => name);
    return libraryCost(this.neighbours, stacks, !this.source.book.repeatsOf().varied);
  }
}
