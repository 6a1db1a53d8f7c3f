import { movedBindings } from "../core/bindings.js";
import { type Candidate, isQueued } from "../core/candidate.js";
import { type BodyOf, type LedgerRecord, recordsOf } from "../core/record.js";
import type { Skill } from "../core/skill.js";
import { decide } from "../gate/decide.js";
import { proofThreshold } from "../gate/threshold.js";
import type { GateInput } from "../gate/types.js";
import type { Run } from "../run/run.js";
import { hashOf } from "../util/hash.js";
import type { Baseline, Version } from "./baseline.js";
import { companyReasons } from "./company.js";
import { type Comparison, compare, consulted, guardSides } from "./compare.js";
import { evidenceOf, limitsOf } from "./evidence.js";
import { unexercised } from "./exercised.js";
import { feedbackOf, reasonsOf } from "./reasons.js";

type Recorded = BodyOf<"verdict">;
export type Gated = Pick<Recorded, "verdict" | "reasons" | "feedback" | "limits" | "proof" | "consulted"> &
  Pick<Recorded["detail"], "evidence">;

/** An improver's fix may come out a few words shorter. That is not worth the trials of a proof of leanness. */
const LEAST_SAVING = 40;

/** Puts a valid candidate through the gate. */
export async function gateCandidate(
  run: Run,
  baseline: Baseline,
  base: Version,
  candidate: Version,
  author: Candidate["author"],
): Promise<Gated> {
  const { subject, own, neighbours, bare, active } = baseline;
  const scope = subject.skill.name;
  const against = ({ skill, side }: Version): Comparison => ({
    changed: [[skill, candidate.skill]],
    cells: [...own, ...neighbours],
    base: side,
    candidate: candidate.side,
    bare: { cells: bare, side: active.side },
  });
  const comparison = against(base);
  const handwritten = author === "owner" || author === "agent";
  const settings = {
    ...stakes(run, baseline, base.skill, candidate.skill),
    requireHeldoutGain: run.project.config.gate.requireHeldoutGain,
    alwaysGuard: handwritten,
    mayBeLeaner: sizeOf(base.skill) - sizeOf(candidate.skill) >= (handwritten ? 1 : LEAST_SAVING),
  };
  const result = await compare(run, scope, comparison, (input) => decide({ ...input, ...settings }));
  let ending = {
    verdict: result.verdict,
    reasons: [...reasonsOf(result, comparison), ...(await companyReasons(run, result, comparison))],
    feedback: feedbackOf(result, comparison),
  };

  if (ending.verdict === "leaner") {
    const refusal = await unexercised(run, baseline, base, candidate.skill);
    if (run.stopped)
      ending = { ...ending, verdict: "inconclusive", reasons: ["The run was stopped before the gate had finished."] };
    else if (refusal)
      ending = { verdict: "no-gain", reasons: [`It saves tokens, but is not queued. ${refusal}`], feedback: refusal };
  }
  // Each step of a stack may lose a little unseen. Against the active skill those losses would add up.
  if (isQueued(ending.verdict) && base !== active) {
    const whole = against(active);
    const guarded = await guardSides(run, scope, whole);
    if (guarded.verdict !== "held") {
      const reasons = reasonsOf(guarded, whole).map((reason) => `Against the active skill: ${reason}`);
      reasons.push(...(await companyReasons(run, guarded, whole)));
      ending = { verdict: guarded.verdict, reasons, feedback: feedbackOf(guarded, whole) };
    }
  }

  const evidence = evidenceOf(result, comparison, own);
  const limits = limitsOf(evidence, baseline, comparison, await run.roles.sandbox());
  return { ...ending, evidence, limits, proof: result.proof, consulted: consulted(comparison) };
}

/** Trying again must not buy a verdict: a known pair goes on from its wealth, and each new sweep faces a higher bar. */
function stakes(
  run: Run,
  { subject }: Baseline,
  base: Skill,
  candidate: Skill,
): Pick<GateInput, "threshold" | "wealth"> {
  const { gate, budget } = run.project.config;
  const tested = recordsOf(run.history, "verdict").filter(
    (record) => record.base === base.version && record.proof?.pairs,
  );
  const now = run.bound(subject.bindings);
  const same = tested.findLast(
    ({ version, bindings }) =>
      version === candidate.version && movedBindings(bindings, { ...now, skill: bindings.skill }).length === 0,
  );
  if (same?.proof) return { threshold: same.proof.threshold, wealth: same.proof.wealth };
  return {
    threshold: proofThreshold({
      alpha: gate.alpha,
      attempts: budget.attempts,
      sweep: 1 + sweepsIn(tested, budget.attempts),
    }),
  };
}

/** An improver's run is one sweep. Single proposals make one for every `attempts` proofs that began anew. */
function sweepsIn(verdicts: LedgerRecord<"verdict">[], attempts: number): number {
  const runs = new Set(verdicts.filter((record) => record.author === "improver").map((record) => record.run));
  const singles = new Set(
    verdicts
      .filter((record) => record.author !== "improver")
      .map((record) => hashOf([record.version, record.bindings])),
  );
  return runs.size + Math.floor(singles.size / attempts);
}

function sizeOf(skill: Skill): number {
  return Object.values(skill.files).reduce((sum, file) => sum + file.content.length, 0);
}
