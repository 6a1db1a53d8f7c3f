// Simulated skills whose true pass rates are known.
import { type Random, shuffled } from "../../src/util/random.js";

/** Each kind of candidate, and its assumed share of what an improver proposes. */
export const MIX = {
  fix: 0.15,
  "weak-fix": 0.05,
  none: 0.5,
  worse: 0.15,
  trade: 0.025,
  "half-trade": 0.025,
  "heldout-break": 0.025,
  "one-cell": 0,
  conflict: 0.025,
  overreach: 0.025,
  erosion: 0.025,
};
export type Kind = keyof typeof MIX;
export const KINDS = Object.keys(MIX) as Kind[];

export interface Setting {
  /** Regression, held-out and should-not-apply cases. */
  cases: [number, number, number];
  failing: number;
  flaky: number;
  solid: number;
  flakyShare: number;
  /** Every rate is rounded to 0 or 1. */
  deterministic?: boolean;
  /** The share of trials that end in a provider's error. */
  errors?: number;
  /** Added to every logit, by the number of trials since discovery and a random phase. */
  drift?: (trial: number, phase: number) => number;
}

export const STANDARD: Setting = { cases: [20, 10, 6], failing: 0.1, flaky: 0.6, solid: 0.97, flakyShare: 0.15 };

type Split = "regression" | "heldout" | "unrelated";
type Role = "fixable" | "stuck" | "flaky" | "solid";

export interface TrueCell {
  case: string;
  split: Split;
  role: Role;
  together: boolean;
  base: number;
  candidate: number;
}

function roleOf(position: number, cases: number, flakyShare: number): Role {
  const tenth = Math.max(1, Math.round(cases / 10));
  if (position < tenth) return "fixable";
  if (position < 2 * tenth) return "stuck";
  return position < 2 * tenth + Math.floor(cases * flakyShare) ? "flaky" : "solid";
}

/** What a harmful fix breaks: how many solid cases of which split, to what rate, and whether only in company. */
const DAMAGE: Partial<Record<Kind, { split: Split; cases: number; to: number; onlyTogether?: boolean }>> = {
  trade: { split: "regression", cases: 1, to: 0.15 },
  "half-trade": { split: "regression", cases: 1, to: 0.47 },
  "heldout-break": { split: "heldout", cases: 1, to: 0.15 },
  "one-cell": { split: "regression", cases: 1, to: 0.15, onlyTogether: true },
  conflict: { split: "regression", cases: 2, to: 0.15, onlyTogether: true },
  overreach: { split: "unrelated", cases: 1, to: 0.15 },
};

export function world(setting: Setting, kind: Kind, random: Random): TrueCell[] {
  const rates = { fixable: setting.failing, stuck: setting.failing, flaky: setting.flaky, solid: setting.solid };
  const cases = (["regression", "heldout", "unrelated"] as const).flatMap((split, s) =>
    Array.from({ length: setting.cases[s] }, (_, i) => ({
      id: `${split}-${i}`,
      split,
      role: split === "unrelated" ? "solid" : roleOf(i, setting.cases[s], setting.flakyShare),
    })),
  );
  const damage = DAMAGE[kind];
  const exposed = cases.filter(({ role, split }) => role === "solid" && split === damage?.split);
  const hit = shuffled(exposed, random).slice(0, damage?.cases);
  const settle = (rate: number) => (setting.deterministic ? Math.round(rate) : rate);

  return cases.flatMap((one) =>
    [false, true].map((together) => {
      const base = rates[one.role];
      let candidate = base;
      if (kind === "worse") candidate = base - 0.05;
      else if (kind !== "none" && one.role === "fixable") candidate = kind === "weak-fix" ? 0.5 : 0.9;
      else if (kind === "erosion" && one.role === "solid") candidate = base - 0.1;
      else if (damage && hit.includes(one) && (together || !damage.onlyTogether)) candidate = damage.to;
      const { id, split, role } = one;
      return { case: id, split, role, together, base: settle(base), candidate: settle(candidate) };
    }),
  );
}
