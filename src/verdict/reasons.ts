import { armLabel, errorText, score, whole } from "../core/format.js";
import { rate, scoreOf } from "../gate/count.js";
import type { Cause, GateResult, GuardResult } from "../gate/types.js";
import type { Cell } from "../project/under-test.js";
import { costOf } from "../run/summary.js";
import { listed, plural } from "../util/text.js";
import type { Comparison } from "./compare.js";

/** What any of the gate's procedures found. */
export type Result = Pick<GuardResult, "causes"> &
  Partial<Omit<GuardResult, "verdict"> & Pick<GateResult, "proof" | "heldoutGain">>;

/** Why the gate ended as it did, for the owner. It names held-out cases, so it must never reach an improver. */
export function reasonsOf(result: Result, comparison: Comparison): string[] {
  const settle = result.trialsToSettle ? [`About ${plural(result.trialsToSettle, "more trial")} would settle it.`] : [];
  return [...result.causes.map((cause) => sentence(cause, comparison)), ...settle];
}

/** The reason as an improver may hear it. A cause that held-out cases had any part in is only "dropped". */
export function feedbackOf(result: Result, comparison: Comparison): string {
  const told = result.causes.flatMap((cause) => {
    if (cause.kind === "screened-out") return "The failing cases still failed with it.";
    if (cause.kind === "unproved") return "It did not make the failing cases pass reliably.";
    if (cause.kind !== "broke" && cause.kind !== "gain") return [];
    const visible = cause.cells.filter((index) => comparison.cells[index]?.name.set === "regression");
    return visible.length > 0
      ? `It ${cause.kind === "gain" ? "mended" : "broke"} ${movesOf(visible, comparison)}.`
      : [];
  });
  const explained = told.some((sentence) => !sentence.startsWith("It mended"));
  return [...told, ...(explained ? [] : ["The gate dropped it."])].join(" ");
}

function sentence(cause: Cause, comparison: Comparison): string {
  const { cells, base, candidate } = comparison;
  switch (cause.kind) {
    case "gain":
      return `It improved ${movesOf(cause.cells, comparison) || "the pass rate"}.`;
    case "spread":
      return "It passes a little more often on many cases.";
    case "broke":
      return `It broke ${movesOf(cause.cells, comparison)}.`;
    case "errors": {
      const errored = cause.cells.flatMap((index) => cells[index] ?? []);
      const error = errored
        .flatMap((cell) => [...candidate.trials(cell), ...base.trials(cell)])
        .find((trial) => trial.error);
      const where = listed([...new Set(errored.map((cell) => labelOf(cell, comparison)))]);
      return `Errors kept ${where || "it"} from being tested. ${errorText(error?.error?.message ?? "")}`.trim();
    }
    case "saving": {
      const shared = cells.filter((cell) => candidate.trials(cell).length > 0);
      const [before, after] = [base, candidate].map((variant) => whole(costOf(variant, shared).tokens));
      return `It keeps every case and saves tokens: ${before} a trial before, ${after} after.`;
    }
    default:
      return PLAIN[cause.kind];
  }
}

const PLAIN = {
  loads: "It makes the agent load the skill, so that a change to the instructions can help.",
  "nothing-failing": "No regression case fails without it, so there is no gain to prove.",
  "screened-out": "The failing cases still fail with it.",
  unproved: "Any gain was too small to tell from chance.",
  unfinished:
    "It seems to gain a little on many cases, which takes many trials to prove. The next run goes on with it.",
  "net-loss": "What it gains on some cases, it may lose on the others.",
  eroded: "It lowers the pass rate a little on many cases.",
  "worse-than-without": "It does clearly worse than no skill at all.",
  "no-heldout-gain": "No gain showed on held-out cases, which gate.requireHeldoutGain demands.",
  "no-saving": "No saving of tokens was proved.",
  budget: "The run stopped before its tests were done. The next run goes on with it.",
};

function movesOf(indexes: number[], comparison: Comparison): string {
  const { cells, base, candidate } = comparison;
  const moves = indexes
    .flatMap((index) => cells[index] ?? [])
    .map((cell) => {
      const [before, after] = [base.tally(cell), candidate.tally(cell)];
      const inChecks = after.checks && Math.abs(rate(after) - rate(before)) < 0.4;
      const [from, to] = [before, after].map((tally) =>
        inChecks ? `${Math.round(100 * scoreOf(tally))}%` : score(tally),
      );
      return `${labelOf(cell, comparison)} (${armLabel(cell.name)}: ${from} to ${to}${inChecks ? " of its checks" : ""})`;
    });
  return listed(moves, 6);
}

function labelOf({ name }: Cell, { changed }: Comparison): string {
  const own = changed.length === 1 && changed[0]?.[0].name === name.skill;
  return `${own ? "" : `${name.skill}'s `}${name.set === "heldout" ? "held-out " : ""}${name.case}`;
}
