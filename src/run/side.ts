import { contentHash, type Skill } from "../core/skill.js";
import type { Count } from "../gate/plan.js";
import type { Cell } from "../project/subject.js";
import type { Trial, Work } from "../trial/dispatcher.js";
import { sha256 } from "../util/hash.js";

/** One side of a comparison: some skills in given versions, the rest as they are, and its trials so far in this run. */
export class Side {
  readonly #versions: Map<string, Skill>;
  readonly #trials = new Map<Cell, Trial[]>();
  readonly #works = new Map<Cell, Work>();
  readonly #apart: boolean;

  /** With `apart`, a version is used only on its own suite's cases, as when each candidate was gated by itself. */
  constructor(versions: Skill[] = [], { apart = false } = {}) {
    this.#apart = apart;
    this.#versions = new Map(versions.map((skill) => [skill.name, skill]));
  }

  work(cell: Cell): Work {
    let work = this.#works.get(cell);
    if (!work) {
      const { name, suite, members } = cell;
      const skills = members.map((member) =>
        this.#apart && member.name !== name.skill ? member : (this.#versions.get(member.name) ?? member),
      );
      const inputs = [name, cell.case.hash, suite.hash, suite.settings.product?.hash, skills.map(contentHash)];
      const spec = { skill: name.skill, case: cell.case, settings: suite.settings, arm: name.arm, skills };
      work = { name: sha256(JSON.stringify(inputs)), spec };
      this.#works.set(cell, work);
    }
    return work;
  }

  add(cell: Cell, trial: Trial): void {
    const trials = this.#trials.get(cell);
    if (trials) trials.push(trial);
    else this.#trials.set(cell, [trial]);
  }

  /** In the order in which they were planned. */
  trials(cell: Cell): readonly Trial[] {
    return this.#trials.get(cell) ?? [];
  }

  count(cell: Cell): Count {
    const count = { passed: 0, failed: 0 };
    for (const { outcome } of this.trials(cell)) {
      if (outcome === "pass") count.passed++;
      else if (outcome === "fail") count.failed++;
    }
    return count;
  }
}

/** A trial to run, and the side that keeps its result. */
export interface Slot {
  side: Side;
  cell: Cell;
}
