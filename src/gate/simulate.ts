import type { Observation, Plan } from "./plan.js";

/** Runs a plan to its end against a simulated model. */
export function simulate<Ask, Answer>(
  plan: Plan<Ask, Answer>,
  observe: (ask: Ask, phase: string) => Observation,
): { answer: Answer; trials: number; batches: number } {
  let trials = 0;
  let batches = 0;
  let step = plan.next([]);
  while (!step.done) {
    const { asks, phase } = step.value;
    trials += asks.length;
    batches++;
    step = plan.next(asks.map((ask) => observe(ask, phase)));
  }
  return { answer: step.value, trials, batches };
}

const PASS: Observation = { outcome: "pass" };
const FAIL: Observation = { outcome: "fail" };

/** A simulated trial that passes with this probability. */
export const draw = (rate: number, random: () => number): Observation => (random() < rate ? PASS : FAIL);
