import type { AgentTask, Transcript } from "../core/agent.js";
import { fault, ok, type Result } from "../core/call.js";

/** Model calls for one turn of the user's. */
export const DEFAULT_TURNS = 20;
export const MAX_RESULT_CHARS = 50_000;
export const ABORTED = fault("aborted", "The trial was stopped.");

/** What an agent did in answer to one turn of the user's. */
export type Exchange = Omit<Transcript, "followUps" | "files" | "moreFiles">;

/** Has the agent answer each of the user's turns in order, and stops at an answer that did not finish. */
export async function converse(
  { input, followUps = [] }: AgentTask,
  answer: (input: string, earlier: Exchange[]) => Promise<Result<Exchange>>,
): Promise<Result<Transcript>> {
  const exchanges: Exchange[] = [];
  for (const turn of [input, ...followUps]) {
    const exchange = await answer(turn, exchanges);
    if (!exchange.ok) return exchange;
    exchanges.push(exchange.value);
    if (exchange.value.end !== "finished") break;
  }
  return ok(exchanges.reduce(followedBy));
}

function followedBy(before: Transcript, next: Exchange): Transcript {
  const after = before.steps.length + 1;
  const isNew = (step: Exchange["steps"][number]) => step.type !== "skill" || !before.loaded?.includes(step.name);
  const thinking = [
    ...(before.thinking ?? []),
    ...(next.thinking ?? []).map((thought) => ({
      text: thought.text,
      after: after + next.steps.slice(0, thought.after).filter(isNew).length,
    })),
  ];
  return {
    input: before.input,
    steps: [...before.steps, { type: "text", text: before.output }, ...next.steps.filter(isNew)],
    output: next.output,
    end: next.end,
    loaded: before.loaded && next.loaded && [...new Set([...before.loaded, ...next.loaded])],
    chose: before.chose && next.chose,
    toolsReported: before.toolsReported && next.toolsReported,
    followUps: [...(before.followUps ?? []), { after, text: next.input }],
    ...(thinking.length > 0 && { thinking }),
  };
}

/** Runs a trial's work under a signal that fires when it is over, so that whatever it started ends with it. */
export async function untilOver<T>(
  signal: AbortSignal,
  work: (over: AbortSignal) => Promise<Result<T>>,
): Promise<Result<T>> {
  if (signal.aborted) return ABORTED;
  const over = new AbortController();
  const stop = () => over.abort();
  signal.addEventListener("abort", stop);
  try {
    const result = await work(over.signal);
    return signal.aborted ? ABORTED : result;
  } finally {
    signal.removeEventListener("abort", stop);
    stop();
  }
}
