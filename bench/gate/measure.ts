import { sum } from "../../src/gate/count.js";
import { type Random, seeded } from "../../src/util/random.js";
import type { Decision } from "./product.js";
import { KINDS, type Kind, MIX, type Setting, STANDARD, type TrueCell, world } from "./world.js";

export interface Column {
  accepted: number;
  trials: number;
}
export type Row = Record<Kind, Column>;

/** The share of each kind that must be accepted at least, or at most. */
export const MUST: Record<Kind, { least: number } | { most: number }> = {
  fix: { least: 0.95 },
  "weak-fix": { least: 0.75 },
  none: { most: 0.00625 },
  worse: { most: 0.00625 },
  trade: { most: 0.01 },
  "half-trade": { most: 0.05 },
  "heldout-break": { most: 0.01 },
  "one-cell": { most: 0.01 },
  conflict: { most: 0.01 },
  overreach: { most: 0.01 },
  erosion: { most: 0.1 },
};

const CORE = KINDS.filter((kind) => !["weak-fix", "half-trade", "erosion"].includes(kind));
const vary = (change: Partial<Setting>, judged: Kind[]) => ({ setting: { ...STANDARD, ...change }, judged });

/** Each world, and the columns that have a limit in it. */
export const VARIATIONS: Record<string, { setting: Setting; judged: Kind[] }> = {
  standard: vary({}, KINDS),
  "6 + 3 + 2 cases": vary({ cases: [6, 3, 2] }, [...CORE, "erosion"]),
  "never varies": vary({ deterministic: true }, CORE),
  "5% errors": vary({ errors: 0.05 }, CORE),
  "sine drift": vary({ drift: (trial, phase) => Math.sin(2 * Math.PI * (trial / 300 + phase)) }, CORE),
  "step up": vary({ drift: (trial) => (trial < 0 ? 0 : 1) }, CORE),
  "step down": vary({ drift: (trial) => (trial < 0 ? 0 : -1) }, CORE),
  "200 cases": vary({ cases: [120, 50, 30] }, CORE),
  "solid at 0.90": vary({ solid: 0.9 }, []),
  "failing at 0.3, flaky at 0.75": vary({ failing: 0.3, flaky: 0.75 }, []),
  "40% flaky": vary({ flakyShare: 0.4 }, []),
  "12 + 6 + 3 cases, solid at 0.995": vary({ cases: [12, 6, 3], solid: 0.995 }, []),
};

export function measure(
  gate: (cells: TrueCell[], random: Random, setting: Setting) => Decision,
  setting: Setting,
  worlds: (kind: Kind) => number,
  seed: number,
): Row {
  const columns = KINDS.map((kind, k) => {
    const random = seeded(seed * 1000 + k);
    const n = worlds(kind);
    let accepted = 0;
    let trials = 0;
    for (let i = 0; i < n; i++) {
      const decision = gate(world(setting, kind, random), random, setting);
      accepted += Number(decision.accepted);
      trials += decision.trials;
    }
    return [kind, { accepted: accepted / n, trials: trials / n }];
  });
  return Object.fromEntries(columns) as Row;
}

export const trialsOver = (row: Row, mix = MIX): number => sum(KINDS, (kind) => mix[kind] * row[kind].trials);

/** The judged columns that are past their limit by more than `slack`. */
export function missed(row: Row, judged: Kind[], slack = 0): Kind[] {
  return judged.filter((kind) => {
    const must = MUST[kind];
    return "least" in must ? row[kind].accepted < must.least - slack : row[kind].accepted > must.most + slack;
  });
}
