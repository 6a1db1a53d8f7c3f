import { z } from "zod";
import type { Emit, Spent } from "../core/events.js";
import type { Finding } from "../core/finding.js";
import { locate, openProject } from "../project/project.js";
import { type Saves, type Snapshot, snapshot, type Target, watchSaves } from "../project/saves.js";
import type { Estimate } from "../run/estimate.js";
import { pickSkill } from "../skill/find.js";
import { addSpent, NOTHING_SPENT } from "../trial/journal.js";
import { messageOf, RatchetError } from "../util/errors.js";
import type { Output } from "./catalogue.js";
import { operation as evaluation } from "./eval.js";
import { spendingFlags } from "./inputs.js";
import type { Context } from "./operation.js";
import { perform } from "./perform.js";
import { operation as verification } from "./verify.js";

const { resume: _resume, maxAttempts: _maxAttempts, ...flags } = spendingFlags;

export const WatchInput = z.strictObject({
  skills: z.array(z.string()).default([]).describe("Default: every skill with a suite"),
  ...flags,
  maxCalls: flags.maxCalls.describe("Bound on model calls, over the whole watch"),
  maxUsd: flags.maxUsd.describe("Bound on dollars, over the whole watch"),
  maxMinutes: flags.maxMinutes.describe("Bound on minutes, for each check"),
});
type Asked = z.output<typeof WatchInput>;
type Evaluated = Output<"eval">;

export type WatchReport =
  | { type: "checking"; skills: string[] }
  | { type: "checked"; skills: Evaluated["skills"]; stopped: Evaluated["stopped"]; findings: Finding[] }
  | { type: "superseded" }
  | { type: "problem"; message: string }
  | { type: "waiting"; watched: number; spent: Spent };

const ARMS = ["alone", "together"];

export async function estimateCheck(asked: Asked, context: Context): Promise<Estimate> {
  return (await perform(evaluation, { ...asked, arms: ARMS, dryRun: true }, context)).output as Estimate;
}

/** Checks each skill, and again whenever it changes, until the signal aborts. It throws when the budget is spent. */
export async function watch(
  asked: Asked,
  context: Context,
  report: (news: WatchReport) => Promise<void>,
): Promise<void> {
  const { directory, emit, signal } = context;
  const { root } = await locate(directory);
  const first = await snapshot(directory, asked.skills, asked);
  if (first.budget) {
    // A mistyped name will not be mended by waiting.
    const { skills } = await openProject(directory, asked);
    for (const name of asked.skills) pickSkill(skills, name);
  }
  const saves = await watchSaves(root, first.needed, (error) =>
    emit({ type: "note", level: "warning", message: `Some changes may be missed. ${messageOf(error)}` }),
  );
  const watcher = new Watcher(asked, context, saves, report);
  try {
    while (!signal.aborted) await watcher.turn();
  } finally {
    await saves.close();
  }
}

class Watcher {
  readonly #asked: Asked;
  readonly #context: Context;
  readonly #saves: Saves;
  readonly #report: (news: WatchReport) => Promise<void>;
  /** The fingerprint that each skill was last reported on. */
  #reported = new Map<string, string>();
  #spent = NOTHING_SPENT;
  #pricedUsd = 0;
  #saidWaiting = false;

  constructor(asked: Asked, context: Context, saves: Saves, report: (news: WatchReport) => Promise<void>) {
    this.#asked = asked;
    this.#context = context;
    this.#saves = saves;
    this.#report = report;
  }

  async turn(): Promise<void> {
    const seen = this.#saves.count();
    const { targets, budget } = await this.#look();
    this.#reported = new Map(
      [...this.#reported].filter(([name, print]) => holds(targets, { name, fingerprint: print })),
    );
    const due = targets.filter(({ name }) => !this.#reported.has(name));
    if (due.length === 0) {
      if (!this.#saidWaiting) await this.#report({ type: "waiting", watched: targets.length, spent: this.#spent });
      this.#saidWaiting = true;
      return this.#saves.after(seen, this.#context.signal);
    }
    this.#saidWaiting = false;
    for (const { name, fingerprint, problem } of due) {
      if (problem === undefined) continue;
      await this.#report({ type: "problem", message: problem });
      this.#reported.set(name, fingerprint);
    }
    const ready = due.filter(({ skill }) => skill);
    if (budget && ready.length > 0) await this.#check(ready, budget, seen);
  }

  async #check(targets: Target[], budget: NonNullable<Snapshot["budget"]>, seen: number): Promise<void> {
    const asked = {
      ...this.#asked,
      skills: targets.map(({ skill }) => `./${skill?.path}`),
      maxCalls: budget.calls - this.#spent.calls,
      maxUsd: budget.usd - this.#pricedUsd,
    };
    if (asked.maxCalls <= 0 || asked.maxUsd <= 0) throw outOfBudget();
    // What keeps an estimate from being made keeps the check from running too, and is reported there.
    const estimate = await estimateCheck(asked, this.#context).catch(() => null);
    if (estimate && estimate.trials.least > asked.maxCalls) {
      throw outOfBudget(
        `The next check needs ${estimate.trials.least} calls, and the watch's budget has ${asked.maxCalls} left.`,
      );
    }
    await this.#report({ type: "checking", skills: targets.map(({ name }) => name) });

    const over = new AbortController();
    const signal = AbortSignal.any([over.signal, this.#context.signal]);
    const [result] = await Promise.all([
      this.#evaluate(asked, signal).finally(() => over.abort()),
      this.#untilChanged(targets, seen, signal).finally(() => over.abort()),
    ]);
    if (this.#context.signal.aborted) return;
    const ran = result instanceof RatchetError ? undefined : result;
    const otherBytes = ran?.skills.some(({ version }) => !targets.some(({ skill }) => skill?.version === version));
    if (ran?.stopped === "interrupted" || otherBytes || (await this.#changed(targets))) {
      return this.#report({ type: "superseded" });
    }

    for (const { name, fingerprint } of targets) this.#reported.set(name, fingerprint);
    if (!ran) return this.#report({ type: "problem", message: messageOf(result) });
    await this.#report({ type: "checked", ...ran, findings: await this.#findings(targets) });
    if (ran.stopped === "calls" || ran.stopped === "usd") throw outOfBudget();
  }

  async #evaluate(asked: Asked, signal: AbortSignal): Promise<Evaluated | RatchetError> {
    const input = { ...asked, arms: ARMS };
    let spent = NOTHING_SPENT;
    const emit: Emit = (event) => {
      if (event.type === "trial") spent = event.spent;
      this.#context.emit(event);
    };
    try {
      const output = (await perform(evaluation, input, { ...this.#context, emit, signal })).output as Evaluated;
      spent = output.spent;
      return output;
    } catch (error) {
      if (error instanceof RatchetError) return error;
      throw error;
    } finally {
      this.#spent = addSpent(this.#spent, spent);
      this.#pricedUsd += spent.usd ?? 0;
    }
  }

  async #untilChanged(targets: Target[], since: number, signal: AbortSignal): Promise<void> {
    let seen = since;
    do {
      await this.#saves.after(seen, signal);
      seen = this.#saves.count();
    } while (!signal.aborted && !(await this.#changed(targets)));
  }

  async #changed(targets: Target[]): Promise<boolean> {
    const now = await this.#look();
    return !targets.every((target) => holds(now.targets, target));
  }

  #look(): Promise<Snapshot> {
    return snapshot(this.#context.directory, this.#asked.skills, this.#asked);
  }

  async #findings(targets: Target[]): Promise<Finding[]> {
    const { provider, model } = this.#asked;
    try {
      const verified = (await perform(verification, { provider, model }, this.#context)).output as Output<"verify">;
      const own = verified.skills.filter(({ path }) => targets.some(({ skill }) => skill?.path === path));
      return [...own.flatMap(({ findings }) => findings), ...verified.findings];
    } catch (error) {
      if (!(error instanceof RatchetError)) throw error;
      return [{ level: "error", code: "verify-failed", message: error.message }];
    }
  }
}

function holds(targets: Target[], { name, fingerprint }: Pick<Target, "name" | "fingerprint">): boolean {
  return targets.some((target) => target.name === name && target.fingerprint === fingerprint);
}

function outOfBudget(problem = "The watch has spent its budget."): RatchetError {
  return new RatchetError("incomplete", problem, {
    fix: "Start it again, with a higher --max-calls or --max-usd if you like.",
  });
}
