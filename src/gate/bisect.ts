import { seeded } from "../util/random.js";
import { locate } from "./locate.js";
import type { Plan } from "./plan.js";
import { Probe, type Unsettled } from "./probe.js";

export interface CulpritAsk {
  /** The suspects that are present in this trial, in ascending order. */
  kept: number[];
}

export interface Culprits {
  /** `unlocated`: the difference is real, but no small set was confirmed as its cause. */
  outcome: "found" | "no-difference" | "unlocated" | Unsettled;
  /** Empty unless found. Several cause the failure together, and not alone. */
  culprits: number[];
}

/** For one case that passes with none of the suspects and fails with all of them, finds the cause. */
export function* findCulprits({ suspects, seed }: { suspects: number; seed: number }): Plan<CulpritAsk, Culprits> {
  const probe = new Probe((kept): CulpritAsk => ({ kept }), "fail", seeded(seed));
  const all = Array.from({ length: suspects }, (_, i) => i);
  if (suspects === 0 || !(yield* probe.confirms(all))) {
    return { outcome: probe.unsettled ?? "no-difference", culprits: [] };
  }
  const culprits = suspects === 1 ? all : yield* locate(probe, all);
  return culprits ? { outcome: "found", culprits } : { outcome: probe.unsettled ?? "unlocated", culprits: [] };
}
