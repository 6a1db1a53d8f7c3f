import { z } from "zod";
import type { Usage } from "../../core/call.js";
import { ModelName } from "../../model/api.js";
import { readLines } from "./lines.js";

const Count = z.number().nonnegative().nullish();
const Counts = z.object({
  input_tokens: Count,
  output_tokens: Count,
  cache_read_input_tokens: Count,
  cache_creation_input_tokens: Count,
  input_tokens_details: z.object({ cached_tokens: Count, cache_write_tokens: Count }).nullish(),
});
const Part = z.object({
  model: ModelName,
  usage: Counts.nullish(),
  status: z.string().nullish(),
  stop_reason: z.string().nullish(),
  incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
});
const Event = Part.extend({
  message: Part.optional().catch(undefined),
  delta: Part.optional().catch(undefined),
  response: Part.optional(),
});

const STOPS: Record<string, Reply["stop"]> = {
  max_tokens: "limit",
  max_output_tokens: "limit",
  model_context_window_exceeded: "limit",
  refusal: "refusal",
  content_filter: "refusal",
};

export interface Reply {
  model: string | undefined;
  usage: Usage;
  whole: boolean;
  /** Set where the model did not end its reply by choice. */
  stop: "limit" | "refusal" | undefined;
}

/** Reads a reply of the Messages or the Responses API, streamed or not, whole or broken off. */
export function readReply(body: string): Reply {
  const lines = body.trimStart().startsWith("{") ? body.replaceAll("\n", " ") : body.replace(/^data:/gm, "");
  const parts = readLines(lines, Event).flatMap((event) => [event, event.message, event.delta, event.response]);
  // A stream's counts are running totals, and a later event may leave some out.
  const last = <T>(pick: (part: z.infer<typeof Part>) => T | null | undefined) =>
    parts.flatMap((part) => (part && pick(part)) ?? []).at(-1);
  const count = (pick: (usage: z.infer<typeof Counts>) => number | null | undefined) =>
    last(({ usage }) => (usage && pick(usage)) || null) ?? 0;

  // OpenAI counts cached tokens within the input, and Anthropic beside it.
  const readWithin = count((usage) => usage.input_tokens_details?.cached_tokens);
  const writtenWithin = count((usage) => usage.input_tokens_details?.cache_write_tokens);
  return {
    model: last((part) => part.model),
    whole: parts.some((part) => part?.stop_reason || part?.status === "completed" || part?.status === "incomplete"),
    stop: STOPS[last((part) => part.stop_reason ?? part.incomplete_details?.reason) ?? ""],
    usage: {
      input: Math.max(0, count((usage) => usage.input_tokens) - readWithin - writtenWithin),
      output: count((usage) => usage.output_tokens),
      cacheRead: readWithin + count((usage) => usage.cache_read_input_tokens),
      cacheWrite: writtenWithin + count((usage) => usage.cache_creation_input_tokens),
    },
  };
}
