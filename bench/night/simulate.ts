// Whole nights of the product's own search, proof and guards, on a simulated model and with a scripted improver.
import { Config } from "../../src/core/config.js";
import type { Skill } from "../../src/core/skill.js";
import type { Case, Suite } from "../../src/core/suite.js";
import { Climb, type Step } from "../../src/night/climb.js";
import type { Neighbour } from "../../src/night/library.js";
import { ascend, guardAll, type Means } from "../../src/night/night.js";
import { Purse } from "../../src/night/purse.js";
import { schedule, type Turn } from "../../src/night/schedule.js";
import type { Author } from "../../src/night/search.js";
import { survey } from "../../src/night/survey.js";
import { cellsOf, type SkillUnderTest } from "../../src/project/under-test.js";
import { Book } from "../../src/run/book.js";
import type { Source } from "../../src/run/source.js";
import type { Slot } from "../../src/run/variant.js";
import type { Trial } from "../../src/trial/dispatcher.js";
import { type Random, seeded } from "../../src/util/random.js";
import type { Baseline } from "../../src/verdict/baseline.js";

export interface Setting {
  /** The skill that owns the case, and the case's number. Regression cases come first. */
  skill: number;
  item: number;
  check: number;
  /** The ideas in the owner's version, or null with no skill. */
  ideas: number[] | null;
  /** The ideas in each installed skill, by its number. */
  installed: Map<number, number[]>;
  /** How many trials have run. */
  clock: number;
}

export interface World {
  /** Regression and held-out cases of each skill. */
  cases: [number, number];
  checks?: number;
  skills?: number;
  /** How many ideas the improver has for each skill. It proposes them one by one, in order. */
  ideas: number | ((skill: number) => number);
  /** The true chance that a check holds. */
  rate(setting: Setting): number;
  nights?: number;
  calls?: number;
}

export interface Outcome {
  /** For each skill, the ideas in its queued version and in its offered one. */
  queued: number[][];
  offered: number[][];
  conflicts: number;
  /** Why each change of the last night ended as it did. */
  causes: string[];
  /** Trials and questions to the improver. */
  calls: number;
  phases: Map<string, number>;
}

type Simulated = Skill & { number: number; ideas: number[] };

function skillOf(number: number, ideas: number[]): Simulated {
  const name = `skill-${number}`;
  const text = { description: "", frontMatter: {}, files: {}, entry: "SKILL.md", path: name };
  return { ...text, name, number, ideas, version: `${name} ${ideas}` } as unknown as Simulated;
}

class Model implements Source {
  readonly id = "night";
  readonly book = new Book();
  readonly phases = new Map<string, number>();
  readonly config: Config;
  calls = 0;
  limit = 0;
  #refused = false;

  constructor(
    private readonly world: World,
    private readonly random: Random,
  ) {
    this.config = Config.parse({ concurrency: 1, budget: { calls: world.calls ?? 1e6 } });
  }

  get stopped(): "calls" | null {
    return this.#refused ? "calls" : null;
  }

  newNight(): void {
    this.limit = this.calls + this.config.budget.calls;
    this.#refused = false;
  }

  emit = (): void => {};
  open = async (): Promise<void> => {};
  seed = (): number => Math.floor(this.random() * 2 ** 32);
  spent = () => ({ calls: this.calls, trials: this.calls, tokens: 0, usd: null });

  claim(phase: string): boolean {
    this.#refused ||= this.calls >= this.limit;
    if (this.#refused) return false;
    this.calls++;
    this.phases.set(phase, (this.phases.get(phase) ?? 0) + 1);
    return true;
  }

  async trials(scope: string, phase: string, slots: Slot[]): Promise<(Trial | null)[]> {
    return slots.map(({ variant, cell }) => {
      if (!this.claim(scope.endsWith("(guard)") ? "library" : phase)) return null;
      const installed = new Map(
        (variant.work(cell).spec.skills as Simulated[]).map(({ number, ideas }) => [number, ideas]),
      );
      const skill = Number(cell.name.skill.slice("skill-".length));
      const setting = {
        skill,
        item: Number(cell.name.case),
        ideas: installed.get(skill) ?? null,
        installed,
        clock: this.calls,
      };
      const scores = Array.from({ length: this.world.checks ?? 1 }, (_, check) =>
        Number(this.random() < this.world.rate({ ...setting, check })),
      );
      // The answer is only a label, so its wording gives no hint that the model varies.
      const trial = {
        ...cell.name,
        outcome: scores.includes(0) ? "fail" : "pass",
        scores: scores.length > 1 ? scores : undefined,
        transcript: scores.join(""),
        loaded: null,
        checks: [],
      } as unknown as Trial;
      variant.add(cell, trial);
      return trial;
    });
  }
}

function libraryOf({ skills = 1, cases: [regression, heldout] }: World): {
  baselines: Baseline[];
  neighbours: Neighbour[];
} {
  const members = Array.from({ length: skills }, (_, number) => skillOf(number, []));
  const deployments = skills > 1 ? [{ name: "all", members }] : [];
  const baselines = members.map((skill): Baseline => {
    const cases = Array.from({ length: regression + heldout }, (_, item) => {
      const set = item < regression ? "regression" : "heldout";
      return { id: `${item}`, hash: `${item}`, set, applies: true, tags: [], checks: [] } as unknown as Case;
    });
    const suite = { skill: skill.name, hash: "", settings: {}, cases } as unknown as Suite;
    const underTest = { skill, suite, deployments } as unknown as SkillUnderTest;
    return { underTest, own: cellsOf(underTest, ["alone", "together"]), bare: cellsOf(underTest, ["without"]) };
  });
  const shipsWith = new Set(members.map(({ name }) => name));
  const neighbours = baselines.map(({ underTest, own }) => ({
    name: underTest.skill.name,
    shipsWith,
    cells: own.filter(({ name }) => name.arm === "together"),
  }));
  return { baselines, neighbours: skills > 1 ? neighbours : [] };
}

/** Each idea is proposed once, over all nights. It cannot repair a trade. */
function scriptedAuthor(world: World, model: Model): Author {
  const proposed = new Map<string, number>();
  return {
    async propose({ name, active }) {
      const idea = proposed.get(name) ?? 0;
      const { ideas } = world;
      if (idea >= (typeof ideas === "number" ? ideas : ideas((active.skill as Simulated).number)))
        return { kind: "gave-up", reason: "" };
      if (!model.claim("propose")) return { kind: "budget", reason: "" };
      proposed.set(name, idea + 1);
      return [{ file: "", find: "", replace: `${idea}`, why: "" }];
    },
    async vet(_climb, base, { replace }) {
      const { number, ideas } = base.skill as Simulated;
      return { skill: skillOf(number, [...ideas, Number(replace)]), problems: [], notes: [] };
    },
  };
}

/** The next night's start, as the ledger would give it: what is queued, and what is unfinished, with its proof. */
function nextTurn(model: Model, last: Climb): Turn {
  const climb = new Climb(model, last.baseline, last.proofs);
  const again = (steps: Step[], into: Step[]): Step[] => {
    for (const { candidate, draft, proved } of steps) {
      const proof = last.rulings.get(candidate)?.proof ?? draft.proof;
      into.push({ ...climb.stepOf(into.at(-1) ?? climb.floor, { ...draft, id: candidate, proof }), proved });
    }
    return into;
  };
  climb.ready = again(last.ready, []);
  const open = [...last.rulings.values()].filter(({ verdict }) => verdict === "inconclusive").map(({ step }) => step);
  const chain = open.filter((step, at) => step.base === (open[at - 1] ?? last.floor));
  return { climb, carried: again(chain, []), waited: 0 };
}

export async function simulate(world: World, seed: number): Promise<Outcome> {
  const model = new Model(world, seeded(seed));
  const { baselines, neighbours } = libraryOf(world);
  const author = scriptedAuthor(world, model);
  let climbs = baselines.map((baseline) => new Climb(model, baseline));
  let conflicts = 0;
  for (let night = 0; night < (world.nights ?? 1); night++) {
    model.newNight();
    const turns = climbs.map((climb) => nextTurn(model, climb)).sort((a, b) => b.carried.length - a.carried.length);
    climbs = baselines.map((baseline) => turns.find(({ climb }) => climb.baseline === baseline)?.climb as Climb);
    const funds = () => ({ trials: model.limit - model.calls, bound: "calls" as const, measured: true });
    const purse = new Purse(model, funds, neighbours, climbs);
    const means: Means = {
      author,
      room: purse.room,
      affordsProof: (climb) => purse.covers(climb, purse.costs(climb).proof),
    };
    await schedule(model, purse, turns, {
      survey: ({ climb }) => survey(climb).then(() => true),
      ascend: ({ climb, carried }) => ascend(climb, means, carried).then(() => true),
    });
    for (const verdict of await guardAll(model, neighbours, climbs, means)) conflicts += verdict.conflicts.length;
  }
  const ideasIn = (step?: Step): number[] => (step?.skill as Simulated | undefined)?.ideas ?? [];
  return {
    queued: climbs.map(({ ready }) => ideasIn(ready.at(-1))),
    offered: climbs.map(({ offers }) => ideasIn(offers.at(-1))),
    conflicts,
    causes: climbs.flatMap(({ rulings }) =>
      [...rulings.values()].map(({ finding }) => finding?.result.causes[0]?.kind ?? ""),
    ),
    calls: model.calls,
    phases: model.phases,
  };
}

/** The true gain of these versions on the skills' own cases, in cases. */
export function trueGain(world: World, versions: number[][]): number {
  const { checks = 1, cases } = world;
  const total = (of: (skill: number) => number[]): number => {
    const installed = new Map(versions.map((_, skill) => [skill, of(skill)]));
    let sum = 0;
    for (const [skill, ideas] of installed) {
      for (let at = 0; at < (cases[0] + cases[1]) * checks; at++) {
        sum += world.rate({ skill, item: Math.floor(at / checks), check: at % checks, ideas, installed, clock: 0 });
      }
    }
    return sum / checks;
  };
  return total((skill) => versions[skill] ?? []) - total(() => []);
}
