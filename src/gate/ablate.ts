import { type Random, seeded, shuffled } from "../util/random.js";
import { rate, size } from "./count.js";
import { locate } from "./locate.js";
import type { Count, Plan } from "./plan.js";
import { Probe, sideBySide, type Unsettled } from "./probe.js";

const LEAST_HALVES = 12;

export interface AblateInput {
  instructions: number;
  /** Each case's earlier trials with the whole skill. A case with none is measured. */
  cases: Count[];
  seed: number;
}

export interface AblateAsk {
  case: number;
  /** In ascending order. */
  removed: number[];
}

export interface InstructionEffect {
  /** An instruction that some cases need is `needed` even if it harms others. */
  effect: "needed" | "harmful" | "none-detected";
  neededBy: number[];
  harms: number[];
}

export interface CaseAblation {
  /** Whether it usually passes with the whole skill. */
  passing: boolean;
  /** Whether it usually passes with every instruction removed. Null if that was not settled. */
  passesWithNone: boolean | null;
  /** Removing any one of these sets changes the outcome. The members of one set stand in for each other. */
  sets: number[][];
  /** Why its search is incomplete. `unlocated`: a removal matters, but no small set was confirmed as the reason. */
  unsettled: Unsettled | "unlocated" | null;
}

export interface Ablation {
  instructions: InstructionEffect[];
  cases: CaseAblation[];
}

/** Splits by each bit of a shuffled position, so that for any two instructions some half has the first and not the second. */
function halvesOf(all: number[], random: Random): number[][] {
  const halves: number[][] = [];
  while (halves.length < LEAST_HALVES && all.length > 1) {
    const places = shuffled(all, random);
    for (let bit = 1; bit < all.length; bit *= 2) {
      halves.push(...[0, bit].map((side) => all.filter((item) => ((places[item] ?? 0) & bit) === side)));
    }
  }
  return halves;
}

/** A set whose removal mends a failing case, where removing everything does not. */
function* mendingHalf(probe: Probe<AblateAsk>, all: number[]): Plan<AblateAsk, number[] | null> {
  for (const half of halvesOf(all, probe.random)) {
    const [passed] = yield* probe.observe("bisect", half);
    if (passed && (yield* probe.usually("bisect", half))) return half;
  }
  return null;
}

function* ablateCase(index: number, count: Count, all: number[], random: Random): Plan<AblateAsk, CaseAblation> {
  const probeFor = (effect: "pass" | "fail") => new Probe((removed) => ({ case: index, removed }), effect, random);
  let probe = probeFor("pass");
  // A few earlier trials can put a case on the wrong side, so all but a clean record is measured again.
  const clean = size(count) >= 2 && count.passed * count.failed === 0;
  const passing = clean ? rate(count) === 1 : yield* probe.usually("measure", []);
  if (passing) probe = probeFor("fail");

  const flips = yield* probe.usually("bisect", all);
  const passesWithNone = probe.unsettled ? null : flips !== passing;
  let items = flips ? all : passing ? null : yield* mendingHalf(probe, all);
  const sets: number[][] = [];
  while (items && items.length > 0) {
    const set: number[] | null = yield* locate(probe, items);
    if (!set) {
      const real = yield* probe.confirms(items);
      return { passing, passesWithNone, sets, unsettled: probe.unsettled ?? (real ? "unlocated" : null) };
    }
    sets.push(set);
    items = items.filter((item) => !set.includes(item));
    if (items.length > 0 && !(yield* probe.usually("bisect", items))) break;
  }
  return { passing, passesWithNone, sets, unsettled: probe.unsettled };
}

/** Finds the instructions that each passing case needs, and those that make each failing case fail. */
export function* ablate(input: AblateInput): Plan<AblateAsk, Ablation> {
  const random = seeded(input.seed);
  const all = Array.from({ length: input.instructions }, (_, i) => i);
  const cases = yield* sideBySide(
    "ablate",
    input.cases.map((count, index) => ablateCase(index, count, all, random)),
  );
  const moved = (instruction: number, passing: boolean) =>
    cases.flatMap((one, index) => (one.passing === passing && one.sets.flat().includes(instruction) ? [index] : []));
  const instructions = all.map((instruction): InstructionEffect => {
    const neededBy = moved(instruction, true);
    const harms = moved(instruction, false);
    return { effect: neededBy.length > 0 ? "needed" : harms.length > 0 ? "harmful" : "none-detected", neededBy, harms };
  });
  return { instructions, cases };
}
