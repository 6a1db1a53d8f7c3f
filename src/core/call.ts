import { z } from "zod";

/** The four counts do not overlap: `input` leaves out the cached tokens. */
export const Usage = z.object({ input: z.number(), output: z.number(), cacheRead: z.number(), cacheWrite: z.number() });
export type Usage = z.infer<typeof Usage>;

export const NO_USAGE: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    input: a.input + b.input,
    output: a.output + b.output,
    cacheRead: a.cacheRead + b.cacheRead,
    cacheWrite: a.cacheWrite + b.cacheWrite,
  };
}

export function tokensOf(usage: Usage): number {
  return usage.input + usage.output + usage.cacheRead + usage.cacheWrite;
}

/**
 * Why a call gave no answer. It never holds a key.
 * - `fatal`: no later call can work either (a refused key, an unknown model, a missing program).
 * - `outage`: this call failed, after its retries.
 * - `aborted`: the call's signal fired. Only the signal's owner knows whether that was a deadline or an interruption.
 * - `quota`: the provider's allowance is used up for now. The run stops, and the message says when to resume.
 * - `budget`: the meter refused the call.
 */
export const Fault = z.object({
  kind: z.enum(["fatal", "outage", "aborted", "quota", "budget"]),
  message: z.string(),
  /** A `fatal` fault of a suite's own tool, which is no reason to stop the skills that do not use it. */
  ofSuite: z.boolean().optional(),
});
export type Fault = z.infer<typeof Fault>;

export type Result<T> = { ok: true; value: T } | { ok: false; fault: Fault };

export function ok<T>(value: T): Result<T> {
  return { ok: true, value };
}

export function fault(kind: Fault["kind"], message: string): Result<never> {
  return { ok: false, fault: { kind, message } };
}

export const Charge = z.object({
  /** The model that was asked for, which is how prices are keyed. */
  model: z.string(),
  /** The model that answered, where the provider says. */
  answered: z.string().optional(),
  usage: Usage,
  /** A provider sets it where it knows the cost itself. The role's price is applied on the way to the budget. */
  usd: z.number().optional(),
  /** The answer came through a batch API, which costs less. */
  batch: z.boolean().optional(),
});
export type Charge = z.infer<typeof Charge>;

export interface Meter {
  /** Takes one call from the budget, before every request or process, retries included. A fault means: do not call. */
  claim(): Fault | null | Promise<Fault | null>;
  charge(charge: Charge): void;
}

/** Goes with everything that may spend. */
export interface Call {
  signal: AbortSignal;
  meter: Meter;
}
