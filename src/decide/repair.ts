import { rmSync } from "node:fs";
import { join } from "node:path";
import { clashFindings, type History } from "../candidate/history.js";
import type { Finding } from "../core/finding.js";
import { recordsOf, type WholeRecord } from "../core/record.js";
import { recordText } from "../core/record-text.js";
import { Ledger } from "../ledger/ledger.js";
import { deletedByHand, lostRecords, restoreFiles, restoreStored } from "../ledger/restore.js";
import { deletedRecords, isAltered, recordKey, verifyLedger } from "../ledger/verify.js";
import { commitDecision, DECISION_LOCK, requireNoMerge } from "../project/decision-commit.js";
import { Project } from "../project/project.js";
import { activeSkill, findVerdict, historyOf } from "../project/queue.js";
import { skillAt } from "../project/snapshot.js";
import { RatchetError } from "../util/errors.js";
import { git, lastCommit, literal } from "../util/git.js";
import { withLock } from "../util/lock.js";
import { plural } from "../util/text.js";
import { adoptionOf, identity } from "./decisions.js";

export interface Repair {
  /** What was found and done, in sentences. */
  done: string[];
  /** What only a person can settle. */
  findings: Finding[];
  record: WholeRecord<"repair"> | null;
}

interface Choice {
  /** The candidates of clashes whose change is to stay. */
  keep: string[];
  reason?: string;
}

/** Squares the ledger with what git did. It adds files and records, and never changes one. */
export function repairLedger(opened: Project, { keep, reason }: Choice): Promise<Repair> {
  const { root } = opened;
  const reread = (): Project => new Project(opened, opened.config, new Ledger(root, verifyLedger(root).records));
  return withLock(root, DECISION_LOCK, "recording a decision", async () => {
    const [head, by] = [await opened.head(), await identity(root)];
    await requireNoMerge(root);
    const altered = verifyLedger(root).findings.filter(isAltered);
    if (altered.length > 0)
      return { done: [], findings: await Promise.all(altered.map((each) => withUndoing(root, each))), record: null };
    const overrules = overruledBy(historyOf(reread()), keep);

    const { restored, gone, dropped } = await recover(opened);
    const project = reread();
    const adoptions = await recordAdoptions(project, head, by);
    const noted = new Set(recordsOf(project.ledger.records(), "repair").flatMap((record) => record.reverted));
    const reverted = [...historyOf(project).rulings.reverted].filter(({ hash }) => !noted.has(hash));
    const done = [
      restored.length > 0 && `Brought ${plural(restored.length, "file")} back from git's history.`,
      ...dropped.map((record) => `Git left this decision out, so it does not hold here: ${recordText(record)}`),
      gone.length > dropped.length && `Noted ${plural(gone.length - dropped.length, "file")} as gone from git.`,
      ...reverted.map(({ skill, candidates }) => `Noted that ${skill} no longer holds ${candidates.join(", ")}.`),
      ...adoptions.map((record) => `Recorded what git brought in: ${recordText(record)}`),
      keep.length > 0 && `Kept ${keep.join(", ")} against the decision to turn it down.`,
    ].filter((line) => typeof line === "string");

    const facts = { by, restored, gone, overrules, reverted: reverted.map(({ hash }) => hash) };
    const record =
      done.length > 0 ? project.ledger.draft({ type: "repair", ...facts, reason: reason ?? done.join(" ") }) : null;
    if (record) await commitDecision(root, { head, record, message: `Repair the ledger\n\n${record.reason}` });
    return { done, findings: clashFindings(historyOf(reread())), record };
  });
}

function overruledBy(history: History, keep: string[]): string[] {
  return keep.flatMap((id) => {
    const verdict = findVerdict(history, id);
    const refusals = history.rulings.allAgainst(verdict);
    if (history.clashes.some(({ refusal }) => refusals.includes(refusal))) return refusals.map(({ hash }) => hash);
    throw new RatchetError("input", `No decisions clash over ${verdict.candidate}.`);
  });
}

/** Evidence comes back. A decision does not, since taking its commit out is how a person takes it back. */
async function recover({
  root,
  skills,
}: Project): Promise<{ restored: string[]; gone: string[]; dropped: WholeRecord[] }> {
  const restored = await restoreFiles(root, await deletedByHand(root));
  const missingNow = async (): Promise<string[]> => {
    const { records, missing } = verifyLedger(root);
    const deleted = (await deletedRecords(root, records)).flatMap(({ file }) => (file ? recordKey(file) : []));
    return [...new Set([...missing, ...deleted])];
  };
  const lost = await lostRecords(root, await missingNow());
  const isDecision = ({ type }: WholeRecord): boolean => ["adopt", "reject", "rollback", "repair"].includes(type);
  const evidence = [...lost].flatMap(([file, record]) => (isDecision(record) ? [] : file));
  restored.push(...(await restoreFiles(root, evidence)));
  const { missing } = verifyLedger(root);
  restored.push(...(await restoreStored(root, missing, skills)), ...(await restoreFiles(root, missing)));

  // Git's last copy may itself have been altered.
  const unsound = verifyLedger(root).findings.flatMap((each) => (isAltered(each) && each.file) || []);
  for (const file of unsound.filter((each) => restored.includes(each))) rmSync(join(root, file));
  const gone = await missingNow();
  const dropped = [...lost].flatMap(([file, each]) => (isDecision(each) && gone.includes(recordKey(file)) ? each : []));
  return { restored: restored.filter((file) => !unsound.includes(file)), gone, dropped };
}

/** A candidate that git merged into a skill is adopted by whoever last committed to the skill. */
async function recordAdoptions(project: Project, head: string, repairer: string): Promise<WholeRecord<"adopt">[]> {
  const history = historyOf(project);
  const records: WholeRecord<"adopt">[] = [];
  for (const name of new Set([...history.unrecorded].map(({ skill }) => skill))) {
    const skill = activeSkill(project, name);
    const top = [...history.unrecorded].findLast(({ version }) => version === skill?.version);
    if (!skill || !top) continue;
    const isCommitted = (await skillAt(project, head, skill.path))?.version === skill.version;
    const byHand = { commit: head, by: repairer, reason: "Put in by hand" };
    const { commit, by, reason } = isCommitted ? await lastCommit(project.root, skill.path) : byHand;
    const stack = history.stack(top).filter((step) => history.unrecorded.has(step));
    records.push(project.ledger.append({ ...adoptionOf(project, stack, commit), by, reason }));
  }
  return records;
}

async function withUndoing(root: string, finding: Finding): Promise<Finding> {
  const { file = "" } = finding;
  const added = (await git(root, ["log", "-1", "--diff-filter=A", "--format=%h", "--", literal(file)])).trim();
  const undo = added ? `Put it back with \`git restore --source=${added} ${file}\`, or delete it` : "Delete it";
  return { ...finding, fix: `${undo}, and run this again.` };
}
