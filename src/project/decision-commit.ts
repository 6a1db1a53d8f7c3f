import { existsSync, readdirSync, readFileSync, realpathSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { z } from "zod";
import { withOwnIndex } from "../candidate/branch.js";
import type { FileChange } from "../candidate/changes.js";
import type { WholeRecord } from "../core/record.js";
import type { Skill } from "../core/skill.js";
import { recordPath, writeRecord } from "../ledger/record-file.js";
import { messageOf, RatchetError } from "../util/errors.js";
import { bytesOf, removeTemporaries, type StoredFile, writeAtomic } from "../util/files.js";
import { entriesOf, git, literal } from "../util/git.js";
import { CANDIDATES, LEDGER, SCRATCH, scratchFolder } from "../util/layout.js";
import { tryLock } from "../util/lock.js";

export const DECISION_LOCK = "decision";
const INTENT = `${SCRATCH}/decision.json`;

const File = z
  .object({ encoding: z.enum(["utf8", "base64"]), content: z.string(), executable: z.boolean().optional() })
  .nullable();

/** Written before a decision touches anything, so that the next command can finish it or take it back. */
const Intent = z.object({
  head: z.string(),
  record: z.custom<WholeRecord>(),
  /** Paths are relative to the repository. */
  changes: z.array(z.object({ path: z.string(), before: File, after: File })),
  /** The skill's files that the commit takes. */
  paths: z.array(z.string()),
  undone: z.boolean(),
});
type Intent = z.infer<typeof Intent>;

export interface Decision {
  head: string;
  record: WholeRecord;
  message: string;
  /** The skill as it is to be, and how that differs from the files on disk. */
  skill?: { version: Skill; changes: FileChange[] };
}

/** Makes one commit of the skill, the record and the evidence, or leaves no trace. The caller holds the decision lock. */
export async function commitDecision(root: string, { head, record, message, skill }: Decision): Promise<void> {
  await requireNoMerge(root);
  const inRepository = (path: string): string => posix.join(skill?.version.path ?? "", path);
  const changes = skill?.changes.map((change) => ({ ...change, path: inRepository(change.path) })) ?? [];
  const intent: Intent = {
    head,
    record,
    changes,
    paths: skill ? await pathsOf(root, skill.version, changes) : [],
    undone: false,
  };
  scratchFolder(root);
  writeAtomic(join(root, INTENT), JSON.stringify(intent));
  try {
    move(root, intent, "after");
    await commit(root, intent, `${message.replaceAll("\0", "")}\n\n${trailerOf(intent)}\n`);
  } catch (error) {
    if (!(await isCommitted(root, intent))) {
      move(root, intent, "before", true);
      rmSync(join(root, INTENT));
      throw new RatchetError("refused", `Nothing was decided, because the commit failed. ${messageOf(error)}`, {
        cause: error,
      });
    }
  }
  await finish(root, intent);
}

/** Settles a decision that a crash interrupted. It is whole if its commit was made, and is taken back if not. */
export async function recoverDecision(root: string): Promise<void> {
  if (!existsSync(join(root, INTENT))) return;
  const release = tryLock(root, DECISION_LOCK);
  if (!release) return;
  try {
    const intent = Intent.parse(JSON.parse(readFileSync(join(root, INTENT), "utf8")));
    for (const { path } of intent.changes) removeTemporaries(dirname(targetOf(root, path)));
    if (await isCommitted(root, intent)) {
      if (intent.undone) move(root, intent, "after");
      await finish(root, intent);
    } else if (!intent.undone) {
      move(root, intent, "before");
      // Kept, because git may have outlived the crash in a slow hook and could still make the commit.
      writeAtomic(join(root, INTENT), JSON.stringify({ ...intent, undone: true }));
    }
  } finally {
    release();
  }
}

/** `git commit` runs the owner's hooks and signing. An index of our own keeps what they have staged out of it. */
function commit(root: string, { head, paths }: Intent, message: string): Promise<void> {
  return withOwnIndex(root, head, async (run) => {
    const specs = [LEDGER, CANDIDATES, ...paths].map(literal);
    const touched = await run([
      "ls-files",
      "-z",
      "--modified",
      "--others",
      "--exclude-standard",
      "--exclude=.ratchet-*.tmp",
      "--",
      ...specs,
    ]);
    await run(["update-index", "--add", "--remove", "-z", "--stdin"], touched);
    const tree = (await run(["write-tree"])).trim();
    await run(["commit", "--allow-empty", "--cleanup=whitespace", "--file=-"], message);

    const exact = [`${LEDGER}/files`, `${LEDGER}/trials`, ...paths].map(literal);
    const rewritten = entriesOf(await run(["diff-tree", "-r", "-z", "--name-only", tree, "HEAD", "--", ...exact]));
    if (rewritten.length === 0) return;
    await run(["update-ref", "-m", "ratchet: a hook changed the tested version", "HEAD", head]);
    throw new Error(
      `A commit hook rewrote ${rewritten.join(", ")}, so the commit would not hold the version that was tested.`,
    );
  });
}

/** The version's own files, edits that were never committed included, and the tracked ones that are gone. */
async function pathsOf(root: string, version: Skill, changes: FileChange[]): Promise<string[]> {
  const gone = entriesOf(await git(root, ["ls-files", "-z", "--deleted", "--", literal(version.path)]));
  const own = Object.keys(version.files).map((path) => posix.join(version.path, path));
  const linked = changes
    .map(({ path }) => posix.relative(root, targetOf(root, path)))
    .filter((path) => !path.startsWith("../"));
  return [...new Set([...own, ...gone, ...linked])];
}

async function finish(root: string, intent: Intent): Promise<void> {
  const specs = [LEDGER, CANDIDATES, ...intent.paths].map(literal);
  // Another git command may hold the index. The intent then stays, and the next command tries again.
  await git(root, ["reset", "--quiet", "HEAD", "--", ...specs]).then(
    () => rmSync(join(root, INTENT), { force: true }),
    () => undefined,
  );
}

/** Puts the files and the record in one state. Unless forced, it leaves a file that someone has edited since. */
function move(root: string, { changes, record }: Intent, to: "before" | "after", force = false): void {
  for (const change of changes) {
    const path = targetOf(root, change.path);
    const [expected, wanted] = to === "after" ? [change.before, change.after] : [change.after, change.before];
    if (holds(path, wanted) || !(force || holds(path, expected))) continue;
    if (wanted) writeAtomic(path, bytesOf(wanted), wanted.executable ? 0o755 : 0o644);
    else remove(path);
  }
  if (to === "after") writeRecord(root, record);
  else rmSync(join(root, recordPath(record)), { force: true });
}

function holds(path: string, file: StoredFile | null): boolean {
  return existsSync(path) ? file !== null && readFileSync(path).equals(bytesOf(file)) : file === null;
}

function remove(path: string): void {
  rmSync(path);
  if (readdirSync(dirname(path)).length === 0) rmdirSync(dirname(path));
}

/** A link is written through, not replaced. */
function targetOf(root: string, path: string): string {
  return existsSync(join(root, path)) ? realpathSync(join(root, path)) : join(root, path);
}

function trailerOf({ record }: Intent): string {
  return `Ratchet-Record: ${record.hash}`;
}

async function isCommitted(root: string, intent: Intent): Promise<boolean> {
  const messages = await git(root, ["log", "--format=%B", `${intent.head}..HEAD`], { accept: [128] });
  return messages.includes(trailerOf(intent));
}

export async function requireNoMerge(root: string): Promise<void> {
  const folder = (await git(root, ["rev-parse", "--absolute-git-dir"])).trim();
  const states = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];
  if (states.some((state) => existsSync(join(folder, state)))) {
    throw new RatchetError("refused", "Git is in the middle of a merge, a rebase or the like.", {
      fix: "Finish or abort it first.",
    });
  }
}
