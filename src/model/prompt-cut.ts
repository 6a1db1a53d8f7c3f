import type { ModelRequest } from "../core/model.js";

/** Tokenizers spend at least one token on each of these, so their count errs low. */
const PIECE = /\p{Script=Han}{1,3}|[\p{L}\p{N}]{1,12}/gu;
const SMALLEST_CONTEXT = 2048;
/** What a server keeps free when it cuts a prompt to fit. */
const SLACK = 8;

/**
 * Says so if the server has read only a part of the prompt, which shows in nothing but its count of tokens.
 * Other servers than Ollama may count loosely, so for them the count must also be the size of a usual context.
 */
export function promptCut({ system, messages }: ModelRequest, read: number, isOllama: boolean): string | undefined {
  const context = Math.max(SMALLEST_CONTEXT, 2 ** Math.round(Math.log2(read)));
  if (read === 0 || (!isOllama && Math.abs(context - read) > SLACK)) return undefined;
  const least = [system, ...messages.map(({ text }) => text)].join(" ").match(PIECE)?.length ?? 0;
  const isFull = isOllama && (read === context || read === context - 1);
  if (least <= read && !isFull) return undefined;
  const fix = "for Ollama, start it with OLLAMA_CONTEXT_LENGTH=32768";
  return `The server cut the prompt to ${read} tokens, so the model did not see all of it. Raise its context: ${fix}.`;
}
