import { type Cell, comparable, flawless, indexes } from "./cell.js";
import { findLosses, resultOf, trialsToGuard } from "./guard.js";
import { movesIn, weightOf } from "./moves.js";
import { gainsInAll } from "./net.js";
import { savesTokens, worseThanWithout } from "./overall.js";
import type { Plan } from "./plan.js";
import { prove } from "./prove.js";
import { Trials } from "./trials.js";
import type { Ask, Cause, GateInput, GateResult, GuardResult } from "./types.js";

/** A gain on held-out cases is a second look at a proved change, so 5% is enough. */
const HELDOUT_THRESHOLD = 20;
/** A leaner candidate has no gain to set against a missed loss. */
const FULL_POWER = 5;
/** About what a clear fix pays to multiply its wealth by e. */
const TRIALS_PER_NAT = { steady: 2, varying: 5 };
/** A trade gains at least this many times what it loses. */
const TRADE_RATIO = 2;

export const mayBeGivenUp = ({ set, applies, critical }: Cell["given"]): boolean =>
  set !== "neighbour" && applies && !critical;

/** Decides whether a candidate is better beyond noise, with no loss that the guard can find. */
export function* decide(input: GateInput): Plan<Ask, GateResult> {
  const trials = new Trials(input);
  const inSet = (set: Cell["given"]["set"]) =>
    trials.cells.filter((cell) => cell.given.set === set && comparable(cell));
  const own = (): Cell[] => [...inSet("regression"), ...inSet("heldout")];
  const bet = { value: 1, pairs: 0, ...input.earlier, threshold: input.threshold };
  yield* trials.measure(inSet("regression"));
  const proof = yield* prove(trials, inSet("regression"), bet);
  const gained = proof.kind === "gain" || proof.kind === "spread";
  let guarded: GuardResult | undefined;
  let heldoutGain: boolean | null = null;
  const mended = (): Cell[] => [...new Set([...proof.cells, ...movesIn(own(), trials.steady).mended])];
  const gain = (): Cause => (proof.kind === "gain" ? { kind: "gain", cells: indexes(mended()) } : { kind: proof.kind });

  function finish(verdict: GateResult["verdict"], causes: Cause[], trade = false): GateResult {
    if (verdict !== "regressed") trials.haltOnUnevenErrors();
    const { halt, steady } = trials;
    const nats = Math.log(Math.max(1, bet.threshold / (bet.value || 1)));
    const toProve = Math.ceil(nats * TRIALS_PER_NAT[steady ? "steady" : "varying"]);
    return {
      verdict: halt ? "inconclusive" : verdict,
      causes: halt ? [halt] : causes,
      retried: guarded?.retried ?? [],
      skipped: guarded?.skipped ?? [],
      missable: halt ? null : (guarded?.missable ?? null),
      trialsToSettle: halt ? trialsToGuard(trials, toProve) : null,
      proof: { wealth: [bet.value], ...bet },
      heldoutGain: halt ? null : heldoutGain,
      trade: trade && !halt,
      steady,
    };
  }

  if (proof.kind === "unfinished") return finish("inconclusive", [gain()]);
  const leaner = !gained && input.mayBeLeaner === true && (yield* savesTokens(trials, own(), bet.threshold));
  const noGain: Cause[] = [gain(), ...(input.mayBeLeaner ? [{ kind: "no-saving" as const }] : [])];
  if (!gained && !leaner && !input.alwaysGuard) return finish("no-gain", noGain);

  const goOn = (broke: Cell[]): boolean => {
    const room = own().filter((cell) => !flawless(cell.base)).length;
    const fair = broke.every(({ given }) => mayBeGivenUp(given)) && room >= TRADE_RATIO * weightOf(broke, trials.cells);
    return gained && input.trades === true && fair;
  };
  const losses = yield* findLosses(trials, { strictness: leaner ? FULL_POWER : 1, goOn });
  guarded = resultOf(trials, losses);
  const weigh = (moved: Cell[]): number => weightOf(moved, trials.cells);
  const trade =
    losses.broke.length > 0 &&
    !losses.eroded &&
    goOn(losses.broke) &&
    weigh(mended()) + 1e-6 >= TRADE_RATIO * weigh(losses.broke);
  const lost = [...guarded.causes, ...(gained ? [gain()] : [])];
  if (guarded.verdict !== "held" && !trade)
    return finish(guarded.verdict === "regressed" ? "regressed" : "inconclusive", lost);
  if (!gained && !leaner) return finish("no-gain", noGain);
  if (gained && !(yield* gainsInAll(trials, own(), [...mended(), ...losses.broke], trade))) {
    return trade ? finish("regressed", lost) : finish("no-gain", [{ kind: "net-loss" }, gain()]);
  }
  if (yield* worseThanWithout(trials, own())) return finish("regressed", [{ kind: "worse-than-without" }, ...lost]);
  if (leaner) return finish("leaner", [{ kind: "saving" }]);

  const heldout = inSet("heldout");
  if (heldout.length > 0) heldoutGain = mended().some(({ given }) => given.set === "heldout");
  if (input.requireHeldoutGain) {
    const { kind } = yield* prove(trials, heldout, { value: 1, pairs: 0, threshold: HELDOUT_THRESHOLD }, "heldout");
    if (heldout.length > 0) heldoutGain = kind === "gain" || kind === "spread";
    if (!heldoutGain) return finish(trade ? "regressed" : "no-gain", [{ kind: "no-heldout-gain" }, ...lost]);
  }
  return trade ? finish("regressed", lost, true) : finish("improved", [gain()]);
}
