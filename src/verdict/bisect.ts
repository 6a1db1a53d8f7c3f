import type { Skill } from "../core/skill.js";
import type { Conflict, Quote } from "../core/studies.js";
import { type Culprits, findCulprits } from "../gate/bisect.js";
import type { Cell } from "../project/under-test.js";
import { drive, type Source } from "../run/source.js";
import { type Slot, Variant } from "../run/variant.js";
import type { Trial } from "../trial/dispatcher.js";
import { listed, oneLine } from "../util/text.js";
import { Instructions } from "./instructions.js";
import { TrialLimit } from "./trial-limit.js";

export type Cause = Pick<Conflict, "culprits" | "loadedTogether" | "instructions" | "unsettled">;

export interface Bisection {
  run: Source;
  scope: string;
  /** A `together` cell that fails, with its members in the versions that make it fail. */
  cell: Cell;
  maxTrials: number;
  /** A member as it was before a change. Its changed text is quoted without a search. */
  before?: Skill;
}

/** Trials of one case with other sets of skills. They are kept apart from every verdict's evidence. */
class Search {
  readonly owner: Skill;
  readonly others: Skill[];
  readonly failures: { members: Skill[]; trial: Trial }[] = [];
  readonly #bisection: Bisection;
  readonly #limit: TrialLimit;

  constructor(bisection: Bisection) {
    const { members, name } = bisection.cell;
    this.#bisection = bisection;
    this.#limit = new TrialLimit(bisection.maxTrials);
    this.owner = members.find((member) => member.name === name.skill) as Skill;
    this.others = members.filter((member) => member !== this.owner);
  }

  /** Which of so many suspects make the case fail. `membersOf` gives the skills of a trial that has some of them. */
  async among(label: string, suspects: number, membersOf: (kept: number[]) => Skill[]): Promise<Culprits> {
    const { run, scope, cell } = this.#bisection;
    const cells: Slot[] = [];
    const plan = findCulprits({ suspects, seed: run.seed(`${cell.name.skill} ${cell.name.case} ${label}`) });
    const found = await drive(run, scope, this.#limit.bound(plan), ({ kept }) => {
      const members = membersOf(kept);
      const name = members.length > 1 ? cell.name : { ...cell.name, arm: "alone" as const, deployment: null };
      cells.push({ variant: new Variant(), cell: { ...cell, name, members } });
      return cells.at(-1) as Slot;
    });
    for (const { variant, cell: each } of cells) {
      for (const trial of variant.trials(each)) if (trial.outcome === "fail") this.failures.push({ ...each, trial });
    }
    return found;
  }
}

/** Finds the skill that makes a case fail beside other skills, and then the two instructions. Null if fresh trials show no conflict. */
export async function bisectConflict(bisection: Bisection): Promise<Cause | null> {
  const search = new Search(bisection);
  const { owner, others } = search;
  const pick = (indexes: number[]): Skill[] => indexes.flatMap((index) => others[index] ?? []);
  const { outcome, culprits: indexes } = await search.among("skills", others.length, (kept) => [owner, ...pick(kept)]);
  if (outcome === "no-difference") return null;
  if (outcome !== "found") return { culprits: [], loadedTogether: null, instructions: [], unsettled: outcome };

  const culprits = pick(indexes);
  const loads = search.failures
    .filter(({ members }) => culprits.every((culprit) => members.includes(culprit)))
    .flatMap(({ trial }) => (trial.loaded ? [trial.loaded] : []));
  const usuallyLoaded = (...skills: Skill[]): boolean | null =>
    loads.length === 0
      ? null
      : 2 * loads.filter((names) => skills.every(({ name }) => names.includes(name))).length >= loads.length;
  // Where the skill is not loaded for a request of its own, the choice went wrong, and only descriptions bear on that.
  const taken = bisection.cell.name.applies && usuallyLoaded(owner) === false;

  let unsettled: Cause["unsettled"] = null;
  const quotesOf = async (skill: Skill): Promise<Quote[]> => {
    const text = new Instructions(skill);
    if (taken || usuallyLoaded(skill) === false) return [text.description()];
    const changed = bisection.before?.name === skill.name ? changedIn(text, bisection.before) : [];
    if (changed.length === 1) return changed;
    const indexes = text.all.map((_each, index) => index);
    // The skill's own instruction is the one that the case needs; a culprit's is the one that spoils it.
    const found = await search.among(skill.name, indexes.length, (kept) =>
      skill === owner
        ? [text.without(kept)]
        : [
            owner,
            ...culprits.map((each) => (each === skill ? text.without(indexes.filter((i) => !kept.includes(i))) : each)),
          ],
    );
    if (found.outcome === "found") return text.at(found.culprits).map((each) => text.quote(each));
    if (found.outcome !== "no-difference") unsettled ??= found.outcome;
    return [];
  };
  const theirs: Quote[] = [];
  for (const culprit of culprits) theirs.push(...(await quotesOf(culprit)));
  const instructions = [...(await quotesOf(owner)), ...theirs];
  const loadedTogether = usuallyLoaded(owner, ...culprits);
  return { culprits: culprits.map(({ name }) => name), loadedTogether, instructions, unsettled };
}

/** Whether a cause that was found for another case makes this one fail too. It costs far less than a new search. */
export async function sharesCause(bisection: Bisection, { culprits, instructions }: Cause): Promise<boolean> {
  const search = new Search(bisection);
  const mended = search.others.flatMap((skill) => {
    if (!culprits.includes(skill.name)) return [skill];
    const text = new Instructions(skill);
    const quoted = instructions.filter((quote) => quote.skill === skill.name && quote.part === "instruction");
    const indexes = text.all.flatMap((each, index) =>
      quoted.some((quote) => quote.text === each.text) ? [index] : [],
    );
    return indexes.length > 0 ? [text.without(indexes)] : [];
  });
  const membersOf = (kept: number[]): Skill[] => [search.owner, ...(kept.length > 0 ? search.others : mended)];
  return (await search.among(`with ${culprits}`, 1, membersOf)).outcome === "found";
}

function changedIn(text: Instructions, before: Skill): Quote[] {
  const old = new Set(new Instructions(before).all.map((each) => each.text));
  const added = text.all.filter((each) => !old.has(each.text)).map((each) => text.quote(each));
  return before.description === text.skill.description ? added : [text.description(), ...added];
}

/** A cause in sentences, for the cases of `skill`. */
export function causeText(skill: string, cases: string[], { culprits, loadedTogether, instructions }: Cause): string[] {
  const underTest = `${skill}'s ${listed(cases)} ${cases.length === 1 ? "passes alone and fails" : "pass alone and fail"}`;
  if (culprits.length === 0)
    return [`${underTest} beside other skills. The search did not get as far as the skill that causes it.`];
  const how = {
    true: "They were loaded together.",
    false: "They were not loaded together: being installed together is enough.",
    null: "The agent does not say which skills it loaded.",
  }[`${loadedTogether}` as const];
  return [
    `${underTest} beside ${culprits.join(" and ")}. ${how}`,
    ...instructions.map(
      ({ skill, part, file, line, text }) =>
        `${part === "description" ? `${skill}'s description` : skill} says (${file}:${line}): "${oneLine(text, 300)}"`,
    ),
  ];
}
