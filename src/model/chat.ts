import type OpenAI from "openai";
import { z } from "zod";
import type { Message, ModelRequest } from "../core/model.js";
import { type Answer, type Api, type Endpoint, ModelName, parseReply, type Quirk } from "./api.js";
import { cacheKeyOf, formatOf, openaiClient, readArguments, writeArguments } from "./openai.js";
import { ChatUsage } from "./usage.js";

const STOPS: Record<string, Answer["stop"]> = {
  length: "cut-off",
  model_length: "cut-off",
  content_filter: "refusal",
  // Gateways and self-hosted servers report a failure upstream in these ways, with status 200.
  error: "discard",
  abort: "discard",
  insufficient_system_resource: "discard",
};

const ToolCall = z.looseObject({
  id: z.string().nullish(),
  function: z.object({ name: z.string(), arguments: z.unknown().optional() }),
});
const Choice = z.object({
  message: z.looseObject({
    content: z.union([z.string(), z.array(z.looseObject({ text: z.string().optional() }))]).nullish(),
    refusal: z.string().nullish(),
    tool_calls: z.array(ToolCall).nullish(),
  }),
  finish_reason: z.string().nullish(),
});
const Reply = z.object({
  model: ModelName,
  choices: z.tuple([Choice], z.unknown()),
  usage: ChatUsage.nullable().default(null),
});

export function chatApi(endpoint: Endpoint): Api {
  const client = openaiClient(endpoint);
  return async (request, quirks, signal) =>
    readChat(
      await client.chat.completions.create(chatBody(endpoint, request, quirks), { signal }),
      request.messages.length,
    );
}

export function chatBody(
  endpoint: Endpoint,
  { system, messages, tools, schema, maxTokens }: ModelRequest,
  quirks: readonly Quirk[],
): OpenAI.ChatCompletionCreateParamsNonStreaming {
  const { role, model } = endpoint;
  const limit = !role.baseUrl || quirks.includes("max-completion-tokens") ? "max_completion_tokens" : "max_tokens";
  return {
    model,
    messages: [...(system ? [{ role: "system" as const, content: system }] : []), ...messages.map(messageOf)],
    tools: tools?.map(({ name, description, parameters }) => ({
      type: "function",
      function: { name, description, parameters },
    })),
    response_format: schema && { type: "json_schema", json_schema: formatOf(schema) },
    temperature: role.temperature,
    prompt_cache_key: cacheKeyOf(endpoint, system),
    [limit]: maxTokens,
  };
}

function messageOf(message: Message): OpenAI.ChatCompletionMessageParam {
  if (message.role === "user") return { role: "user", content: message.text };
  if (message.role === "tool") return { role: "tool", tool_call_id: message.id, content: message.text };
  if (message.raw) return message.raw as OpenAI.ChatCompletionMessageParam;
  const calls = message.toolRequests.map(({ id, name, args }) => ({
    id,
    type: "function" as const,
    function: { name, arguments: writeArguments(args) },
  }));
  return { role: "assistant", content: message.text, tool_calls: calls.length ? calls : undefined };
}

export function readChat(body: unknown, turn = 1): Answer {
  const { model, choices, usage } = parseReply(Reply, body);
  const [choice] = choices;
  const { content, refusal, tool_calls } = choice.message;
  const text = (Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : content) || refusal || "";
  const calls = (tool_calls ?? []).map((call, index) => ({
    ...call,
    id: call.id || `call_${turn}_${index}`,
    type: "function",
    function: { name: call.function.name, arguments: writeArguments(call.function.arguments) },
  }));
  const toolRequests = calls.map(({ id, function: { name, arguments: args } }) => ({
    id,
    name,
    args: readArguments(args),
  }));
  // Reasoning models want their own fields back within a run of tool calls, and some refuse them elsewhere.
  const raw = calls.length ? { ...choice.message, role: "assistant", tool_calls: calls } : undefined;
  return {
    message: { role: "assistant", text, toolRequests, raw },
    stop: refusal ? "refusal" : (STOPS[choice.finish_reason ?? ""] ?? (calls.length ? "tools" : "end")),
    model,
    usage,
  };
}
