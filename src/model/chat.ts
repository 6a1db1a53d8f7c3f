import type OpenAI from "openai";
import { z } from "zod";
import { NO_USAGE, tokensOf } from "../core/call.js";
import type { Message, ModelRequest } from "../core/model.js";
import { type Answer, type Api, type Endpoint, ModelName, parseReply, textAndThinking } from "./api.js";
import { joinStream } from "./chat-stream.js";
import { cacheKeyOf, formatOf, openaiClient, readArguments, writeArguments } from "./openai.js";
import { promptCut } from "./prompt-cut.js";
import type { Quirk } from "./quirks.js";
import { ChatThought, ChatUsage, ReportedCost } from "./usage.js";

/** Gateways hand on the upstream provider's own word, and Gemini adds a cause, as in `content_filter: SAFETY`. */
const STOPS: [RegExp, Answer["stop"]][] = [
  [/^(length|model_length|max_tokens|model_context_window_exceeded)/i, "cut-off"],
  [/^(content_filter|refusal|safety|sensitive|recitation|prohibited_content|guardrail)/i, "refusal"],
  // A failure upstream, with status 200.
  [/^(error|network_error|abort|insufficient_system_resource)|malformed_function_call/i, "discard"],
];

const ToolCall = z.looseObject({
  id: z.string().nullish(),
  function: z.object({ name: z.string(), arguments: z.unknown().optional() }),
});
const Thought = z.string().nullish().catch(null);
const Part = z.looseObject({
  type: z.string().optional(),
  text: z.string().optional(),
  refusal: z.string().nullish(),
  thinking: z.union([z.string(), z.array(z.object({ text: z.string().optional() }))]).optional(),
});
const Choice = z
  .object({
    message: z
      .looseObject({
        content: z.union([z.string(), z.array(Part)]).nullish(),
        refusal: z.string().nullish(),
        reasoning: Thought.optional(),
        reasoning_content: Thought.optional(),
        tool_calls: z.array(ToolCall).nullish(),
      })
      .nullish(),
    finish_reason: z.string().nullish(),
  })
  // A reply that was filtered or cut off may have no message at all.
  .refine(({ message, finish_reason }) => message || stopOf(finish_reason), { path: ["message"] });
const Reply = z.object({
  model: ModelName,
  choices: z.tuple([Choice], z.unknown()),
  usage: z.unknown().optional(),
});

export function chatApi(endpoint: Endpoint): Api {
  const client = openaiClient(endpoint);
  return async (request, quirks, signal) => {
    const stream = endpoint.role.stream ?? quirks.includes("stream");
    const body = {
      ...chatBody(endpoint, request, quirks),
      ...(stream && { stream, stream_options: { include_usage: true } }),
    };
    const text = await (await client.post("/chat/completions", { body, signal }).asResponse()).text();
    // Some servers stream unasked, and some never do.
    const reply = /^\s*(data|event)?:/.test(text) ? joinStream(text) : JSON.parse(text);
    const answer = readChat(reply, request.messages.length);
    const read = tokensOf({ ...(answer.usage ?? NO_USAGE), output: 0 });
    const unusable = endpoint.role.baseUrl && promptCut(request, read, reply.system_fingerprint === "fp_ollama");
    return unusable ? { ...answer, unusable } : answer;
  };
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
    messages: [...(system ? [systemOf(endpoint, system)] : []), ...messages.map(messageOf)],
    tools: tools?.map(({ name, description, parameters }) => ({
      type: "function",
      function: { name, description, parameters },
    })),
    response_format: schema && { type: "json_schema", json_schema: formatOf(schema) },
    temperature: role.temperature,
    reasoning_effort: role.effort as OpenAI.ReasoningEffort | undefined,
    prompt_cache_key: cacheKeyOf(endpoint, system),
    [limit]: maxTokens,
  };
}

/** Claude caches only what is marked, and OpenRouter hands the mark on. Other servers may refuse it. */
function systemOf({ url, model }: Endpoint, text: string): OpenAI.ChatCompletionMessageParam {
  const marked = { type: "text" as const, text, cache_control: { type: "ephemeral" } };
  const needsMark = model.startsWith("anthropic/") && new URL(url).hostname.endsWith("openrouter.ai");
  return { role: "system", content: needsMark ? [marked] : text };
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
  const { content, reasoning, reasoning_content, tool_calls } = choice.message ?? {};
  const parts: z.infer<typeof Part>[] = Array.isArray(content) ? content : [{ text: content ?? "" }];
  const refusal = choice.message?.refusal || parts.find((part) => part.refusal)?.refusal;
  const { text, thinking } = textAndThinking(parts.map((part) => part.text ?? "").join("") || refusal || "", [
    ...parts.flatMap(({ thinking = [] }) =>
      typeof thinking === "string" ? thinking : thinking.map(({ text = "" }) => text),
    ),
    ...(reasoning_content || reasoning || ChatThought.parse(usage) ? [reasoning_content || reasoning || ""] : []),
  ]);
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
    stop: refusal ? "refusal" : (stopOf(choice.finish_reason) ?? (calls.length ? "tools" : "end")),
    thinking,
    model,
    usage: ChatUsage.nullable().default(null).parse(usage),
    usd: ReportedCost.parse(usage),
  };
}

function stopOf(reason: string | null | undefined): Answer["stop"] | undefined {
  return STOPS.find(([words]) => words.test(reason ?? ""))?.[1];
}
