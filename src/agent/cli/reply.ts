import { z } from "zod";
import type { Usage } from "../../core/call.js";
import { ModelName } from "../../model/api.js";
import { AnthropicUsage, ResponsesUsage } from "../../model/usage.js";
import { readLines } from "./lines.js";

/** Anthropic counts cached tokens beside the input, and OpenAI within it, in fields of different names. */
const Counts = z
  .looseObject({})
  .transform((usage) => ("input_tokens_details" in usage ? ResponsesUsage : AnthropicUsage).safeParse(usage).data);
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
  const last = <T>(pick: (part: z.infer<typeof Part>) => T | null | undefined) =>
    parts.flatMap((part) => (part && pick(part)) ?? []).at(-1);
  // A stream's counts are running totals, and a later event may leave some out.
  const count = (kind: keyof Usage) => last(({ usage }) => usage?.[kind] || null) ?? 0;
  return {
    model: last((part) => part.model),
    whole: parts.some((part) => part?.stop_reason || part?.status === "completed" || part?.status === "incomplete"),
    stop: STOPS[last((part) => part.stop_reason ?? part.incomplete_details?.reason) ?? ""],
    usage: {
      input: count("input"),
      output: count("output"),
      cacheRead: count("cacheRead"),
      cacheWrite: count("cacheWrite"),
    },
  };
}
