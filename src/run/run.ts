import type { Bindings } from "../core/bindings.js";
import type { Config } from "../core/config.js";
import type { Emit, Spent } from "../core/events.js";
import { criteriaOf } from "../core/grade.js";
import type { BodyOf, LedgerRecord, RecordType, Stop } from "../core/record.js";
import { hashTrialFile, trialFiles } from "../ledger/trial-file.js";
import { agentBindings } from "../project/bindings.js";
import { Project } from "../project/project.js";
import { Dispatcher, type Trial, type Work } from "../trial/dispatcher.js";
import type { Executor } from "../trial/executor.js";
import { Journal } from "../trial/journal.js";
import { type ModelOpener, Roles } from "../trial/roles.js";
import { RatchetError } from "../util/errors.js";
import { hashOf, sha256 } from "../util/hash.js";
import { inLanes } from "../util/lanes.js";
import { Book } from "./book.js";
import { openExecutor, type Placement } from "./open-executor.js";
import { suiteProber } from "./probes.js";
import { graded, recaller } from "./recall.js";
import type { Source } from "./source.js";
import type { Slot } from "./variant.js";

type Study = BodyOf<"study">;

export interface RunOptions extends Placement {
  command: string;
  /** The arguments that tell this command's interrupted run from another's. Bounds are not among them. */
  about: unknown;
  resume?: boolean;
  emit: Emit;
  signal: AbortSignal;
  /** Fixes the order of trials, as RATCHET_SEED does. Otherwise it is drawn anew for each run. */
  seed?: string;
  openModel?: ModelOpener;
}

/** One command that calls a model. Its work is split into scopes, usually skills, which may run side by side. */
export class Run implements Source {
  readonly id: string;
  readonly resumed: boolean;
  readonly project: Project;
  readonly config: Config;
  readonly emit: Emit;
  readonly book: Book;
  readonly roles: Roles;
  readonly dispatcher: Dispatcher;
  /** The records of other runs. A resumed run must plan as it did before it wrote its own. */
  readonly history: LedgerRecord[];
  /** HEAD, if nothing outside `ledger/` and `candidates/` differed from it when the run began. */
  readonly commit: Promise<string | null>;
  readonly #options: RunOptions;
  readonly #started = Date.now();
  readonly #probe: ReturnType<typeof suiteProber>;
  readonly #journal: Journal;
  readonly #recorded: Map<string, LedgerRecord>;
  #executor: Promise<Executor> | undefined;
  #warned = false;

  constructor(project: Project, id: string, resumed: boolean, options: RunOptions) {
    const { root, config, ledger } = project;
    this.id = id;
    this.resumed = resumed;
    this.project = project;
    this.config = config;
    this.emit = options.emit;
    this.#options = options;
    this.commit = project
      .head()
      .then(async (head) => ((await project.differsFrom(head)) ? null : head))
      .catch(() => null);
    this.#journal = new Journal(root, id);
    this.roles = new Roles(config, { root, ...options });
    this.dispatcher = new Dispatcher(config, { root, journal: this.#journal, emit: options.emit });
    const isOwn = (record: LedgerRecord): boolean => "run" in record && record.run === id;
    this.history = ledger.records().filter((record) => !isOwn(record));
    this.book = new Book(recaller(project, this.history));
    this.#probe = suiteProber(this);
    this.#recorded = new Map(
      ledger
        .records()
        .filter(isOwn)
        .map((record) => [contentOf(record), record]),
    );
  }

  get stopped(): Stop | null {
    const { stopped, budget } = this.dispatcher;
    // A bound that ran out while nothing was answered is the provider's failure, not a night's work done.
    // A batch may rightly stay unanswered for hours.
    const silent = budget.silent && !this.#options.batch;
    return (stopped === "minutes" || stopped === "calls") && silent ? "outage" : stopped;
  }

  get ms(): number {
    return Date.now() - this.#started;
  }

  spent(scope?: string): Spent {
    return this.#journal.spent(scope);
  }

  seed(label: string): number {
    const { seed = process.env.RATCHET_SEED ?? this.id } = this.#options;
    return Number.parseInt(sha256(`${seed} ${label}`).slice(0, 8), 16);
  }

  /** Bindings with the models that have answered in this run. */
  bound<T extends Pick<Bindings, "answered">>(bindings: T): T {
    const { answered } = this.dispatcher;
    return answered.size > 0 ? { ...bindings, answered: [...answered].sort() } : bindings;
  }

  /** The project as it is now. A run is long, and its verdicts may be stale by the time that it ends. */
  current(): Project {
    const { project } = this;
    const current = new Project(project, project.config, project.ledger);
    current.answered = this.bound(agentBindings(project)).answered;
    return current;
  }

  /** Refuses, before anything is spent, work that the budget cannot finish. */
  require(trials: number, what: string): void {
    const { callsLeft } = this.dispatcher.budget;
    if (this.resumed || trials <= callsLeft) return;
    throw new RatchetError(
      "incomplete",
      `The budget allows ${callsLeft} calls, and ${what} needs at least ${trials}. Nothing was spent.`,
      {
        fix: "Raise --max-calls, or ask for less.",
      },
    );
  }

  /** Does work for many skills, enough at once to keep the pool busy. */
  each<Item, T>(items: Item[], work: (item: Item) => Promise<T>): Promise<T[]> {
    return inLanes(items, this.config.concurrency, work);
  }

  open(): Promise<Executor> {
    const { root, config } = this.project;
    this.#executor ??= openExecutor(config, this.roles, { root, run: this.id, ...this.#options });
    return this.#executor;
  }

  async trials(scope: string, phase: string, slots: Slot[]): Promise<(Trial | null)[]> {
    const executor = await this.open();
    await this.#probeSandbox(slots);
    const judged = slots.map(({ cell }) => cell).filter((cell) => criteriaOf(cell.case).length > 0);
    for (const suite of new Set(judged.map((cell) => cell.suite))) {
      await this.#probe(suite, [...new Set(judged.filter((cell) => cell.suite === suite).map((cell) => cell.case))]);
    }
    const workAt = (index: number): Work => {
      const { variant, cell } = slots[index] as Slot;
      return graded(this.project, variant.work(cell));
    };
    const trials = await this.dispatcher.trials(executor, scope, phase, slots.length, workAt);
    slots.forEach(({ variant, cell }, index) => {
      const trial = trials[index];
      if (trial) variant.add(cell, trial);
    });
    return trials;
  }

  /** Appends a record, unless this run wrote the same one before it was interrupted. */
  record<T extends RecordType>(body: { type: T } & BodyOf<T>): LedgerRecord<T> {
    return (this.#recorded.get(contentOf(body)) ?? this.project.ledger.append<T>(body)) as LedgerRecord<T>;
  }

  /** Records what a study found of one skill. */
  study(kind: string, skill: string, found: Pick<Study, "bindings" | "summary" | "detail"> & Partial<Study>): void {
    this.record({ type: "study", kind, run: this.id, skill, mode: "eval", consulted: [], ...found });
  }

  /** Before the trials that need it, so that the probe does not count against their deadlines. */
  async #probeSandbox(slots: Slot[]): Promise<void> {
    const runsChecks = slots.some(({ cell }) => cell.case.checks.some((check) => check.kind === "run"));
    if (!runsChecks && !slots.some(({ cell }) => cell.suite.settings.builtinTools.includes("shell"))) return;
    const { problem } = await this.roles.sandbox();
    if (!problem || !runsChecks || this.#warned) return;
    this.#warned = true;
    const message = `No sandbox works here (${problem}). \`run\` checks run unconfined, with a clean environment, and the agent gets no shell.`;
    this.emit({ type: "note", level: "warning", message });
  }

  /** Seals the trials, whatever ended the run. */
  async close(ending: { complete: boolean; stopped: Stop | null; summary?: string }): Promise<void> {
    const { root } = this.project;
    this.dispatcher.stop("interrupted");
    await this.#executor?.then(
      (executor) => executor.close(),
      () => undefined,
    );
    await Promise.all([this.roles.close(), this.commit]);
    this.#journal.close();
    const files = trialFiles(root, this.id);
    if (files.length === 0) return;
    this.record({
      type: "run",
      run: this.id,
      command: this.#options.command,
      ...ending,
      spent: this.spent(),
      ms: this.ms,
      trials: Object.fromEntries(files.map((file) => [file, hashTrialFile(root, file)])),
      ...agentBindings(this.project),
      answered: [...this.dispatcher.answered].sort(),
    });
  }
}

/** What a record says, apart from its place in the ledger and what other scopes had done by then. */
function contentOf(record: object): string {
  const apart = new Set(["format", "hash", "at", "parents", "detail", "commit"]);
  return hashOf(Object.fromEntries(Object.entries(record).filter(([key]) => !apart.has(key))));
}
