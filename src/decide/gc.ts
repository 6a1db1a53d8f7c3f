import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { dropTranscripts } from "../ledger/transcripts.js";
import { readLines } from "../ledger/trial-file.js";
import { DECISION_LOCK } from "../project/decision-commit.js";
import type { Project } from "../project/project.js";
import { historyOf } from "../project/queue.js";
import { git } from "../util/git.js";
import { scratchFolder } from "../util/layout.js";
import { withLock } from "../util/lock.js";

export interface Collected {
  transcripts: number;
  bytes: number;
  branches: string[];
}

const DAY_MS = 86_400_000;

/** Frees what no record needs. It never touches the ledger. */
export async function collectGarbage(project: Project, keepDays: number): Promise<Collected> {
  const { root } = project;
  const runs = scratchFolder(root, "runs");
  const pointers = readdirSync(runs).filter((name) => !name.startsWith("."));
  // A run that can be resumed still has to show its failures to the improver.
  const open = pointers.map((name) => readFileSync(join(runs, name), "utf8"));
  const needed = new Set(
    open.flatMap((run) => readLines(root, run)).map((line) => (line.type === "trial" ? line.transcript : null)),
  );
  const since = Date.now() - keepDays * DAY_MS;

  // Refuses while a run is going on, since that may at any time cite a transcript that it saved earlier.
  for (const run of open) await withLock(root, `run-${run}`, "running trials", async () => {});
  const { count, bytes } = dropTranscripts(root, (hash, written) => needed.has(hash) || written > since);
  await withLock(root, DECISION_LOCK, "recording a decision", async () =>
    rmSync(scratchFolder(root, "tmp"), { recursive: true }),
  );
  return { transcripts: count, bytes, branches: await dropBranches(project, since) };
}

/** A branch that someone has committed to, or has checked out, is theirs and stays. */
async function dropBranches(project: Project, since: number): Promise<string[]> {
  const history = historyOf(project);
  const finished = [...history.verdicts.values()].filter(
    (verdict) => !history.isWaiting(verdict) && Date.parse(verdict.at) <= since,
  );
  const names = new Set(finished.map((verdict) => `refs/heads/${verdict.branch}`));
  const format = "--format=%(refname) %(objectname) %(committeremail) %(worktreepath)";
  const refs = (await git(project.root, ["for-each-ref", format, "refs/heads/ratchet/"]))
    .split("\n")
    .map((row) => row.split(" "))
    .filter(([name = "", , email, checkout]) => names.has(name) && email === "<ratchet@localhost>" && !checkout);
  await git(project.root, ["update-ref", "--stdin"], {
    input: refs.map(([name, commit]) => `delete ${name} ${commit}\n`).join(""),
  });
  return refs.map(([name = ""]) => name.slice("refs/heads/".length));
}
