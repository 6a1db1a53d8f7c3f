import { posix } from "node:path";
import { recordsOf } from "../core/record.js";
import { listFiles } from "../ledger/record-file.js";
import { readLines, TRIALS, type TrialLine } from "../ledger/trial-file.js";
import type { Project } from "../project/project.js";
import { RatchetError } from "../util/errors.js";
import { listed } from "../util/text.js";

/** A run's trials. Where a resumed run tried one again, only the last try counts. */
export function trialsOf({ root }: Project, run: string): TrialLine[] {
  const trials = readLines(root, run).filter((line) => line.type === "trial");
  return [...new Map(trials.map((trial) => [trial.key, trial])).values()];
}

/** A run by its id, by the start or the end of that, or by the hash of one of its records, which `log` shows. */
export function findRun(project: Project, asked: string): string {
  const byRecord = project.ledger
    .records()
    .flatMap((record) => (record.hash.startsWith(asked) && "run" in record && record.run ? [record.run] : []));
  const byId = runIds(project).filter((id) => id.startsWith(asked) || id.endsWith(asked));
  const [found, ...others] = asked.length >= 4 ? new Set([...byId, ...byRecord]) : [];
  if (found && others.length === 0) return found;
  if (found) throw new RatchetError("input", `"${asked}" could mean ${listed([found, ...others])}.`);
  throw new RatchetError("input", `There is no run "${asked}".`, {
    fix: "Give a run's id, or the hash of one of its records from `ratchet log`.",
  });
}

/** Oldest first. */
export function runsInOrder(project: Project): string[] {
  // Ids tell the time only to the second. A run that was killed has no record, and is found by its id.
  const sealed = recordsOf(project.ledger.records(), "run").map(({ run }) => run);
  const started = (id: string): string => id.slice(0, id.lastIndexOf("-"));
  return runIds(project).sort((a, b) => started(a).localeCompare(started(b)) || sealed.indexOf(a) - sealed.indexOf(b));
}

export function latestRun(project: Project): string {
  const latest = runsInOrder(project).findLast((run) => trialsOf(project, run).length > 0);
  if (latest) return latest;
  throw new RatchetError("input", "No run has any trials yet.", { fix: "Run `ratchet eval` first." });
}

function runIds({ root }: Project): string[] {
  return [...new Set(listFiles(root, TRIALS).map((file) => posix.basename(file).split(".")[0] as string))];
}
