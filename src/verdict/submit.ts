import { branchName, writeBranch } from "../candidate/branch.js";
import { changesBetween, patchOf } from "../candidate/changes.js";
import { writeFolder } from "../candidate/folder.js";
import { type Candidate, isQueued } from "../core/candidate.js";
import type { BodyOf, LedgerRecord } from "../core/record.js";
import type { Vetting } from "../improver/rules.js";
import { citeTranscripts } from "../ledger/transcripts.js";
import { citedBy } from "../ledger/verify.js";
import { saveChanges } from "../project/stored-changes.js";
import type { Run } from "../run/run.js";
import { GitError } from "../util/git.js";
import { hashOf, short } from "../util/hash.js";
import { oneLine } from "../util/text.js";
import { type Baseline, type Version, versionOf } from "./baseline.js";
import { type Gated, gateCandidate } from "./gating.js";

export interface Draft extends Pick<Candidate, "author" | "why" | "proposal" | "replaces"> {
  vetting: Vetting;
  /** Tells apart a run's drafts that are otherwise equal. */
  attempt?: number;
  /** Given when an existing candidate is tested again on the same base. */
  id?: string;
}

export interface Submitted {
  record: LedgerRecord<"verdict">;
  /** The candidate with its trials, for the loop to go on from. Null if it is invalid. */
  version: Version | null;
}

/** Makes a candidate of a change: gates it if it is valid, and records it whatever the verdict. */
export async function submit(run: Run, baseline: Baseline, base: Version, draft: Draft): Promise<Submitted> {
  const { root } = run.project;
  const { author, why, proposal, vetting } = draft;
  const { name, path } = base.skill;
  // The run's id keeps two clones from choosing one id, and lets a resumed run choose the same.
  const id = draft.id ?? short(hashOf([run.id, name, base.skill.version, vetting.skill?.version, draft.attempt]));
  const version = vetting.problems.length === 0 && vetting.skill ? versionOf(vetting.skill, id) : null;

  const trialsBefore = run.spent(name).trials;
  const { evidence, ...gated } = version
    ? await gateCandidate(run, baseline, base, version, author)
    : invalid(vetting.problems);
  const changes = vetting.skill ? changesBetween(base.skill.files, vetting.skill.files) : [];
  const body: BodyOf<"verdict"> = {
    type: "verdict",
    run: run.id,
    candidate: id,
    skill: name,
    parent: base.candidate,
    ...(draft.replaces && { replaces: draft.replaces }),
    base: base.skill.version,
    version: vetting.skill?.version ?? null,
    branch: version && (await branchFor(run, baseline, base, version, why)),
    ...gated,
    trials: run.spent(name).trials - trialsBefore,
    author,
    why,
    proposal,
    notes: vetting.notes,
    mode: "eval",
    bindings: run.bound(baseline.subject.bindings),
    sandbox: (await run.roles.sandbox()).kind,
    detail: { patch: await patchOf(path, changes), changes: version ? saveChanges(root, changes) : {}, evidence },
  };
  if (isQueued(body.verdict)) citeTranscripts(root, run.id, citedBy(evidence));
  writeFolder(root, body);
  // Last, so that a record never cites a file that a crash kept from being written.
  const record = run.record(body);
  run.emit({ type: "verdict", skill: name, id, verdict: body.verdict, reasons: body.reasons });
  return { record, version };
}

function invalid(problems: string[]): Gated {
  return {
    verdict: "invalid",
    reasons: problems,
    feedback: problems.join(" "),
    limits: [],
    proof: null,
    consulted: [],
    evidence: null,
  };
}

/** Adoption needs no branch, so a verdict that has been paid for is kept even if git refuses one. */
async function branchFor(
  run: Run,
  { active }: Baseline,
  base: Version,
  candidate: Version,
  why: string,
): Promise<string | null> {
  const { name } = base.skill;
  const branch = branchName(name, candidate.candidate ?? "");
  try {
    await writeBranch(run.project.root, {
      branch,
      parentBranch: base.candidate && branchName(name, base.candidate),
      active: active.skill,
      base: base.skill,
      candidate: candidate.skill,
      message: `Change ${name} (${candidate.candidate})\n\n${oneLine(why, 2000)}\n`,
    });
    return branch;
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    run.emit({ type: "note", level: "warning", message: `The branch ${branch} was not written. ${error.message}` });
    return null;
  }
}
