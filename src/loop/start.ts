// Where a skill's night starts: what the ledger says is queued, unfinished or stale.

import type { History } from "../candidate/history.js";
import { type Bindings, movedBindings } from "../core/bindings.js";
import { isQueued } from "../core/candidate.js";
import { type LedgerRecord, recordsOf, type VerdictRecord } from "../core/record.js";
import type { Skill } from "../core/skill.js";
import { Climb, type Idea, type Step } from "../night/climb.js";
import type { Project } from "../project/project.js";
import { queuedStack } from "../project/queue.js";
import { rebuilt } from "../project/stored-changes.js";
import type { SkillUnderTest } from "../project/under-test.js";
import type { Recorder } from "../run/recorder.js";
import type { Source } from "../run/source.js";
import type { Baseline, Version } from "../verdict/baseline.js";

/** Whether at most the skill's neighbours have changed. A proof of gain then stands, and only the guard is run again. */
export const onlyNeighboursMoved = (then: Bindings, now: Bindings): boolean =>
  movedBindings({ ...then, skill: now.skill }, now).every(({ binding }) => binding === "neighbour");

/** A climb on top of these queued candidates. */
export function climbFrom(run: Source & Recorder, baseline: Baseline, queued: VerdictRecord[]): Climb {
  const climb = new Climb(run, baseline, proofsOn(run.history, baseline.underTest));
  climb.ready = stepsOf(run.project, climb, climb.active, queued);
  return climb;
}

/** Candidates of the ledger as steps, each on top of the one before, under their own ids. */
export function stepsOf(project: Project, climb: Climb, below: Version, records: VerdictRecord[]): Step[] {
  const steps: Step[] = [];
  for (const record of records) {
    const base = steps.at(-1) ?? below;
    const { candidate: id, author, why, proposal, replaces, notes } = record;
    const vetting = { skill: rebuilt(project.ledger, base.skill, record), problems: [], notes };
    const draft = { id, author, why, proposal, replaces, vetting, proof: proofOf(record, climb.baseline.underTest) };
    steps.push({ ...climb.stepOf(base, draft), proved: record.proof !== null || !record.guardedIn });
  }
  return steps;
}

/** Under another suite or model, a proof starts anew. */
export function proofOf({ proof, bindings }: VerdictRecord, underTest: SkillUnderTest): VerdictRecord["proof"] {
  return proof && !onlyNeighboursMoved(bindings, underTest.bindings) ? { ...proof, pairs: 0 } : proof;
}

/** A skill's current queue, and on top of it the newest stack that is unfinished or stale. Both oldest first. */
export function openStacks(
  history: History,
  underTest: SkillUnderTest,
): { queued: VerdictRecord[]; carried: VerdictRecord[] } {
  const { skill, bindings } = underTest;
  const queued = queuedStack(history, underTest);
  const isOpen = (record: VerdictRecord): boolean =>
    history.isWaiting(record) ||
    (record.verdict === "inconclusive" &&
      !history.decisions.has(record.candidate) &&
      history.successor(record) === record);
  const needsWork = (record: VerdictRecord): boolean =>
    record.verdict === "inconclusive" || history.moved(record, bindings).length > 0;
  const chains = [...history.verdicts.values()]
    .filter((record) => record.skill === skill.name && isOpen(record) && needsWork(record))
    .map((record) => history.pending(record, skill.version))
    .filter((chain) => chain.length > queued.length && queued.every((record, at) => chain[at] === record))
    .map((chain) => chain.slice(queued.length))
    .filter((chain) => chain.every((record) => isOpen(record) && needsWork(record)));
  // The more of a chain that was proved, the more it is worth.
  const proved = (chain: VerdictRecord[]): number =>
    chain.filter(({ verdict, proof }) => isQueued(verdict) || proof).length;
  return { queued, carried: chains.sort((a, b) => proved(a) - proved(b)).at(-1) ?? [] };
}

/** The improver's changes that wait on a version which the skill no longer has, to be tried on the present one. */
export function outdatedIdeas(history: History, { name, version }: Skill): Idea[] {
  return [...history.verdicts.values()]
    .filter((record) => record.skill === name && record.author === "improver" && history.isWaiting(record))
    .filter((record) => history.pending(record, version).length === 0)
    .flatMap(({ proposal, candidate }) => (proposal ? { proposal, replaces: candidate, spare: true } : []));
}

/** How many proofs have been begun on the active version. Earlier releases did not number them, and count once a run. */
function proofsOn(records: LedgerRecord[], { skill }: SkillUnderTest): number {
  const isOn = (record: LedgerRecord<"verdict" | "loop">): boolean => record.bindings.skill === skill.version;
  const proofs = recordsOf(records, "verdict").filter((record) => isOn(record) && record.proof?.pairs);
  return Math.max(
    new Set(proofs.filter(({ proof }) => proof?.nth === undefined).map(({ run }) => run)).size,
    ...proofs.map(({ proof }) => proof?.nth ?? 0),
    ...recordsOf(records, "loop").map((record) => (isOn(record) ? (record.proofs ?? 0) : 0)),
  );
}
