// Writes what a night has found: branches, candidate folders, and the records of verdicts and joint guards.

import { type BranchRequest, branchName, writeBranches } from "../candidate/branch.js";
import { changesBetween, patchOf } from "../candidate/changes.js";
import { writeFolder } from "../candidate/folder.js";
import { boundHash } from "../core/bindings.js";
import { isQueued } from "../core/candidate.js";
import type { Evidence } from "../core/evidence.js";
import type { BodyOf, LedgerRecord, VerdictRecord } from "../core/record.js";
import { citeTranscripts } from "../ledger/transcripts.js";
import { citedBy } from "../ledger/verify.js";
import type { Climb, Ruling, Step } from "../night/climb.js";
import type { Entry, LibraryVerdict, Neighbour } from "../night/library.js";
import { withLoaded } from "../project/bindings.js";
import { countChecks } from "../project/criteria.js";
import type { Project } from "../project/project.js";
import { saveChanges } from "../project/stored-changes.js";
import type { Recorder } from "../run/recorder.js";
import type { Run } from "../run/run.js";
import type { Source } from "../run/source.js";
import { GitError } from "../util/git.js";
import { oneLine } from "../util/text.js";
import { consulted } from "../verdict/compare.js";
import { comparedCells, evidenceOf, limitsOf } from "../verdict/evidence.js";
import { reasonsOf } from "../verdict/reasons.js";

/** A night's guards of the library: that of the queue, and that of the offers. */
export interface Guards {
  neighbours: Neighbour[];
  verdicts: LibraryVerdict[];
}

/** Records every ruling of these climbs, and then what was guarded together. */
export async function recordNight(
  run: Run,
  climbs: Climb[],
  guards: Guards,
): Promise<{ verdicts: Map<Climb, VerdictRecord[]>; joints: LedgerRecord<"joint">[] }> {
  const comparisons = guards.verdicts.flatMap((verdict) => verdict.guards.map(({ comparison }) => comparison));
  const loaded = comparisons.flatMap(({ cells, candidate }) =>
    cells.flatMap((cell) => candidate.trials(cell).flatMap((trial) => trial.loaded ?? [])),
  );
  // The library's held-out cases were consulted once, so the first record that rests on its guard counts them.
  const worn = [...new Set(comparisons.flatMap(consulted))];
  const requests = climbs.flatMap((climb) =>
    [...climb.rulings.values()].flatMap(({ verdict, step }) => (verdict === "invalid" ? [] : branchOf(climb, step))),
  );
  const branches = await written(run, requests);
  const context = { run, guards, branches, loaded: [...new Set(loaded)], wear: () => worn.splice(0) };

  const verdicts = new Map<Climb, VerdictRecord[]>();
  for (const climb of climbs) {
    const records: VerdictRecord[] = [];
    for (const ruling of climb.rulings.values()) records.push(await recordRuling(context, climb, ruling));
    verdicts.set(climb, records);
  }
  const joint = (entries: Entry[], verdict: "held" | "regressed", reasons: string[]): LedgerRecord<"joint"> => {
    const tops = entries.map(({ steps }) => steps.at(-1) as Step);
    const candidates = tops.map(({ candidate, skill }) => ({
      id: candidate,
      skill: skill.name,
      version: skill.version,
    }));
    return run.record({ type: "joint", run: run.id, candidates, verdict, reasons, consulted: context.wear() });
  };
  const joints = guards.verdicts.flatMap(({ held, conflicts }) => [
    ...held
      .map((group) => group.filter((entry) => neighboursIn(guards, entry.active.name, group).length > 0))
      .flatMap((group) => (group.length > 1 ? joint(group, "held", []) : [])),
    ...conflicts.map(({ entries, loss }) => joint(entries, "regressed", reasonsOf(loss.result, loss.comparison))),
  ]);
  return { verdicts, joints };
}

function neighboursIn({ neighbours }: Guards, skill: string, group: Entry[]): Entry[] {
  const shipsWith = neighbours.find(({ name }) => name === skill)?.shipsWith;
  return group.filter(({ active }) => active.name !== skill && shipsWith?.has(active.name));
}

interface Context {
  run: Run;
  guards: Guards;
  branches: string[];
  loaded: string[];
  wear: () => string[];
}

async function recordRuling(context: Context, climb: Climb, ruling: Ruling): Promise<VerdictRecord> {
  const { run, guards } = context;
  const { project } = run;
  const { baseline, name } = climb;
  const { step, verdict, reasons, feedback, finding, trade, guardedIn } = ruling;
  const { author, why, proposal, replaces, vetting } = step.draft;
  const valid = verdict !== "invalid";
  const open = isQueued(verdict) || trade !== undefined;
  const changes = vetting.skill ? changesBetween(step.base.skill.files, vetting.skill.files) : [];
  const sandbox = await run.roles.sandbox();
  const others = guards.neighbours.filter(
    (other) => other.name !== name && other.shipsWith.has(name) && other.cells.length > 0,
  );
  const evidence = finding && fullEvidence(run.project, climb, ruling, open ? others : []);
  const guarded = new Set(others.map((other) => other.name));
  const loaded = baseline.own.flatMap((cell) => step.variant.trials(cell).flatMap((trial) => trial.loaded ?? []));
  const bindings = run.bound(baseline.underTest.bindings);

  const body: BodyOf<"verdict"> = {
    type: "verdict",
    run: run.id,
    candidate: step.candidate,
    skill: name,
    parent: step.base.candidate,
    ...(replaces && { replaces }),
    base: step.base.skill.version,
    version: vetting.skill?.version ?? null,
    branch: context.branches.find((branch) => branch === branchName(name, step.candidate)) ?? null,
    verdict,
    reasons,
    feedback,
    limits: finding && evidence ? limitsOf(evidence, baseline, finding.comparison, guarded, sandbox) : [],
    proof: ruling.proof ?? null,
    consulted: [
      ...consulted({ cells: baseline.own, candidate: step.variant }),
      ...(open || ruling.harm ? context.wear() : []),
    ],
    trials: step.trials,
    author,
    why,
    proposal,
    notes: vetting.notes,
    mode: "eval",
    ...(trade && { trade }),
    ...(open && guardedIn && { guardedIn }),
    ...(open && guardedWith(guards, climb, step)),
    bindings: open ? withLoaded(project, bindings, [...loaded, ...context.loaded]) : bindings,
    sandbox: sandbox.kind,
    detail: {
      patch: await patchOf(step.base.skill.path, changes),
      changes: valid ? saveChanges(project.root, changes) : {},
      evidence,
    },
  };
  // A stack that goes on from a fresh clone will want its answers for the owner.
  if (open || (verdict === "inconclusive" && evidence)) citeTranscripts(project.root, run.id, citedBy(evidence));
  writeFolder(project.root, body);
  // Last, so that a record never cites a file that a crash kept from being written.
  const record = run.record(body);
  if (!ruling.announced) run.emit({ type: "verdict", skill: name, id: step.candidate, verdict, reasons });
  return record;
}

function fullEvidence(
  project: Project,
  { baseline }: Climb,
  { finding, harm }: Ruling,
  others: Neighbour[],
): Evidence | null {
  if (!finding) return null;
  const evidence = evidenceOf(finding.result, finding.comparison, baseline.own);
  const harmed = harm ? comparedCells(harm.result, harm.comparison).filter(({ mark }) => mark === "broke") : [];
  const cases = others.reduce((sum, { cells }) => sum + new Set(cells.map((cell) => cell.case)).size, 0);
  return {
    ...evidence,
    cells: [...evidence.cells, ...harmed],
    ...(others.length > 0 && { neighbours: { skills: others.length, cases } }),
    checks: countChecks(project, baseline.own),
  };
}

/** The neighbours that had a stack of their own in the same guard. The bindings name the active version of all. */
function guardedWith(guards: Guards, { name }: Climb, step: Step): Pick<VerdictRecord, "guardedWith"> {
  const group = guards.verdicts
    .flatMap(({ held }) => held)
    .find((entries) => entries.some(({ steps }) => steps.includes(step)));
  const beside = neighboursIn(guards, name, group ?? []).map(({ active, steps }) => [
    active.name,
    [active, steps.at(-1)?.skill ?? active].map(({ version }) => boundHash(version)),
  ]);
  return beside.length > 0 ? { guardedWith: Object.fromEntries(beside) } : {};
}

function branchOf({ name, active }: Climb, { base, candidate, skill, draft }: Step): BranchRequest {
  return {
    branch: branchName(name, candidate),
    parentBranch: base.candidate && branchName(name, base.candidate),
    active: active.skill,
    base: base.skill,
    candidate: skill,
    message: `Change ${name} (${candidate})\n\n${oneLine(draft.why, 2000)}\n`,
  };
}

/** Gives those that git took. Adoption needs no branch, so a verdict that has been paid for is kept even if git refuses one. */
async function written(run: Source & Recorder, requests: BranchRequest[]): Promise<string[]> {
  const branches = requests.map(({ branch }) => branch);
  try {
    await writeBranches(run.project.root, requests);
    return branches;
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    const taken: string[] = [];
    if (requests.length > 1) for (const request of requests) taken.push(...(await written(run, [request])));
    else
      run.emit({ type: "note", level: "warning", message: `The branch ${branches} was not written. ${error.message}` });
    return taken;
  }
}
