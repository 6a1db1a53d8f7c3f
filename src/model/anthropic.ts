import Anthropic from "@anthropic-ai/sdk";
import { z } from "zod";
import type { Message, ModelRequest } from "../core/model.js";
import {
  type Answer,
  type Api,
  clientOptions,
  type Endpoint,
  ModelName,
  parseReply,
  textAndThinking,
  withoutVariables,
} from "./api.js";
import { AnthropicUsage } from "./usage.js";

/** This API has no default of its own. */
const MAX_TOKENS = 8192;
const CACHED = { cache_control: { type: "ephemeral" } } as const;

const STOPS: Record<string, Answer["stop"]> = {
  max_tokens: "cut-off",
  model_context_window_exceeded: "cut-off",
  refusal: "refusal",
  pause_turn: "paused",
  schema_enforcement_failed: "discard",
};

const Reply = z.object({
  model: ModelName,
  content: z.array(z.looseObject({ type: z.string(), text: z.string().optional(), thinking: z.string().nullish() })),
  stop_reason: z.string().nullish(),
  usage: AnthropicUsage.nullable().default(null),
});
const ToolUse = z.object({ id: z.string(), name: z.string(), input: z.unknown() });

export function anthropicClient(endpoint: Endpoint): Anthropic {
  // The SDK adds /v1 itself.
  const options = clientOptions({ ...endpoint, url: endpoint.url.replace(/\/v1\/?$/, "") });
  return withoutVariables("ANTHROPIC_", () => new Anthropic(options));
}

export function anthropicApi(endpoint: Endpoint): Api {
  const client = anthropicClient(endpoint);
  return async (request, quirks, signal) => {
    const headers = quirks.includes("x-api-key") ? { authorization: null, "x-api-key": endpoint.key?.value } : {};
    // `messages.create` would print warnings about old models, in the middle of our own output.
    return readAnthropic(
      await client.post("/v1/messages", { body: anthropicBody(endpoint, request), headers, signal }),
    );
  };
}

export function anthropicBody({ role, model }: Endpoint, request: ModelRequest): object {
  const { system, messages, tools, schema, maxTokens = MAX_TOKENS } = request;
  const effort = role.effort === "none" ? undefined : role.effort;
  return {
    model,
    max_tokens: maxTokens,
    temperature: role.temperature,
    // The tools and the system prompt are the same for every trial of an arm.
    system: system ? [{ type: "text", text: system, ...CACHED }] : undefined,
    tools: tools?.map(({ name, description, parameters }) => ({ name, description, input_schema: parameters })),
    messages: turnsOf(messages),
    thinking: role.effort === "none" ? { type: "disabled" } : undefined,
    output_config: (schema || effort) && { effort, format: schema && { type: "json_schema", schema } },
  };
}

function turnsOf(messages: Message[]): { role: string; content: object[] }[] {
  const turns: { role: string; content: object[] }[] = [];
  for (const message of messages) {
    const role = message.role === "assistant" ? "assistant" : "user";
    const content = blocksOf(message);
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...content);
    else if (content.length) turns.push({ role, content: [...content] });
  }
  // A run that has called a tool is likely to go on. For a single turn, a cache write would only cost more.
  const last = turns.at(-1)?.content;
  if (last && messages.at(-1)?.role === "tool") last.push({ ...last.pop(), ...CACHED });
  return turns;
}

function blocksOf(message: Message): object[] {
  if (message.role === "user") return [{ type: "text", text: message.text }];
  if (message.role === "tool") {
    return [{ type: "tool_result", tool_use_id: message.id, content: message.text, is_error: message.isError }];
  }
  if (message.raw) return message.raw as object[];
  return [
    ...(message.text ? [{ type: "text", text: message.text }] : []),
    ...message.toolRequests.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: args })),
  ];
}

export function readAnthropic(body: unknown): Answer {
  const { model, content, stop_reason, usage } = parseReply(Reply, body);
  const { text, thinking } = textAndThinking(
    content.map((block) => (block.type === "text" ? block.text : "")).join(""),
    content.filter((block) => block.type.endsWith("thinking")).map((block) => block.thinking ?? ""),
  );
  const toolRequests = content
    .filter((block) => block.type === "tool_use")
    .map((block) => ToolUse.parse(block))
    .map(({ id, name, input }) => ({ id, name, args: input }));
  return {
    // The API may send an empty text block, and refuses to take one back.
    message: { role: "assistant", text, toolRequests, raw: content.filter((block) => block.text !== "") },
    stop: STOPS[stop_reason ?? ""] ?? (toolRequests.length ? "tools" : "end"),
    thinking,
    model,
    usage,
  };
}
