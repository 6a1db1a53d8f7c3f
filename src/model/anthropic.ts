import Anthropic from "@anthropic-ai/sdk";
import { z } from "zod";
import type { Message, ModelRequest } from "../core/model.js";
import { type Answer, type Api, clientOptions, type Endpoint, ModelName, parseReply, withoutVariables } from "./api.js";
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
  content: z.array(z.looseObject({ type: z.string(), text: z.string().optional() })),
  stop_reason: z.string().nullish(),
  usage: AnthropicUsage.nullable().default(null),
});
const ToolUse = z.object({ id: z.string(), name: z.string(), input: z.unknown() });

export function anthropicClient(endpoint: Endpoint): Anthropic {
  const { role, key } = endpoint;
  // The SDK adds /v1 itself, and compatible servers often read the key from x-api-key alone.
  const options = clientOptions({ ...endpoint, url: endpoint.url.replace(/\/v1\/?$/, "") });
  const defaultHeaders = role.baseUrl && key ? { "x-api-key": key.value } : options.defaultHeaders;
  return withoutVariables("ANTHROPIC_", () => new Anthropic({ ...options, defaultHeaders }));
}

export function anthropicApi(endpoint: Endpoint): Api {
  const client = anthropicClient(endpoint);
  // `messages.create` would print warnings about old models, in the middle of our own output.
  return async (request, _quirks, signal) =>
    readAnthropic(await client.post("/v1/messages", { body: anthropicBody(endpoint, request), signal }));
}

export function anthropicBody({ role, model }: Endpoint, request: ModelRequest): object {
  const { system, messages, tools, schema, maxTokens = MAX_TOKENS } = request;
  return {
    model,
    max_tokens: maxTokens,
    temperature: role.temperature,
    // The tools and the system prompt are the same for every trial of an arm.
    system: system ? [{ type: "text", text: system, ...CACHED }] : undefined,
    tools: tools?.map(({ name, description, parameters }) => ({ name, description, input_schema: parameters })),
    messages: turnsOf(messages),
    output_config: schema && { format: { type: "json_schema", schema } },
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
  const text = content.map((block) => (block.type === "text" ? block.text : "")).join("");
  const toolRequests = content
    .filter((block) => block.type === "tool_use")
    .map((block) => ToolUse.parse(block))
    .map(({ id, name, input }) => ({ id, name, args: input }));
  return {
    // The API may send an empty text block, and refuses to take one back.
    message: { role: "assistant", text, toolRequests, raw: content.filter((block) => block.text !== "") },
    stop: STOPS[stop_reason ?? ""] ?? (toolRequests.length ? "tools" : "end"),
    model,
    usage,
  };
}
