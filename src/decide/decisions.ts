import { changesBetween } from "../candidate/changes.js";
import { History } from "../candidate/history.js";
import { type Changes, isHarmNote, isQueued } from "../core/candidate.js";
import type { Emit } from "../core/events.js";
import type { BodyOf, VerdictRecord, WholeRecord } from "../core/record.js";
import { Ledger } from "../ledger/ledger.js";
import { deletedByHand, restoreStored } from "../ledger/restore.js";
import { citeTranscripts } from "../ledger/transcripts.js";
import { citedBy, isAltered, REPAIR, verifyLedger } from "../ledger/verify.js";
import { bindingsOf } from "../project/bindings.js";
import { commitDecision, DECISION_LOCK } from "../project/decision-commit.js";
import { Project } from "../project/project.js";
import { activeSkill, findVerdict, historyOf } from "../project/queue.js";
import { rebuiltStack, saveChanges, withChanges } from "../project/stored-changes.js";
import { RatchetError } from "../util/errors.js";
import { git } from "../util/git.js";
import { short } from "../util/hash.js";
import { withLock } from "../util/lock.js";
import { plural } from "../util/text.js";

const refuse = (problem: string, fix?: string): RatchetError => new RatchetError("refused", problem, { fix });

interface Adoption {
  id: string;
  reason: string;
  /** Overrules a verdict or an earlier decision, never a moved binding. */
  force: boolean;
  acceptTrade: boolean;
}

/** Makes a candidate's exact version active, with its ancestors. */
export function adopt(opened: Project, asked: Adoption, emit: Emit): Promise<WholeRecord<"adopt">> {
  const { id, reason, force, acceptTrade } = asked;
  return deciding(opened, async (project, by, head) => {
    const { root, ledger } = project;
    const history = historyOf(project);
    const verdict = findVerdict(history, id);
    const { candidate, trade } = verdict;
    const active = activeSkill(project, verdict.skill);
    if (isLive(history, verdict)) throw refuse(`${candidate} has already been adopted.`);
    if (verdict.verdict === "invalid")
      throw refuse(`${candidate} is invalid and was never tested. ${verdict.reasons.join(" ")}`);

    const objection = objectionTo(verdict, history);
    if (objection && !force) throw refuse(objection, "To adopt it all the same, add --force, which is recorded.");
    if (trade && !acceptTrade && !force) {
      throw refuse(
        `${candidate} is a trade: it mends ${plural(trade.gained.length, "case")} and gives up ${trade.lost.join(", ")}.`,
        "To take it, add --accept-trade. The record names the cases given up.",
      );
    }

    // A broken suite is named as that, and not as a changed one.
    if (active) await project.suite(active);
    const moved = history.moved(verdict, active ? await bindingsOf(project, active) : null);
    if (!active || moved.length > 0) {
      throw refuse(
        `The verdict on ${candidate} is stale. ${moved.map(({ message }) => message).join(" ")}`,
        `Run \`ratchet retest ${candidate}\`.`,
      );
    }

    const stack = history.pending(verdict, active.version);
    const version = rebuiltStack(ledger, active, stack);
    for (const step of stack) citeTranscripts(root, step.run, citedBy(ledger.open(step).detail.evidence));
    const changes = changesBetween(active.files, version.files);
    const candidates = stack.map((step) => step.candidate);
    const facts = { skill: active.name, candidates, by, reason, baseline: active.version, version: version.version };
    const forced = Boolean(objection || (trade && !acceptTrade));
    const record = ledger.draft({
      type: "adopt",
      ...facts,
      forced,
      changes: saveChanges(root, changes),
      ...revertedOf(history, active.name),
      ...(trade && { trade }),
    });
    const message = `Adopt ${candidates.join(", ")} for ${active.name}${forced ? " (forced)" : ""}\n\n${reason}${trade ? `\n\nGives up: ${trade.lost.join(", ")}` : ""}`;
    await commitDecision(root, { head, record, message, skill: { version, changes } });
    if (verdict.guardedIn && !objection) {
      const message = `${candidate} was checked for harm only as a part of its stack, up to ${verdict.guardedIn}, and not by itself.`;
      emit({ type: "note", level: "warning", message });
    }
    return record;
  });
}

export function reject(opened: Project, id: string, reason: string): Promise<WholeRecord<"reject">> {
  return deciding(opened, async (project, by, head) => {
    const history = historyOf(project);
    const verdict = findVerdict(history, id);
    const { candidate, skill } = verdict;
    const decision = history.decisions.get(candidate);
    if (isLive(history, verdict)) throw refuse(`${candidate} has been adopted.`, `Use \`ratchet rollback ${skill}\`.`);
    if (decision && decision.type !== "adopt")
      throw refuse(`${candidate} has already been ${decision.type === "reject" ? "rejected" : "rolled back"}.`);

    const record = project.ledger.draft({ ...rejectionOf(project, skill, [verdict]), by, reason });
    await commitDecision(project.root, { head, record, message: `Reject ${candidate} for ${skill}\n\n${reason}` });
    return record;
  });
}

/** Takes back the latest adoption that still stands. Again, it takes back the one before. */
export function rollback(opened: Project, name: string, reason: string): Promise<WholeRecord<"rollback">> {
  return deciding(opened, async (project, by, head) => {
    const { root, ledger } = project;
    const active = project.skill(name);
    const history = historyOf(project);
    if ([...history.unrecorded].some(({ skill }) => skill === active.name))
      throw refuse(
        `${active.name} holds a change whose adoption is not on record.`,
        "Run `ratchet ledger repair` first.",
      );
    const adoption = history.rulings.standing(active.name).at(-1);
    if (!adoption) throw refuse(`${active.name} has no adoption to roll back.`);
    if (adoption.version !== active.version) {
      const since = `${active.name} has been edited since ${short(adoption.version ?? "")} was adopted, and a rollback would lose that edit.`;
      throw refuse(since, "Undo the edit first, or change the skill by hand.");
    }

    const version = withChanges(root, active, adoption.changes, "before");
    const { candidates, hash: undoes } = adoption;
    const facts = { skill: active.name, candidates, by, reason, baseline: active.version, version: version.version };
    const record = ledger.draft({ type: "rollback", ...facts, undoes });
    const message = `Roll ${active.name} back to ${short(version.version)}\n\n${reason}`;
    await commitDecision(root, {
      head,
      record,
      message,
      skill: { version, changes: changesBetween(active.files, version.files) },
    });
    return record;
  });
}

/** What only --force overrules. */
function objectionTo(
  { candidate, verdict, trade, reasons, notes }: VerdictRecord,
  history: History,
): string | undefined {
  const decision = history.decisions.get(candidate);
  if (decision && decision.type !== "adopt")
    return `${candidate} was ${decision.type === "reject" ? "rejected" : "rolled back"} by ${decision.by}.`;
  if (!isQueued(verdict) && !trade) return `The verdict on ${candidate} is ${verdict}. ${reasons.join(" ")}`;
  return notes.find(isHarmNote);
}

function isLive(history: History, verdict: VerdictRecord): boolean {
  const decision = history.decisions.get(verdict.candidate);
  return history.unrecorded.has(verdict) || (decision?.type === "adopt" && !history.isReverted(decision));
}

/** Once the skill moves on, its bytes no longer show which adoptions git took back, so the next one names them. */
function revertedOf({ rulings }: History, skill: string): { reverted?: string[] } {
  const reverted = [...rulings.reverted].filter((each) => each.skill === skill).map((each) => each.hash);
  return reverted.length > 0 ? { reverted } : {};
}

/** The record of a stack that git brought into the skill at `commit`, as by a merge. */
export function adoptionOf(
  { ledger }: Project,
  stack: VerdictRecord[],
  commit: string,
): Omit<BodyOf<"adopt">, "by" | "reason"> {
  const [{ base: baseline }, { skill, version, trade }] = [stack[0], stack.at(-1)] as [VerdictRecord, VerdictRecord];
  const changes: Changes = {};
  for (const [path, change] of stack.flatMap((step) => Object.entries(ledger.open(step).detail.changes)))
    changes[path] = { ...change, before: (changes[path] ?? change).before };
  const facts = { skill, candidates: stack.map(({ candidate }) => candidate), baseline, version, changes, commit };
  const before = new History(ledger.records(), [{ name: skill, version: baseline }]);
  return { type: "adopt", ...facts, forced: false, ...(trade && { trade }), ...revertedOf(before, skill) };
}

export function rejectionOf(
  project: Project,
  skill: string,
  verdicts: VerdictRecord[],
): Omit<BodyOf<"reject">, "by" | "reason"> {
  const baseline = activeSkill(project, skill)?.version ?? null;
  const candidates = verdicts.map(({ candidate }) => candidate);
  const rejects = verdicts.map(({ version, change = null }) => ({ version, change }));
  return { type: "reject", skill, candidates, baseline, version: baseline, rejects };
}

function deciding<T>(opened: Project, work: (project: Project, by: string, head: string) => Promise<T>): Promise<T> {
  return withLock(opened.root, DECISION_LOCK, "recording a decision", async () => {
    const head = await opened.head();
    return work(await verified(opened), await identity(opened.root), head);
  });
}

/** A decision reads everything anew, and trusts only records that it has verified, never the index. */
export async function verified(opened: Project): Promise<Project> {
  const { root } = opened;
  const { records, findings, missing } = verifyLedger(root);
  const altered = findings.find(isAltered);
  if (altered) throw new RatchetError("refused", altered.message, altered);
  const project = new Project(opened, opened.config, new Ledger(root, records));
  project.cachesSuites = false;
  if (missing.length > 0) {
    // The decision's commit would make the loss last.
    const [file] = await deletedByHand(root);
    if (file) throw new RatchetError("refused", "This file has been deleted, and not by git.", { file, fix: REPAIR });
    await restoreStored(root, missing, project.skills);
  }
  return project;
}

export async function identity(root: string): Promise<string> {
  const ident = await git(root, ["var", "GIT_AUTHOR_IDENT"], { accept: [128] });
  if (ident.includes(">")) return ident.slice(0, ident.lastIndexOf(">") + 1);
  throw new RatchetError("input", "A decision records who made it, and git does not know who you are.", {
    fix: "Set `git config user.name` and `git config user.email`.",
  });
}
