// Guards the cases of co-deployed skills once for all of a night's stacks, and looks for blame only where there is a loss.

import type { Skill } from "../core/skill.js";
import type { Repeats } from "../gate/types.js";
import type { Cell } from "../project/under-test.js";
import type { Source } from "../run/source.js";
import { Variant } from "../run/variant.js";
import { RatchetError } from "../util/errors.js";
import { inLanes } from "../util/lanes.js";
import { guardChange } from "../verdict/compare.js";
import { reasonsOf } from "../verdict/reasons.js";
import { cellsOfLoss, firstToBlame, type Guarded } from "./blame.js";
import type { GateFinding, Step } from "./climb.js";

/** A skill that ships with others, and its cases beside them. */
export interface Neighbour {
  name: string;
  cells: Cell[];
  /** The skills that it ships with. */
  shipsWith: Set<string>;
  /** Why its suite cannot be read. Its guard is not lifted for that. */
  problem?: string;
}

/** One skill's stack. The library is guarded with its top installed. */
export interface Entry {
  active: Skill;
  steps: Step[];
}

export interface LibraryVerdict {
  /** The groups of stacks that held together. A stack that conflicts with one group is guarded in the next. */
  held: Entry[][];
  conflicts: { entries: Entry[]; loss: GateFinding }[];
  /** Stacks that harm another skill by themselves, with the change to blame. */
  harmful: { entry: Entry; step: Step; loss: GateFinding }[];
  /** Stacks whose guard could not be finished, and why. */
  waiting: Map<Entry, { reasons: string[]; cause: "budget" | "errors" | "suite" }>;
  /** The last guard of each neighbour's cases. */
  guards: Guarded[];
}

/** One neighbour's cases, with `added` installed against without. `kept` is installed on both sides. */
interface Test {
  neighbour: Neighbour;
  cells: Cell[];
  kept: Entry[];
  added: Entry[];
}

const topOf = ({ steps }: Entry): Skill => (steps.at(-1) as Step).skill;

/**
 * The owner may adopt any of the stacks. So a neighbour's cases are run with all the other stacks installed, and, if it
 * has a stack of its own, once with that and once without.
 */
function testsOf(neighbours: Neighbour[], entries: Entry[]): Test[] {
  return neighbours.flatMap((neighbour) => {
    const own = entries.filter(({ active }) => active.name === neighbour.name);
    const added = entries.filter((entry) => !own.includes(entry) && neighbour.shipsWith.has(entry.active.name));
    const names = new Set(added.map(({ active }) => active.name));
    const cells = neighbour.cells.filter(({ members }) => members.some(({ name }) => names.has(name)));
    if (added.length === 0 || (cells.length === 0 && !neighbour.problem)) return [];
    return [[], ...own.map((entry) => [entry])].map((kept) => ({ neighbour, cells, kept, added }));
  });
}

export async function guardLibrary(source: Source, neighbours: Neighbour[], entries: Entry[]): Promise<LibraryVerdict> {
  const library = new Library(source);
  const { verdict } = library;
  for (const { neighbour, added } of testsOf(neighbours, entries)) {
    const reasons = [
      `The suite of ${neighbour.name} cannot be read, so harm to it cannot be ruled out. ${neighbour.problem}`,
    ];
    if (neighbour.problem) for (const entry of added) verdict.waiting.set(entry, { reasons, cause: "suite" });
  }

  let group = entries.filter((entry) => !verdict.waiting.has(entry));
  let next: Entry[] = [];
  while (group.length > 0) {
    const losses = await library.run(testsOf(neighbours, group));
    const out = new Set<Entry>();
    for (const { test, loss } of losses) {
      if (test.added.some((entry) => out.has(entry)) || test.kept.some((entry) => out.has(entry))) continue;
      const blamed = await library.blame(test, loss);
      for (const entry of blamed.out) out.add(entry);
      next.push(...blamed.apart);
    }
    group = group.filter((entry) => !out.has(entry) && !verdict.waiting.has(entry));
    if (out.size > 0 && group.length > 0) continue;
    if (group.length > 0) verdict.held.push(group);
    [group, next] = [next, []];
  }
  return verdict;
}

class Library {
  readonly verdict: LibraryVerdict = { held: [], conflicts: [], harmful: [], waiting: new Map(), guards: [] };
  /** Read once, so that the order in which neighbours finish moves no verdict. */
  readonly #common: Repeats;

  constructor(private readonly source: Source) {
    this.#common = source.book.repeatsOf();
  }

  /** The tests that found a loss. A neighbour's tests run one after the other, since they share its trials. */
  async run(tests: Test[]): Promise<{ test: Test; loss: Guarded }[]> {
    const neighbours = [...new Set(tests.map(({ neighbour }) => neighbour))];
    const tried = await inLanes(neighbours, this.source.config.concurrency, async (neighbour) => {
      const own: { test: Test; loss: Guarded }[] = [];
      for (const test of tests.filter((each) => each.neighbour === neighbour)) {
        const loss = await this.#tried(test);
        if (loss) own.push({ test, loss });
      }
      return own;
    });
    const results = tried.flat();
    this.verdict.guards.push(...results.map(({ loss }) => loss));
    return results.filter(({ loss }) => loss.result.verdict === "regressed");
  }

  /** Leaves stacks out, and then changes, to find what causes a loss. `out` leaves the group; `apart` joins the next. */
  async blame(failed: Test, loss: Guarded): Promise<{ out: Entry[]; apart: Entry[] }> {
    const test = { ...failed, cells: cellsOfLoss(loss) };
    const unsettled = () => {
      this.#wait(test, ["A loss in another skill was seen, and the run ended before its cause was found."], "budget");
      return { out: test.added, apart: [] };
    };
    const among = (suspects: Entry[], known: GateFinding, rest: Partial<Test>, also: Entry[] = []) =>
      firstToBlame(suspects.length, known, (length) =>
        this.#guard({ ...test, ...rest, added: [...also, ...suspects.slice(0, length)] }),
      );
    const blamed = await among(test.added, loss, {});
    const entry = blamed && test.added[blamed.at];
    if (!entry) return unsettled();

    const bare = { ...test, kept: [], added: [entry] };
    const alone = test.kept.length + blamed.at === 0 ? (blamed.loss as Guarded) : await this.#guard(bare);
    if (alone.result.verdict === "inconclusive") return unsettled();
    if (alone.result.verdict === "regressed") {
      const change = await firstToBlame(entry.steps.length, alone, (length) =>
        this.#guard({ ...bare, added: [{ ...entry, steps: entry.steps.slice(0, length) }] }),
      );
      if (!change) return unsettled();
      this.verdict.harmful.push({ entry, step: entry.steps[change.at] as Step, loss: change.loss });
      return { out: [entry], apart: [] };
    }

    // It does harm only beside another stack: the neighbour's own, or one that came before it.
    const before = test.added.slice(0, blamed.at);
    const withOwn = before.length > 0 && test.kept.length > 0 && (await this.#guard({ ...test, added: [entry] }));
    const isOwn = before.length === 0 || (withOwn && withOwn.result.verdict === "regressed");
    const found = isOwn ? null : await among(before, blamed.loss, {}, [entry]);
    const other = isOwn ? test.kept[0] : found && before[found.at];
    if (!other) return unsettled();
    this.verdict.conflicts.push({ entries: [other, entry], loss: found?.loss ?? blamed.loss });
    return { out: [entry], apart: [entry] };
  }

  /** Null if the neighbour's own trouble, such as a tool that cannot start, kept its cases from running. */
  async #tried(test: Test): Promise<Guarded | null> {
    try {
      let guarded = await this.#guard(test);
      // Among many skills, one will seem to slide by chance.
      if (guarded.result.causes[0]?.kind === "eroded" && test.added.length > 1) guarded = await this.#guard(test);
      const { result, comparison } = guarded;
      if (result.verdict === "inconclusive") {
        this.#wait(test, reasonsOf(result, comparison), result.causes[0]?.kind === "budget" ? "budget" : "errors");
      }
      return guarded;
    } catch (error) {
      if (!(error instanceof RatchetError) || this.source.stopped) throw error;
      this.#wait(test, [`The cases of ${test.neighbour.name} could not be run. ${error.message}`], "suite");
      return null;
    }
  }

  #wait({ added }: Test, reasons: string[], cause: "budget" | "errors" | "suite"): void {
    for (const entry of added) this.verdict.waiting.set(entry, { reasons, cause });
  }

  async #guard({ neighbour, cells, kept, added }: Test): Promise<Guarded> {
    const { book } = this.source;
    const seen = (): Repeats => {
      const own = book.repeatsOf(neighbour.name);
      // A model that has varied on no skill's cases need not show it again on each.
      const agreed = Math.max(own.agreed, this.#common.varied ? 0 : this.#common.agreed);
      return { agreed, varied: own.varied, reworded: own.reworded || this.#common.reworded };
    };
    const comparison = {
      changed: added.map((entry): [Skill, Skill] => [entry.active, topOf(entry)]),
      cells,
      base: new Variant(kept.map(topOf), book),
      candidate: new Variant([...kept, ...added].map(topOf), book),
      seen,
    };
    return { comparison, result: await guardChange(this.source, `${neighbour.name} (guard)`, comparison) };
  }
}
