import { contentHash, type Skill } from "../core/skill.js";
import type { Count, Tally } from "../gate/plan.js";
import type { Cell } from "../project/under-test.js";
import type { Trial, Work } from "../trial/dispatcher.js";
import { sha256 } from "../util/hash.js";
import { Book } from "./book.js";

/** One side of a comparison: some skills in given versions, the rest as they are, and their trials. */
export class Variant {
  readonly #versions: Map<string, Skill>;
  readonly #book: Book;
  readonly #works = new Map<Cell, Work>();
  readonly #installed = new Map<Skill[], { skills: Skill[]; hash: string }>();

  /** With a book of its own, a side has only fresh trials. */
  constructor(versions: Skill[] = [], book = new Book()) {
    this.#versions = new Map(versions.map((skill) => [skill.name, skill]));
    this.#book = book;
  }

  work(cell: Cell): Work {
    let work = this.#works.get(cell);
    if (!work) {
      const { name, suite } = cell;
      const { skills, hash } = this.#install(cell.members);
      const inputs = [name, cell.case.hash, suite.hash, suite.settings.product?.hash, hash];
      const spec = { skill: name.skill, case: cell.case, settings: suite.settings, arm: name.arm, skills };
      work = { name: sha256(JSON.stringify(inputs)), spec };
      this.#works.set(cell, work);
    }
    return work;
  }

  add(cell: Cell, trial: Trial): void {
    this.#book.add(this.work(cell), trial);
  }

  /** Those of earlier runs, and then this run's in the order in which they were planned. */
  trials(cell: Cell): readonly Trial[] {
    return this.#book.page(this.work(cell)).trials;
  }

  /** The trials of this run alone. */
  fresh(cell: Cell): readonly Trial[] {
    const { trials, recalled } = this.#book.page(this.work(cell));
    return trials.slice(recalled);
  }

  recalled(cell: Cell): readonly Trial[] {
    const { trials, recalled } = this.#book.page(this.work(cell));
    return trials.slice(0, recalled);
  }

  /** Drops the trials of earlier runs. */
  forget(cell: Cell): void {
    this.#book.keepOnly(this.work(cell), this.fresh(cell));
  }

  tally(cell: Cell): Readonly<Tally> {
    return this.#book.page(this.work(cell)).tally;
  }

  count(cell: Cell): Count {
    const { passed, failed } = this.tally(cell);
    return { passed, failed };
  }

  /** A deployment's cells share their members, which in a large library are many. */
  #install(members: Skill[]): { skills: Skill[]; hash: string } {
    let installed = this.#installed.get(members);
    if (!installed) {
      const skills = members.map((member) => this.#versions.get(member.name) ?? member);
      installed = { skills, hash: sha256(skills.map(contentHash).join()) };
      this.#installed.set(members, installed);
    }
    return installed;
  }
}

/** A trial to run, and the side that keeps its result. */
export interface Slot {
  variant: Variant;
  cell: Cell;
}
