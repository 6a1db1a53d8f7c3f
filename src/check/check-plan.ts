import { blindTo } from "../agent/blind.js";
import type { Skill } from "../core/skill.js";
import { emptySuite } from "../core/suite.js";
import type { Plan } from "../gate/plan.js";
import type { Ask, GuardInput } from "../gate/types.js";
import { bindingsOf } from "../project/bindings.js";
import { deploymentsOf } from "../project/deployments.js";
import type { Project } from "../project/project.js";
import { type Cell, cellsOf, gradedCases, neighbourCells } from "../project/under-test.js";
import { Variant } from "../run/variant.js";
import { statusOf } from "../standing/derive.js";
import { skillFinder } from "../status/names.js";
import type { Work } from "../trial/dispatcher.js";
import { oncePer } from "../util/once.js";
import type { Baseline } from "../verdict/baseline.js";
import type { SkillChange } from "./pull-request.js";

const TRIALS_A_CASE = 30;
const LEAST_CASES = 6;

export interface Planned extends SkillChange {
  /** Null where there is nothing to run. */
  baseline: Baseline | null;
  cells: Cell[];
  maxTrials: number;
  /** Why the skill may go without cases of its own. Null if it has some, or owes them. */
  excuse: string | null;
}

/** Every skill as the merge base has it, so that two changes cannot hide each other's harm. */
export class MergeBaseSide extends Variant {
  readonly #changes: Map<string | undefined, SkillChange>;
  readonly #then = oncePer((cell: Cell) => ({ ...cell, members: cell.members.flatMap((each) => this.#before(each)) }));

  constructor(changes: SkillChange[]) {
    super();
    this.#changes = new Map(changes.map((change) => [change.after?.path, change]));
  }

  override work(cell: Cell): Work {
    return super.work(this.#then(cell));
  }

  #before(skill: Skill): Skill[] {
    const change = this.#changes.get(skill.path);
    if (!change) return [skill];
    return change.before?.valid ? [{ ...change.before, name: skill.name }] : [];
  }
}

export const isRun = ({ change, after }: SkillChange): boolean => change !== "moved" && Boolean(after?.valid);

export async function planChecks(project: Project, changes: SkillChange[]): Promise<Planned[]> {
  const changed = changes.filter(isRun).map(({ after }) => after?.name);
  const planned: Planned[] = [];
  for (const change of changes) {
    const unseen = change.before && change.after && blindTo(project.config.agent, change.before, change.after);
    if (unseen) change.notes.push(unseen);
    const baseline = change.after && isRun(change) ? await baselineFor(project, change.after) : null;
    // A neighbour that changed too runs these cells under its own name.
    const theirs = baseline?.neighbours.filter((cell) => !changed.includes(cell.name.skill)) ?? [];
    const cells = [...(baseline?.own ?? []), ...theirs];
    const cases = new Set(cells.map((cell) => cell.case)).size;
    const maxTrials = cases && Math.max(TRIALS_A_CASE * Math.max(LEAST_CASES, cases), 2 * cells.length);
    const excuse = baseline?.own.length === 0 ? excuseOf(project, baseline.underTest.skill) : null;
    planned.push({ ...change, baseline: cases > 0 ? baseline : null, cells, maxTrials, excuse });
  }
  return planned;
}

/** As in `verify`. Otherwise no pull request could ever touch such a skill. */
function excuseOf({ config, skills }: Project, skill: Skill): string | null {
  const status = statusOf(skill);
  if (status !== "active") return `Its status is ${status}.`;
  const named = skillFinder(skills);
  const waiver = Object.entries(config.standing.waivers).find(([name]) => named(name).includes(skill));
  return waiver ? `Its suite is waived: ${waiver[1]}` : null;
}

/** A skill with no cases of its own can still harm its neighbours'. */
async function baselineFor(project: Project, skill: Skill): Promise<Baseline & { neighbours: Cell[] }> {
  const suite = (await project.suite(skill)) ?? emptySuite(skill);
  const underTest = {
    skill,
    suite,
    deployments: deploymentsOf(project, skill),
    bindings: await bindingsOf(project, skill),
  };
  const own = cellsOf(underTest, ["alone", "together"], gradedCases(project, suite));
  return { underTest, own, neighbours: await neighbourCells(project, underTest), bare: [] };
}

/** The cells that a change to a skill's body cannot reach, since the base never loads the skill there. */
export function* outOfReach({ cells, repeats }: GuardInput, maxTrials: number): Plan<Ask, number[]> {
  let apart = cells.flatMap(({ onlyIfLoaded }, index) => (onlyIfLoaded ? [index] : []));
  const rounds = Math.min(repeats, Math.floor(maxTrials / Math.max(1, apart.length)));
  for (let round = 0; round < rounds && apart.length > 0; round++) {
    const seen = yield { phase: "measure", asks: apart.map((cell): Ask => ({ cell, side: "base" })) };
    apart = apart.filter((_cell, at) => seen[at]?.loaded === false);
  }
  return rounds > 0 ? apart : [];
}
