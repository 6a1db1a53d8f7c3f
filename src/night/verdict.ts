import { isQueued, type Trade } from "../core/candidate.js";
import type { Skill } from "../core/skill.js";
import { indexes, toCells } from "../gate/cell.js";
import { scoreOf } from "../gate/count.js";
import { decide } from "../gate/decide.js";
import { movesIn } from "../gate/moves.js";
import { proofThreshold } from "../gate/threshold.js";
import type { Cause } from "../gate/types.js";
import { compare, gateCells, guardChange } from "../verdict/compare.js";
import { conflictReasons } from "../verdict/conflict-reasons.js";
import { unexercised } from "../verdict/exercised.js";
import { reasonsOf } from "../verdict/reasons.js";
import { recheckFailures } from "../verdict/recheck.js";
import type { Climb, GateFinding, Ruling, Step } from "./climb.js";

/** An improver's fix may come out a few words shorter. That is not worth the trials of a proof of leanness. */
const LEAST_SAVING = 40;

/** Proves a step, with all that lies between it and the climb's floor, and guards it on the skill's own cases. */
export function verdictOn(climb: Climb, step: Step): Promise<Ruling> {
  return climb.spending(step, async () => {
    const ruling = await proveAndGuard(climb, step);
    if (ruling.verdict === "leaner") return requireExercised(climb, ruling);
    return isQueued(ruling.verdict) ? againstActive(climb, ruling) : ruling;
  });
}

async function proveAndGuard(climb: Climb, step: Step): Promise<Ruling> {
  const { source, floor } = climb;
  const { gate } = source.config;
  const { author, proof: stored } = step.draft;
  // Trying again must not buy a verdict: a known pair goes on from its wealth, and each new one faces a higher bar.
  const earlier =
    stored?.pairs && (stored.against ?? step.base.skill.version) === floor.skill.version ? stored : undefined;
  const nth = earlier?.nth ?? climb.proofs + 1;
  const handwritten = author === "owner" || author === "agent";
  const comparison = climb.comparison(floor, step);
  await recheckFailures(source, climb.name, comparison);
  const result = await compare(source, climb.name, comparison, (input) =>
    decide({
      ...input,
      threshold: proofThreshold(gate.alpha, nth),
      earlier: earlier && { value: earlier.value, pairs: earlier.pairs },
      trades: gate.offerTrades,
      requireHeldoutGain: gate.requireHeldoutGain,
      alwaysGuard: handwritten,
      mayBeLeaner: sizeOf(floor.skill) - sizeOf(step.skill) >= (handwritten ? 1 : LEAST_SAVING),
    }),
  );
  if (result.proof.pairs > 0 || result.verdict === "leaner") climb.proofs = Math.max(climb.proofs, nth);
  const proof = { ...result.proof, nth, ...(step.base !== floor && { against: floor.skill.version }) };
  const finding = { result, comparison };
  const ruling = climb.rule(step, result.verdict, finding, { proof, ...(result.trade && { trade: tradeOf(finding) }) });
  ruling.reasons.push(...(await conflictReasons(source, result, comparison)));
  return ruling;
}

async function requireExercised(climb: Climb, ruling: Ruling): Promise<Ruling> {
  const { step, finding, proof } = ruling;
  const refusal = await unexercised(climb.source, climb.baseline, climb.floor, step.skill);
  if (climb.source.stopped && finding) {
    return climb.rule(step, "inconclusive", { ...finding, result: { causes: [{ kind: "budget" }] } }, { proof });
  }
  if (!refusal) return againstActive(climb, ruling);
  const reasons = [`It saves tokens, but is not queued. ${refusal}`];
  return climb.rule(step, "no-gain", finding, { proof, reasons, feedback: refusal });
}

/** Each proved part of a stack may lose a little unseen, and against the active skill those losses would add up. */
async function againstActive(climb: Climb, ruling: Ruling): Promise<Ruling> {
  const { step, proof, finding } = ruling;
  if (climb.floor === climb.active) return ruling;
  const comparison = climb.comparison(climb.active, step);
  const guarded = await guardChange(climb.source, climb.name, comparison);
  if (guarded.verdict !== "held") {
    const reasons = reasonsOf(guarded, comparison).map((reason) => `Against the active skill: ${reason}`);
    return climb.rule(step, guarded.verdict, { result: guarded, comparison }, { proof, reasons });
  }
  // The owner adopts the whole stack, so its evidence is against the active skill.
  const { mended } = movesIn(toCells(gateCells(climb.source, comparison)), climb.steady);
  const proved = finding?.result.causes.flatMap((cause) => (cause.kind === "gain" ? cause.cells : [])) ?? [];
  const causes: Cause[] = [{ kind: "gain", cells: [...new Set([...indexes(mended), ...proved])] }];
  climb.amend(step, { finding: { result: { ...finding?.result, ...guarded, causes }, comparison } });
  return ruling;
}

/** The cases that a finding names as mended, or as broken. */
export function casesIn({ result, comparison }: GateFinding, kind: "gain" | "broke", set?: "regression"): string[] {
  const cells = result.causes.flatMap((cause) => (cause.kind === kind ? cause.cells : []));
  const names = cells.flatMap((index) => comparison.cells[index]?.name ?? []);
  return [...new Set(names.filter((name) => !set || name.set === set).map((name) => name.case))];
}

/** A case that gives up one check and mends more is in both lists. */
function tradeOf(finding: GateFinding): Trade {
  const { cells, base, candidate } = finding.comparison;
  const lost = casesIn(finding, "broke");
  const rose = (id: string): boolean =>
    cells.every((cell) => cell.name.case !== id || scoreOf(candidate.tally(cell)) > scoreOf(base.tally(cell)));
  return { gained: casesIn(finding, "gain").filter((id) => !lost.includes(id) || rose(id)), lost };
}

function sizeOf(skill: Skill): number {
  return Object.values(skill.files).reduce((sum, file) => sum + file.content.length, 0);
}
