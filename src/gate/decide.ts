import { Belief } from "./belief.js";
import { type Cell, comparable, indexes } from "./cell.js";
import { runGuard, trialsToGuard } from "./guard.js";
import { savesTokens, worseThanWithout } from "./overall.js";
import type { Plan } from "./plan.js";
import { prove } from "./prove.js";
import { Trials } from "./trials.js";
import type { Ask, Cause, GateInput, GateResult, GuardResult } from "./types.js";
import { Wealth } from "./wealth.js";

/** A gain on held-out cases is a second look at a proved change, so 5% is enough. */
const HELDOUT_THRESHOLD = 20;
/** A leaner candidate has no gain to set against a missed loss. */
const FULL_POWER = 5;
/** About what a clear fix pays to multiply its wealth by e. */
const TRIALS_PER_NAT = 5;

/** Decides whether a candidate is better beyond noise, with no loss that the guard can find. */
export function* decide(input: GateInput): Plan<Ask, GateResult> {
  const { threshold } = input;
  const trials = new Trials(input);
  const own = trials.cells.filter((cell) => cell.given.set !== "neighbour");
  yield* trials.measure(own);
  const cells = own.filter(comparable);
  const inSet = (set: Cell["given"]["set"]) => cells.filter((cell) => cell.given.set === set);
  const belief = new Belief(cells);
  const wealth = new Wealth(input.wealth);

  const proof = yield* prove(trials, belief, inSet("regression"), { wealth, threshold });
  const gained = proof.kind === "gain";
  const causes: Cause[] = [
    proof.kind === "gain" ? { kind: "gain", cells: indexes(proof.cells) } : { kind: proof.kind },
  ];
  let guarded: GuardResult | undefined;
  let heldoutGain: boolean | null = null;

  function finish(verdict: GateResult["verdict"], reasons: Cause[]): GateResult {
    if (verdict !== "regressed") trials.haltIfLopsided();
    const toProve = Math.ceil(TRIALS_PER_NAT * Math.log(Math.max(1, threshold / (wealth.value || 1))));
    return {
      verdict: trials.halt ? "inconclusive" : verdict,
      causes: trials.halt ? [trials.halt] : reasons,
      retried: guarded?.retried ?? [],
      skipped: guarded?.skipped ?? [],
      missable: trials.halt ? null : (guarded?.missable ?? null),
      trialsToSettle: trials.halt ? toProve + trialsToGuard(trials) : null,
      proof: { wealth: wealth.parts, value: wealth.value, threshold, pairs: proof.pairs },
      heldoutGain: trials.halt ? null : heldoutGain,
    };
  }

  let leaner = false;
  if (!gained && input.mayBeLeaner) {
    leaner = yield* savesTokens(trials, cells, threshold);
    if (leaner) causes.length = 0;
    causes.push({ kind: leaner ? "saving" : "no-saving" });
  }
  if (!gained && !leaner && !input.alwaysGuard) return finish("no-gain", causes);

  guarded = yield* runGuard(trials, leaner ? FULL_POWER : 1);
  if (guarded.verdict !== "held") return finish(guarded.verdict, [...guarded.causes, ...(gained ? causes : [])]);
  if (!gained && !leaner) return finish("no-gain", causes);
  if (yield* worseThanWithout(trials, cells)) return finish("regressed", [{ kind: "worse-than-without" }]);
  if (leaner) return finish("leaner", causes);

  const heldout = inSet("heldout");
  if (heldout.length > 0) {
    const test = { wealth: new Wealth(), threshold: HELDOUT_THRESHOLD, phase: "heldout" };
    heldoutGain = (yield* prove(trials, belief, heldout, test)).kind === "gain";
  }
  if (input.requireHeldoutGain && !heldoutGain) return finish("no-gain", [{ kind: "no-heldout-gain" }, ...causes]);
  return finish("improved", causes);
}
