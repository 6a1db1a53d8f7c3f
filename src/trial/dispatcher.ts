import { setMaxListeners } from "node:events";
import { type Call, fault, ok, type Result, tokensOf } from "../core/call.js";
import type { Config } from "../core/config.js";
import type { Emit } from "../core/events.js";
import type { Outcome } from "../core/grade.js";
import type { Stop } from "../core/record.js";
import { stampOf } from "../ledger/case-stamp.js";
import { type GradedTranscript, loadTranscript, transcriptSaver } from "../ledger/transcripts.js";
import type { TrialLine } from "../ledger/trial-file.js";
import { RatchetError } from "../util/errors.js";
import { oneLine } from "../util/text.js";
import { Budget } from "./budget.js";
import { withDeadline } from "./deadline.js";
import type { Executor } from "./executor.js";
import { addDollars, type Journal } from "./journal.js";
import { redactor } from "./redact.js";
import type { TrialResult, TrialSpec } from "./trial.js";

/** A trial to run. `name` covers everything that its result depends on. */
export interface Work {
  name: string;
  spec: TrialSpec;
}

/** A finished trial, with the little of its transcript that summaries need. */
export interface Trial extends TrialLine {
  why: string[];
  /** The checks of `scores`, each in a few words. */
  checks: string[];
  judgments: Outcome[];
  tools: string[];
  chose: boolean;
  /** Whether its transcript is still stored. A fresh clone has few of them. */
  kept: boolean;
}

/** After this many outages with no answer between them, more trials would only wait and fail. */
const OUTAGES_IN_A_ROW = 40;

/** Puts the budget, the journal and the reasons to stop around each trial and each question to a model. */
export class Dispatcher {
  readonly budget: Budget;
  readonly answered = new Set<string>();
  /** The questions outside trials that got no answer. */
  unanswered = 0;
  #stop: Stop | null = null;
  #failure: unknown;
  #outages = 0;
  /** Failures that end one scope and leave the others running. */
  readonly #troubles = new Map<string, RatchetError>();
  readonly #controller = new AbortController();
  readonly #context: { root: string; journal: Journal; emit: Emit };
  readonly #redact: <T>(value: T) => T;
  readonly #save: (graded: GradedTranscript) => string;

  constructor(config: Config, context: { root: string; journal: Journal; emit: Emit }) {
    this.#context = context;
    this.budget = new Budget(config, context.emit);
    this.#redact = redactor(config);
    this.#save = transcriptSaver(context.root);
    setMaxListeners(0, this.#controller.signal);
  }

  get stopped(): Stop | null {
    return this.#stop ?? this.budget.refused;
  }

  /** Whether something has ended the whole run, such as a refused key or a full disk. */
  get failed(): boolean {
    return this.#failure !== undefined;
  }

  /** Ends the work in flight too. */
  stop(reason: Stop): void {
    this.#stop ??= reason;
    this.#controller.abort();
  }

  /**
   * Results in the order asked for; null for a trial that a stop kept from finishing.
   * Each trial is made only as the executor has room, so ten thousand of them do not wait in memory.
   */
  async trials(
    executor: Executor,
    scope: string,
    phase: string,
    count: number,
    workAt: (index: number) => Work,
  ): Promise<(Trial | null)[]> {
    const trials: (Trial | null)[] = [];
    let next = 0;
    const lane = async (): Promise<void> => {
      for (let index = next++; index < count; index = next++) {
        trials[index] = await this.#trial(executor, scope, phase, workAt(index)).catch((error) => this.#fail(error));
      }
    };
    await Promise.all(Array.from({ length: Math.min(count, executor.width ?? count) }, lane));
    const failure = this.#failure ?? this.#troubles.get(scope);
    if (failure) throw failure;
    return trials;
  }

  /** Asks a model something outside any trial. The answer must survive JSON, since a resumed run gets it from there. */
  async ask<T>(
    scope: string,
    name: string,
    seconds: number,
    work: (call: Call) => Promise<Result<T>>,
  ): Promise<Result<T>> {
    const { journal } = this.#context;
    const key = journal.nextKey(scope, name);
    const earlier = journal.recall(scope, key);
    if (earlier?.type === "reply") return ok(earlier.reply as T);

    const { call, spent } = this.#metered(scope);
    const answer = await withDeadline(call.signal, seconds, (signal) => work({ ...call, signal }));
    const result = this.#redact(answer === "late" ? fault("outage", `No answer came in ${seconds} s.`) : answer);
    if (result.ok) journal.write(scope, { type: "reply", key, ...spent, reply: result.value });
    else this.#cut(scope, key, spent, result.fault);
    this.unanswered += Number(!result.ok);
    if (this.#failure) throw this.#failure;
    return result;
  }

  async #trial(executor: Executor, scope: string, phase: string, { name, spec }: Work): Promise<Trial | null> {
    const { root, journal, emit } = this.#context;
    const key = journal.nextKey(scope, `${phase} ${name}`);
    let line = journal.recall(scope, key);
    let graded: GradedTranscript | null;
    if (line?.type === "trial") {
      graded = line.transcript ? loadTranscript(root, line.transcript) : null;
    } else {
      const { call, spent } = this.#metered(scope);
      const result = this.#redact(await executor.run(spec, call, phase));
      if ("fault" in result && result.fault.kind !== "timeout" && result.fault.kind !== "outage") {
        // A suite's own tool that cannot start is no reason to stop the skills that do not use it.
        const isOwn = result.fault.ofSuite === true;
        if (isOwn) this.#troubles.set(scope, new RatchetError("input", result.fault.message));
        return this.#cut(scope, key, spent, isOwn ? { ...result.fault, kind: "aborted" } : result.fault);
      }
      graded =
        "fault" in result ? null : { transcript: result.transcript, grade: result.grade, stamp: stampOf(spec.case) };
      line = {
        type: "trial",
        key,
        phase,
        work: name.slice(0, 16),
        ...lineOf(spec, result, spent.tokens),
        ...spent,
        transcript: graded && this.#save(graded),
      };
      journal.write(scope, line);
      this.#outages = line.error?.kind === "outage" ? this.#outages + 1 : 0;
      if (this.#outages >= OUTAGES_IN_A_ROW) this.stop("outage");
    }
    if (line.model) this.answered.add(line.model);
    emit({
      type: "trial",
      skill: scope,
      case: line.case,
      arm: line.arm,
      outcome: line.outcome,
      spent: journal.spent(),
    });
    return trialOf(line, graded);
  }

  #metered(scope: string): { call: Call; spent: { calls: number; tokens: number; usd: number | null } } {
    const spent = { calls: 0, tokens: 0, usd: 0 as number | null };
    const meter: Call["meter"] = {
      claim: () => {
        if (this.#controller.signal.aborted || this.#troubles.has(scope))
          return { kind: "aborted", message: "The run was stopped." };
        const refusal = this.budget.claim();
        if (!refusal) spent.calls++;
        return refusal;
      },
      charge: (charge) => {
        spent.tokens += tokensOf(charge.usage);
        spent.usd = addDollars(spent.usd, this.budget.charge(charge));
      },
    };
    return { call: { signal: this.#controller.signal, meter }, spent };
  }

  #cut(
    scope: string,
    key: string,
    spent: { calls: number; tokens: number; usd: number | null },
    cause: { kind: string; message: string },
  ): null {
    if (cause.kind === "fatal") this.#fail(new RatchetError("input", cause.message));
    if (cause.kind === "quota") this.#fail(new RatchetError("incomplete", cause.message));
    // A refused key is no work at all, and leaves no trace.
    if (spent.tokens > 0 || (spent.calls > 0 && !this.#failure))
      this.#context.journal.write(scope, { type: "cut", key, ...spent });
    return null;
  }

  #fail(error: unknown): null {
    this.#failure ??= error;
    this.stop("outage");
    return null;
  }
}

function lineOf(
  spec: TrialSpec,
  result: TrialResult,
  tokens: number,
): Omit<TrialLine, "type" | "key" | "phase" | "calls" | "tokens" | "usd" | "transcript"> {
  const common = {
    skill: spec.skill,
    version: spec.skills.find((skill) => skill.name === spec.skill)?.version.slice(0, 12) ?? null,
    case: spec.case.id,
    arm: spec.arm,
    model: result.model,
    ms: result.ms,
    ...(result.agentTokens !== tokens && { agentTokens: result.agentTokens }),
  };
  if ("fault" in result) {
    const kind = result.fault.kind === "timeout" ? "timeout" : "outage";
    return { ...common, outcome: "error", error: { kind, message: oneLine(result.fault.message, 300) }, loaded: null };
  }
  const { outcome, checks, judgments } = result.grade;
  const message = oneLine([...checks, ...judgments].find((check) => check.outcome === "error")?.why ?? "", 300);
  const scores = result.grade.scores?.map(({ score }) => score) ?? [];
  return {
    ...common,
    outcome,
    ...((scores.length > 1 || scores.some((score) => score !== Number(outcome === "pass"))) && { scores }),
    ...(outcome === "error" && { error: { kind: "grading", message } }),
    loaded: result.transcript.loaded,
  };
}

export function trialOf(line: TrialLine, graded: GradedTranscript | null): Trial {
  const results = graded ? [...graded.grade.checks, ...graded.grade.judgments] : [];
  const telling = line.outcome === "pass" ? [] : results.filter((result) => result.outcome === line.outcome);
  return {
    ...line,
    why: line.error ? [line.error.message] : [...new Set(telling.map((result) => oneLine(result.why, 300)))],
    checks: graded?.grade.scores?.map(({ check }) => check) ?? [],
    judgments: graded?.grade.judgments.map((judgment) => judgment.outcome) ?? [],
    tools: graded?.transcript.steps.flatMap((step) => (step.type === "tool" ? step.name : [])) ?? [],
    kept: graded !== null,
    chose: graded?.transcript.chose ?? false,
  };
}
