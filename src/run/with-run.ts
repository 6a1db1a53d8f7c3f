import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Emit } from "../core/events.js";
import { recordsOf, type Stop } from "../core/record.js";
import { agentBindings } from "../project/bindings.js";
import type { Project } from "../project/project.js";
import { writeAtomic } from "../util/files.js";
import { hashOf } from "../util/hash.js";
import { scratchFolder } from "../util/layout.js";
import { withLock } from "../util/lock.js";
import { Run, type RunOptions } from "./run.js";

/** What a command's result says of its run. Work that is not `complete` can go on with `--resume`. */
export interface Ending {
  complete: boolean;
  stopped?: Stop | null;
  summary?: string;
}

/** Starts a run, or resumes this command's interrupted one, and seals it however the work ends. */
export async function withRun<T>(
  project: Project,
  options: RunOptions,
  work: (run: Run) => Promise<T>,
  endingOf: (result: T) => Ending = () => ({ complete: true }),
): Promise<T> {
  const { root, config } = project;
  await project.head();
  // Trials under another agent, judge or number of repeats are another run's.
  const { agent, model } = agentBindings(project);
  const name = hashOf([options.command, options.about, agent, model, config.judge, config.repeats]).slice(0, 16);
  const pointer = join(scratchFolder(root, "runs"), name);
  const earlier = options.resume ? resumable(project, pointer, options.emit) : undefined;
  const id = earlier ?? `${new Date().toISOString().replace(/[-:]|\..*/g, "")}-${randomBytes(3).toString("hex")}`;

  return withLock(root, `run-${id}`, "still running this command", async () => {
    const run = new Run(project, id, earlier !== undefined, options);
    const interrupt = (): void => run.dispatcher.stop("interrupted");
    const timer = setTimeout(() => run.dispatcher.stop("minutes"), config.budget.minutes * 60_000);
    options.signal.addEventListener("abort", interrupt);
    if (options.signal.aborted) interrupt();
    const replaced = existsSync(pointer) ? readFileSync(pointer) : null;
    let ending: Ending = { complete: false };
    try {
      writeAtomic(pointer, id);
      const result = await work(run);
      ending = endingOf(result);
      return result;
    } finally {
      clearTimeout(timer);
      options.signal.removeEventListener("abort", interrupt);
      const stopped = ending.stopped ?? run.stopped;
      const complete = ending.complete && !stopped;
      await run.close({ ...ending, complete, stopped });
      // A run that spent nothing must not hide an earlier one that can still be resumed.
      if (!complete && replaced && run.spent().calls === 0) writeAtomic(pointer, replaced);
      else if (complete || run.spent().calls === 0) rmSync(pointer, { force: true });
    }
  });
}

/** The id of the interrupted run that `pointer` names, if it can go on. */
function resumable({ ledger }: Project, pointer: string, emit: Emit): string | undefined {
  const id = existsSync(pointer) ? /^[\w-]+$/.exec(readFileSync(pointer, "utf8"))?.[0] : undefined;
  const verdicts = recordsOf(ledger.records(), "verdict").filter((record) => record.proof?.pairs);
  // A later test has gone on from this run's wealth. Resuming would bet on the same pairs a second time.
  const overtaken = verdicts.find(
    (own, index) =>
      own.run === id &&
      verdicts
        .slice(index)
        .some(({ run, base, version }) => run !== id && base === own.base && version === own.version),
  );
  if (id && !overtaken) return id;
  const cause = overtaken
    ? `${overtaken.candidate} has been tested again since this command was interrupted`
    : "This command has no interrupted run";
  emit({ type: "note", level: "info", message: `${cause}, so it starts anew.` });
  return undefined;
}
