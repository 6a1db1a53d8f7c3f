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

const Cached = z.object({ cached_tokens: Tokens, cache_write_tokens: Tokens }).nullish();

/** Gemini and xAI leave thinking out of `completion_tokens`. It is billed as output, and shows in the total. */
export const ChatUsage = z
  .object({ prompt_tokens: Tokens, completion_tokens: Tokens, total_tokens: Tokens, prompt_tokens_details: Cached })
  .transform(({ prompt_tokens: input, completion_tokens, total_tokens, prompt_tokens_details: cached }) =>
    openaiUsage(
      input,
      Math.max(completion_tokens, total_tokens - input),
      cached?.cached_tokens,
      cached?.cache_write_tokens,
    ),
  );

/** Whether the counts show thinking that the reply does not. */
export const ChatThought = z
  .object({
    prompt_tokens: Tokens,
    completion_tokens: Tokens,
    total_tokens: Tokens,
    completion_tokens_details: z.object({ reasoning_tokens: Tokens }).nullish(),
  })
  .transform(
    (usage) =>
      Boolean(usage.completion_tokens_details?.reasoning_tokens) ||
      usage.total_tokens > usage.prompt_tokens + usage.completion_tokens,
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
  .transform(({ input_tokens, output_tokens, input_tokens_details: cached }) =>
    openaiUsage(input_tokens, output_tokens, cached?.cached_tokens, cached?.cache_write_tokens),
  );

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
