import type { Tally } from "./plan.js";

/** One case in one arm. */
export interface GateCell {
  /** The same for every arm of one case. */
  case: string;
  /** Gains are proved on `regression` cells only. A `neighbour` cell is a co-deployed skill's case. */
  set: "regression" | "heldout" | "neighbour";
  applies: boolean;
  /** No trade may give it up. */
  critical?: boolean;
  /** Earlier trials of the base. They choose where to look and prove nothing. With none, the gate measures the cell. */
  base: Tally;
  /** Earlier trials of the candidate. They may clear a cell, but never prove a gain or confirm a loss. */
  candidate?: Tally;
  /** Earlier trials of the case with no skill, on one of its cells. */
  without?: Tally;
  /** The change can reach this cell only if the skill is loaded, so the cell is skipped if no base trial loads it. */
  onlyIfLoaded?: boolean;
  /** Whether an earlier base trial loaded the skill. */
  loaded?: boolean;
}

export interface Ask {
  /** An index into the cells. */
  cell: number;
  side: "base" | "candidate" | "without";
}

/** What a skill's repeated trials have shown of the model so far. */
export interface Repeats {
  agreed: number;
  /** Whether any repeat was graded differently. */
  varied: boolean;
  /** Whether any was worded differently, so that a grade could differ next time. */
  reworded: boolean;
}

/** The cells belong to one skill, so that no other skill's cases dilute a test. */
export interface GuardInput {
  cells: GateCell[];
  /** With none, it is read from the cells. */
  seen?: Repeats;
  repeats: number;
  /** How many trials can run at once. It is a setting of the gate's own, never the pool's size, so it moves no verdict. */
  width?: number;
  seed: number;
}

export interface GateInput extends GuardInput {
  /** The wealth that proves a gain. */
  threshold: number;
  /** Where earlier tests of this same pair left its proof. */
  earlier?: { value: number; pairs: number };
  /** Go on past a loss that an owner may accept, to see whether the change is a trade. */
  trades?: boolean;
  requireHeldoutGain: boolean;
  /** Guard even without a gain, so that a handwritten change that does harm is called `regressed`. */
  alwaysGuard?: boolean;
  /** The candidate is shorter, so without a gain it may still prove a saving of tokens. */
  mayBeLeaner?: boolean;
}

/** Why the gate ended as it did. `cells` are indexes, so the caller decides who may learn which case it was. */
export type Cause =
  | { kind: "gain" | "broke" | "errors"; cells: number[] }
  | {
      kind:
        | "nothing-failing"
        | "screened-out"
        | "unproved"
        | "spread"
        | "loads"
        | "unfinished"
        | "net-loss"
        | "eroded"
        | "worse-than-without"
        | "no-heldout-gain"
        | "saving"
        | "no-saving"
        | "budget";
    };

export interface GuardResult {
  verdict: "held" | "regressed" | "inconclusive";
  causes: Cause[];
  /** The cells that were suspected and tried again. */
  retried: number[];
  /** The cells that the change could not reach. */
  skipped: number[];
  /** The drop in pass rate that could have gone unseen, in one case and across all. Null if the guard did not end. */
  missable: { oneCase: number; overall: number } | null;
  /** About how many more trials would settle an inconclusive verdict. */
  trialsToSettle: number | null;
  /** No repeat disagreed, so what moved is a plain fact. */
  steady?: boolean;
}

export interface GateResult extends Omit<GuardResult, "verdict"> {
  verdict: "improved" | "leaner" | "regressed" | "no-gain" | "inconclusive";
  proof: { wealth: number[]; value: number; threshold: number; pairs: number };
  /** A `regressed` change that gains enough to be offered. */
  trade: boolean;
  /** Whether a gain also showed on held-out cases. Null when there are none, or they were not run. */
  heldoutGain: boolean | null;
}
