import { shuffled } from "../util/random.js";
import { sum } from "./count.js";
import type { Plan } from "./plan.js";
import type { Probe } from "./probe.js";

/** How often one trial is assumed to mislead. */
const NOISE = 0.15;
const SURE = 0.97;
const MOST_MEMBERS = 4;
const TRIES = 3;

/**
 * The last item of the shortest prefix that, with `found`, shows the effect. Probabilistic bisection: each trial
 * splits the belief in half, and a misleading one is outweighed later.
 */
function* boundary<Ask>(probe: Probe<Ask>, found: number[], items: number[]): Plan<Ask, number> {
  let belief = items.map(() => 1 / items.length);
  const most = 20 + 6 * Math.log2(items.length);
  for (let n = 0; n < most && Math.max(...belief) < SURE && !probe.unsettled; ) {
    let below = 0;
    const imbalance = belief.slice(0, -1).map((share) => {
      below += share;
      // Chance breaks near-ties, so that both sides of a favourite get tested.
      return Math.abs(below - 0.5) + 0.02 * probe.random();
    });
    const cut = imbalance.indexOf(Math.min(...imbalance)) + 1;
    const [shown] = yield* probe.observe("bisect", [...found, ...items.slice(0, cut)]);
    if (shown === null) continue;
    const weights = belief.map((share, i) => share * (i < cut === shown ? 1 - NOISE : NOISE));
    const total = sum(weights, (weight) => weight);
    belief = weights.map((weight) => weight / total);
    n++;
  }
  return belief.indexOf(Math.max(...belief));
}

/** Drops each member that the effect does not need. The last one was added because it was needed. */
function* trim<Ask>(probe: Probe<Ask>, set: number[]): Plan<Ask, number[]> {
  let kept = set;
  for (const member of set.slice(0, -1)) {
    const rest = kept.filter((other) => other !== member);
    if (yield* probe.usually("bisect", rest)) kept = rest;
  }
  return kept;
}

/** A small set of these items that shows the effect by itself, confirmed on fresh pairs. Null if none is found. */
export function* locate<Ask>(probe: Probe<Ask>, items: number[]): Plan<Ask, number[] | null> {
  for (let attempt = 0; attempt < TRIES && !probe.unsettled; attempt++) {
    const found: number[] = [];
    let rest = shuffled(items, probe.random);
    while (rest.length > 0 && found.length < MOST_MEMBERS) {
      const at = yield* boundary(probe, found, rest);
      found.push(...rest.slice(at, at + 1));
      rest = rest.slice(0, at);
      // An effect that shows under half the time fails the quick test, so the last try goes straight to the pairs.
      const hopeful = attempt === TRIES - 1 || (yield* probe.usually("bisect", found));
      if (!hopeful) continue;
      const set = yield* trim(probe, found);
      if (yield* probe.confirms(set)) return set.toSorted((a, b) => a - b);
      if (attempt < TRIES - 1) break;
    }
  }
  return null;
}
