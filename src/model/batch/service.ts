import type { ModelRequest } from "../../core/model.js";
import type { Answer } from "../api.js";

export interface BatchItem {
  /** Results come in any order, and carry this. */
  id: string;
  body: object;
}

/** One item's end: the reply's body, the error as an SDK would throw it, or why it was never run. */
export type Ending = { body: unknown } | { error: Error } | { unrun: "expired" | "was cancelled" };

/** One vendor's batch API, with no retry. Its functions throw as an `Api` does. */
export interface BatchService {
  bodyOf(request: ModelRequest): object;
  read(body: unknown): Answer;
  /** Gives the batch's id. */
  submit(items: BatchItem[], signal: AbortSignal): Promise<string>;
  /** Null until the batch has ended. `rest` stands for the items that have no line of their own. */
  collect(batch: string, signal: AbortSignal): Promise<{ endings: Map<string, Ending>; rest?: Ending } | null>;
  cancel(batch: string, signal: AbortSignal): Promise<unknown>;
  /** Removes the requests and replies from the vendor's storage. */
  remove(batch: string, signal: AbortSignal): Promise<unknown>;
}

/** Throws on a torn line, so that a broken download is tried again. */
export async function jsonLines(response: Response): Promise<unknown[]> {
  const lines = (await response.text()).split("\n");
  return lines.filter((line) => line.trim()).map((line) => JSON.parse(line));
}
