import type { Config } from "../core/config.js";
import type { Emit, Spent } from "../core/events.js";
import type { Stop } from "../core/record.js";
import type { Observation, Plan } from "../gate/plan.js";
import type { Trial } from "../trial/dispatcher.js";
import type { Book } from "./book.js";
import type { Slot } from "./variant.js";

/** Where trials come from: a run, or a benchmark's simulated model. Work is split into scopes, usually skills. */
export interface Source {
  readonly id: string;
  readonly config: Config;
  readonly emit: Emit;
  /** Shared by all who may steer by earlier trials. */
  readonly book: Book;
  readonly stopped: Stop | null;
  seed(label: string): number;
  spent(scope?: string): Spent;
  /** Opens the agent. A missing key or program shows here. */
  open(): Promise<unknown>;
  /** Runs a trial for each slot and gives it to the slot's side. Null stands for one that a stop kept from finishing. */
  trials(scope: string, phase: string, slots: Slot[]): Promise<(Trial | null)[]>;
}

/** Gives a plan the trials that it asks for. `changed` names the skills whose loading it is told about. */
export async function drive<Ask, Answer>(
  source: Source,
  scope: string,
  plan: Plan<Ask, Answer>,
  slotOf: (ask: Ask) => Slot,
  changed = [scope],
): Promise<Answer> {
  let phase: string | undefined;
  let step = plan.next([]);
  while (!step.done) {
    if (step.value.phase !== phase) source.emit({ type: "phase", skill: scope, phase: step.value.phase });
    phase = step.value.phase;
    const trials = await source.trials(scope, phase, step.value.asks.map(slotOf));
    step = plan.next(trials.map((trial) => observe(trial, changed)));
  }
  return step.value;
}

function observe(trial: Trial | null, changed: string[]): Observation {
  if (!trial) return { outcome: "unrun" };
  return {
    outcome: trial.outcome,
    scores: trial.scores,
    own: trial.error?.kind === "timeout",
    tokens: trial.agentTokens ?? trial.tokens,
    loaded: trial.loaded?.some((name) => changed.includes(name)),
  };
}
