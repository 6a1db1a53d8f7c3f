import type { Result } from "../core/call.js";
import { setDeadline } from "../util/deadline.js";

/** Runs work under a signal that also fires after `seconds`. "late" means that the deadline, not the parent, ended it. */
export async function withDeadline<T>(
  parent: AbortSignal,
  seconds: number,
  work: (signal: AbortSignal) => Promise<Result<T>>,
): Promise<Result<T> | "late"> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const endDeadline = setDeadline(controller, seconds * 1000, parent);
  if (parent.aborted) abort();
  parent.addEventListener("abort", abort);
  try {
    const result = await work(controller.signal);
    if (!controller.signal.aborted) return result;
    // Whatever was cut short is no result, even if it looks like one: a killed check would read as a failure.
    return parent.aborted ? { ok: false, fault: { kind: "aborted", message: "The run was stopped." } } : "late";
  } finally {
    endDeadline();
    parent.removeEventListener("abort", abort);
  }
}
