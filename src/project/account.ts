import { accountOf } from "../candidate/account/account.js";
import { namePattern } from "../candidate/account/discretion.js";
import type { Account, Conflict, Facts } from "../candidate/account/types.js";
import type { History } from "../candidate/history.js";
import type { Candidate } from "../core/candidate.js";
import { recordsOf, type VerdictRecord } from "../core/record.js";
import { loadTranscript } from "../ledger/transcripts.js";
import { suiteOrNull } from "./bindings.js";
import { screenOf } from "./heldout-screen.js";
import type { Project } from "./project.js";
import { candidatesOf, findVerdict, historyOf } from "./queue.js";

interface Options {
  /** For a pull request, a digest, or any other place that an improver could read. */
  hideHeldout?: boolean;
  /** Saves reading it again for each of many candidates. */
  history?: History;
}

/** A candidate's account, with the ancestors that adopting it would adopt too. */
export async function accountFor(
  project: Project,
  verdict: VerdictRecord,
  { hideHeldout = false, history = historyOf(project) }: Options = {},
): Promise<Account> {
  const { ledger, root } = project;
  const [{ state, moved }] = (await candidatesOf(project, [verdict], history)) as [Candidate];
  const waits = history.isWaiting(verdict);
  const successor = history.successor(verdict).candidate;
  const ancestors = waits ? history.stack(verdict).slice(0, -1) : [];
  const adopted = ancestors.findLastIndex(({ candidate }) => history.decisions.get(candidate)?.type === "adopt");
  return accountOf({
    verdict: ledger.open(verdict),
    now: {
      state,
      moved,
      notes: history.notesOn(verdict),
      decision: history.decisions.get(verdict.candidate) ?? null,
      replacedBy: successor === verdict.candidate ? null : successor,
    },
    below: ancestors.slice(adopted + 1).map((ancestor) => ledger.open(ancestor)),
    conflicts: waits ? conflictsOf(history, verdict) : [],
    run: recordsOf(ledger.records(), "run").findLast(({ run }) => run === verdict.run) ?? null,
    transcript: (hash) => loadTranscript(root, hash, verdict.run)?.transcript ?? null,
    quotes: hideHeldout ? (await screenOf(project)).quotes : undefined,
    hidden: hideHeldout
      ? await heldoutCases(project, [verdict.skill, ...Object.keys(verdict.bindings.neighbours)])
      : null,
  });
}

/** An account for each trade and for the top of each stack, which speaks for the changes below it. */
export async function waitingAccounts(
  project: Project,
  candidates: Candidate[],
  { hideHeldout = false }: Options = {},
): Promise<Account[]> {
  const history = historyOf(project);
  const waiting = candidates.filter(({ id }) => history.isWaiting(findVerdict(history, id)));
  const accounts: Account[] = [];
  for (const { id } of waiting.filter(({ id }) => !waiting.some(({ parent, trade }) => parent === id && !trade))) {
    accounts.push(await accountFor(project, findVerdict(history, id), { hideHeldout, history }));
  }
  return accounts;
}

/** Takes the names of held-out cases out of a sentence that will be posted. */
export async function heldoutMask(project: Project): Promise<(text: string) => string> {
  const named = namePattern(
    await heldoutCases(
      project,
      project.skills.map(({ name }) => name),
    ),
  );
  return (text) => text.replace(named, "a held-out case");
}

/** The latest conflict with each set of other skills. */
function conflictsOf(history: History, verdict: VerdictRecord): Conflict[] {
  const all = history.conflictsOf(verdict).map(({ candidates, reasons }) => ({
    own: candidates.find(({ skill }) => skill === verdict.skill)?.id ?? verdict.candidate,
    others: candidates
      .filter(({ skill }) => skill !== verdict.skill)
      .map(({ id, skill }) => ({ id, skill, adopted: history.decisions.get(id)?.type === "adopt" })),
    reasons,
  }));
  return [...new Map(all.map((each) => [each.others.map(({ skill }) => skill).join(), each])).values()];
}

async function heldoutCases(project: Project, names: string[]): Promise<NonNullable<Facts["hidden"]>> {
  const hidden: NonNullable<Facts["hidden"]> = [];
  for (const skill of project.skills.filter(({ name, valid }) => valid && names.includes(name))) {
    for (const { id, set, input } of (await suiteOrNull(project, skill))?.cases ?? []) {
      if (set === "heldout") hidden.push({ skill: skill.name, id, input });
    }
  }
  return hidden;
}
