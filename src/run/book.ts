import { addTo, agrees, copyOf, size } from "../gate/count.js";
import type { Tally } from "../gate/plan.js";
import { isGraded } from "../gate/trials.js";
import type { Repeats } from "../gate/types.js";
import type { Trial, Work } from "../trial/dispatcher.js";

interface Page {
  trials: Trial[];
  tally: Tally;
  /** How many of the trials came from earlier runs. */
  recalled: number;
}

export function tallyOf(trials: readonly Trial[]): Tally {
  const tally = copyOf();
  for (const trial of trials.filter(isGraded)) addTo(tally, trial);
  return tally;
}

/** Trials by the work that they did, so that the same work is never bought twice to steer by. */
export class Book {
  readonly #pages = new Map<string, Page>();
  readonly #repeats = new Map<string, Repeats>();

  /** `recall` gives the trials that earlier runs paid for. */
  constructor(private readonly recall: (work: Work) => Trial[] = () => []) {}

  page(work: Work): Readonly<Page> {
    const known = this.#pages.get(work.name);
    if (known) return known;
    const earlier = this.recall(work);
    const page = { trials: [], tally: copyOf(), recalled: earlier.length };
    this.#pages.set(work.name, page);
    for (const trial of earlier) this.add(work, trial);
    return page;
  }

  add(work: Work, trial: Trial): void {
    const { trials, tally } = this.page(work);
    if (isGraded(trial) && size(tally) > 0 && trial.arm !== "without") {
      const seen = this.repeatsOf(trial.skill);
      if (agrees(tally, trial)) seen.agreed++;
      else seen.varied = true;
      seen.reworded ||= trials.find(isGraded)?.transcript !== trial.transcript;
      this.#repeats.set(trial.skill, seen);
    }
    if (isGraded(trial)) addTo(tally, trial);
    trials.push(trial);
  }

  keepOnly(work: Work, fresh: readonly Trial[]): void {
    this.#pages.set(work.name, { trials: [...fresh], tally: tallyOf(fresh), recalled: 0 });
  }

  /** Counts repeats that agreed on an earlier night, on work that has since changed too little to matter. */
  credit(skill: string, agreed: number): void {
    const seen = this.repeatsOf(skill);
    this.#repeats.set(skill, { ...seen, agreed: seen.agreed + agreed });
  }

  /** What repeats of one skill's cases have shown, or with no skill those of all. */
  repeatsOf(skill?: string): Repeats {
    const all = skill === undefined ? [...this.#repeats.values()] : [this.#repeats.get(skill) ?? []].flat();
    return {
      agreed: all.reduce((sum, { agreed }) => sum + agreed, 0),
      varied: all.some(({ varied }) => varied),
      reworded: all.some(({ reworded }) => reworded),
    };
  }
}
