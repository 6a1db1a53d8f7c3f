import type { Config } from "../core/config.js";
import type { Emit, Spent } from "../core/events.js";
import { criteriaOf } from "../core/grade.js";
import type { Stop } from "../core/record.js";
import { hashTrialFile, trialFiles } from "../ledger/trial-file.js";
import { agentBindings } from "../project/bindings.js";
import type { Project } from "../project/project.js";
import { Dispatcher, type Trial, type Work } from "../trial/dispatcher.js";
import type { Executor } from "../trial/executor.js";
import { Journal } from "../trial/journal.js";
import { type ModelOpener, Roles } from "../trial/roles.js";
import { RatchetError } from "../util/errors.js";
import { sha256 } from "../util/hash.js";
import { inLanes } from "../util/lanes.js";
import { Book } from "./book.js";
import { openExecutor, type Placement } from "./open-executor.js";
import { suiteProber } from "./probes.js";
import { graded, recaller } from "./recall.js";
import { Recorder } from "./recorder.js";
import type { Source } from "./source.js";
import type { Slot } from "./variant.js";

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
export class Run extends Recorder implements Source {
  readonly resumed: boolean;
  readonly config: Config;
  readonly emit: Emit;
  readonly book: Book;
  readonly roles: Roles;
  readonly dispatcher: Dispatcher;
  readonly #options: RunOptions;
  readonly #started = Date.now();
  readonly #probe: ReturnType<typeof suiteProber>;
  readonly #journal: Journal;
  #executor: Promise<Executor> | undefined;
  #warned = false;

  constructor(project: Project, id: string, resumed: boolean, options: RunOptions) {
    super(project, id);
    const { root, config } = project;
    this.resumed = resumed;
    this.config = config;
    this.emit = options.emit;
    this.#options = options;
    this.#journal = new Journal(root, id);
    this.roles = new Roles(config, { root, ...options });
    this.dispatcher = new Dispatcher(config, { root, journal: this.#journal, emit: options.emit });
    this.book = new Book(recaller(project, this.history));
    this.#probe = suiteProber(this);
  }

  get stopped(): Stop | null {
    const { stopped, budget } = this.dispatcher;
    // A bound that ran out while nothing was answered is the provider's failure, not a night's work done.
    // A batch may rightly stay unanswered for hours.
    const silent = budget.silent && !this.#options.batch;
    return (stopped === "minutes" || stopped === "calls") && silent ? "outage" : stopped;
  }

  protected get answered(): ReadonlySet<string> {
    return this.dispatcher.answered;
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
