import type { Candidate, Trade, Verdict } from "../core/candidate.js";
import type { Proposal } from "../core/proposal.js";
import type { Proof } from "../core/record.js";
import type { Skill } from "../core/skill.js";
import type { Vetting } from "../improver/rules.js";
import type { Cell } from "../project/under-test.js";
import type { Source } from "../run/source.js";
import { Variant } from "../run/variant.js";
import { groupBy } from "../util/group.js";
import { hashOf, short } from "../util/hash.js";
import { type Baseline, isFailing, isMeasured, type Version } from "../verdict/baseline.js";
import type { Comparison } from "../verdict/compare.js";
import { feedbackOf, type Result, reasonsOf } from "../verdict/reasons.js";

/** A change, and who made it. */
export interface Authored extends Pick<Candidate, "author" | "why" | "proposal" | "replaces"> {
  vetting: Vetting;
  /** Given when an existing candidate is tested again on the same base. */
  id?: string;
  /** Where earlier tests of that candidate left its proof. */
  proof?: Proof | null;
}

/** One change on top of another version. If its draft is invalid, `skill` is the base's. */
export interface Step extends Version {
  candidate: string;
  base: Version;
  draft: Authored;
  /** The trials that were spent on it. */
  trials: number;
  /** Whether the stack up to here has been proved and guarded as one. */
  proved?: boolean;
}

/** A proposal that is paid for, and waits for a look on the present head. */
export interface Idea extends Pick<Authored, "replaces"> {
  proposal: Proposal;
  /** Nobody counts on it, so it goes without a word if it no longer applies. */
  spare?: boolean;
}

export const ideaOf = ({ draft: { proposal, replaces } }: Step, spare = false): Idea[] =>
  proposal ? [{ proposal, replaces, spare }] : [];

/** What one of the gate's procedures found, and on what. */
export interface GateFinding {
  result: Result;
  comparison: Comparison;
}

/** What the night has to say of a step. */
export interface Ruling {
  step: Step;
  verdict: Verdict;
  reasons: string[];
  /** The reason as an improver may hear it. */
  feedback: string;
  finding: GateFinding | null;
  proof?: Proof;
  trade?: Trade;
  guardedIn?: string;
  /** It rests on a look alone. Only a guard gives a verdict. */
  tentative?: boolean;
  /** Whether the display has been told. */
  announced?: boolean;
  /** The loss that it caused in another skill. */
  harm?: GateFinding;
}

/** Why the search ended while failures remained. */
export interface End {
  kind: "attempts" | "gave-up" | "outage" | "budget";
  reason: string;
}

/** One skill's night: its stack of changes, and all that was tried on the way. */
export class Climb {
  readonly name: string;
  readonly active: Version;
  /** Proved and guarded on the skill's own cases, oldest first. Those that were queued on earlier nights come first. */
  ready: Step[] = [];
  /** On top of those: changes that looked clean, and are not yet proved. */
  stack: Step[] = [];
  /** Changes that mend some cases and break others, with their net gain. */
  trades = new Map<Step, number>();
  /** The trades that are worth the owner's time, each on top of the one before. */
  offers: Step[] = [];
  ideas: Idea[] = [];
  /** By candidate, in the order in which they were first tried. */
  readonly rulings = new Map<string, Ruling>();
  attempts = 0;
  end: End | null = null;
  #steps = 0;

  /** `proofs` counts those that were begun on the active version, on any night. */
  constructor(
    readonly source: Source,
    readonly baseline: Baseline,
    public proofs = 0,
  ) {
    const { skill } = baseline.underTest;
    this.name = skill.name;
    this.active = this.versionOf(skill, null);
  }

  /** What a new stack must beat. */
  get floor(): Version {
    return this.ready.at(-1) ?? this.active;
  }

  /** What the next change builds on. */
  get head(): Version {
    return this.stack.at(-1) ?? this.floor;
  }

  get steady(): boolean {
    return !this.source.book.repeatsOf(this.name).varied;
  }

  /** One cell for each regression case, for the search: alone, unless the case has failed only beside other skills. */
  get visible(): Cell[] {
    const variants = [...this.stack.toReversed(), this.floor].map(({ variant }) => variant);
    const fails = (cell: Cell): boolean => variants.some((variant) => isFailing(variant, cell));
    const failsNow = (cell: Cell): boolean =>
      isFailing(variants.find((variant) => isMeasured(variant, cell)) ?? this.head.variant, cell);
    const regression = this.baseline.own.filter((cell) => cell.name.set === "regression");
    return [...groupBy(regression, (cell) => [cell.name.case]).values()].flatMap(
      (arms) => (arms.some(fails) && arms[0] && !fails(arms[0]) ? arms.find(failsNow) : undefined) ?? arms[0] ?? [],
    );
  }

  get failing(): Cell[] {
    return this.visible.filter((cell) => isFailing(this.head.variant, cell));
  }

  versionOf<Id extends string | null>(skill: Skill, candidate: Id): Version & { candidate: Id } {
    return { skill, variant: new Variant([skill], this.source.book), candidate };
  }

  stepOf(base: Version, draft: Authored): Step {
    const { skill } = draft.vetting;
    // The run's id keeps two clones from choosing one id, and lets a resumed run choose the same.
    const id =
      draft.id ?? short(hashOf([this.source.id, this.name, base.skill.version, skill?.version, ++this.#steps]));
    return { ...this.versionOf(skill ?? base.skill, id), base, draft, trials: 0 };
  }

  comparison(base: Version, candidate: Version, cells = this.baseline.own): Comparison {
    return {
      changed: [[base.skill, candidate.skill]],
      cells,
      base: base.variant,
      candidate: candidate.variant,
      bare: { cells: this.baseline.bare, variant: this.active.variant },
      seen: () => this.source.book.repeatsOf(this.name),
    };
  }

  /** Counts the trials that `work` spends against a step. */
  async spending<T>(step: Step, work: () => Promise<T>): Promise<T> {
    const before = this.source.spent(this.name).trials;
    const result = await work();
    step.trials += this.source.spent(this.name).trials - before;
    return result;
  }

  /** Sets what is said of a step, in place of anything said before. */
  rule(step: Step, verdict: Verdict, finding: GateFinding | null, more: Partial<Ruling> = {}): Ruling {
    const reasons = finding ? reasonsOf(finding.result, finding.comparison) : step.draft.vetting.problems;
    const feedback = finding ? feedbackOf(finding.result, finding.comparison) : reasons.join(" ");
    const ruling = { step, verdict, reasons, feedback, finding, ...more };
    this.rulings.set(step.candidate, ruling);
    return ruling;
  }

  /** Forgets what tonight's looks said of the same proposal on other bases, so that the owner meets it once. */
  supersede({ candidate, draft }: Step): void {
    for (const { step, tentative, verdict } of this.rulings.values()) {
      const isSame = step.candidate !== candidate && step.draft.proposal === draft.proposal && !step.draft.id;
      if (!isSame || !tentative || verdict !== "regressed") continue;
      this.rulings.delete(step.candidate);
      this.trades.delete(step);
    }
  }

  /** Changes the verdict on a step, and keeps its evidence. */
  amend(step: Step, more: Partial<Ruling>): void {
    const ruling = this.rulings.get(step.candidate) ?? this.rule(step, "inconclusive", null);
    this.rulings.set(step.candidate, { ...ruling, ...more });
  }
}
