// How each API counts tokens, read into counts that do not overlap.
import { z } from "zod";
import type { Usage } from "../core/call.js";

/** A count that a compatible server may leave out. */
export const Tokens = z
  .number()
  .nonnegative()
  .nullish()
  .transform((count) => count ?? 0);

/** OpenAI counts cached tokens as a part of the input. */
export function openaiUsage(input: number, output: number, cacheRead = 0, cacheWrite = 0): Usage {
  return { input: Math.max(0, input - cacheRead - cacheWrite), output, cacheRead, cacheWrite };
}

/** The tokens that were read from the cache, and those written to it. */
const Cached = z
  .object({ cached_tokens: Tokens, cache_write_tokens: Tokens })
  .nullish()
  .transform((details) => [details?.cached_tokens, details?.cache_write_tokens] as const);

const ChatCounts = z.object({ prompt_tokens: Tokens, completion_tokens: Tokens, total_tokens: Tokens });

/** Gemini and xAI leave thinking out of `completion_tokens`. It is billed as output, and shows in the total. */
function outputOf(counts: z.infer<typeof ChatCounts>): number {
  return Math.max(counts.completion_tokens, counts.total_tokens - counts.prompt_tokens);
}

export const ChatUsage = ChatCounts.extend({ prompt_tokens_details: Cached }).transform((usage) =>
  openaiUsage(usage.prompt_tokens, outputOf(usage), ...usage.prompt_tokens_details),
);

/** Whether the counts show thinking that the reply does not. */
export const ChatThought = ChatCounts.extend({
  completion_tokens_details: z.object({ reasoning_tokens: Tokens }).nullish(),
})
  .transform(
    (usage) => !!usage.completion_tokens_details?.reasoning_tokens || outputOf(usage) > usage.completion_tokens,
  )
  .catch(false);

/** OpenRouter's bill for a call. With the owner's own key upstream, `cost` is only its fee. */
export const ReportedCost = z
  .object({
    cost: z.number().nonnegative(),
    is_byok: z.boolean().nullish(),
    cost_details: z.object({ upstream_inference_cost: Tokens }).nullish(),
  })
  .transform(({ cost, is_byok, cost_details }) => cost + (is_byok ? (cost_details?.upstream_inference_cost ?? 0) : 0))
  .optional()
  .catch(undefined);

export const ResponsesUsage = z
  .object({ input_tokens: Tokens, output_tokens: Tokens, input_tokens_details: Cached })
  .transform((usage) => openaiUsage(usage.input_tokens, usage.output_tokens, ...usage.input_tokens_details));

export const AnthropicUsage = z
  .object({
    input_tokens: Tokens,
    output_tokens: Tokens,
    cache_read_input_tokens: Tokens,
    cache_creation_input_tokens: Tokens,
  })
  .transform(
    (usage): Usage => ({
      input: usage.input_tokens,
      output: usage.output_tokens,
      cacheRead: usage.cache_read_input_tokens,
      cacheWrite: usage.cache_creation_input_tokens,
    }),
  );
