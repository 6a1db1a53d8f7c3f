import type OpenAI from "openai";
import { z } from "zod";
import type { Message, ModelRequest } from "../core/model.js";
import { type Answer, type Api, type Endpoint, ModelName, parseReply, textAndThinking, upstreamError } from "./api.js";
import { cacheKeyOf, formatOf, openaiClient, readArguments, writeArguments } from "./openai.js";
import type { Quirk } from "./quirks.js";
import { ReportedCost, ResponsesUsage } from "./usage.js";

type Item = OpenAI.Responses.ResponseInputItem;

const Part = z.looseObject({ text: z.string().optional(), refusal: z.string().nullish() });
const Reply = z.object({
  model: ModelName,
  status: z.string().nullish(),
  incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
  output: z.array(
    z.looseObject({ type: z.string(), content: z.array(Part).nullish(), summary: z.array(Part).nullish() }),
  ),
  error: z.looseObject({}).nullish(),
  usage: ResponsesUsage.nullable().default(null),
});
const FunctionCall = z.object({ call_id: z.string(), name: z.string(), arguments: z.unknown() });

export function responsesApi(endpoint: Endpoint): Api {
  const client = openaiClient(endpoint);
  return async (request, quirks, signal) => {
    const answer = readResponse(await client.responses.create(responsesBody(endpoint, request, quirks), { signal }));
    // llama-server calls every reply complete, so only the count shows that the limit ended it.
    const isFull = answer.stop === "end" && request.maxTokens && answer.usage?.output === request.maxTokens;
    return isFull ? { ...answer, stop: "cut-off" } : answer;
  };
}

export function responsesBody(
  endpoint: Endpoint,
  { system, messages, tools, schema, maxTokens }: ModelRequest,
  quirks: readonly Quirk[],
): OpenAI.Responses.ResponseCreateParamsNonStreaming {
  return {
    model: endpoint.model,
    instructions: system || undefined,
    input: messages.flatMap(itemsOf),
    tools: tools?.map(({ name, description, parameters }) => ({
      type: "function",
      name,
      description,
      parameters,
      strict: false,
    })),
    text: schema && { format: { type: "json_schema", ...formatOf(schema) } },
    max_output_tokens: maxTokens,
    temperature: endpoint.role.temperature,
    reasoning: endpoint.role.effort ? { effort: endpoint.role.effort as OpenAI.ReasoningEffort } : undefined,
    prompt_cache_key: cacheKeyOf(endpoint, system),
    // Held-out cases are not left with the vendor, so the model's reasoning has to travel with each turn.
    store: false,
    include: quirks.includes("no-encrypted-reasoning") ? undefined : ["reasoning.encrypted_content"],
  };
}

function itemsOf(message: Message): Item[] {
  if (message.role === "user") return [{ role: "user", content: message.text }];
  if (message.role === "tool") return [{ type: "function_call_output", call_id: message.id, output: message.text }];
  if (message.raw) return message.raw as Item[];
  const calls = message.toolRequests.map(
    ({ id, name, args }): Item => ({ type: "function_call", call_id: id, name, arguments: writeArguments(args) }),
  );
  return message.text ? [{ role: "assistant", content: message.text }, ...calls] : calls;
}

export function readResponse(body: unknown): Answer {
  const reply = parseReply(Reply, body);
  const { model, output, usage, error } = reply;
  if (error && !usage?.output) throw upstreamError(error);
  const said = output.filter((item) => item.type === "message");
  // What a model says on the way to its answer is not a part of that answer.
  const final = said.filter((item) => item.phase !== "commentary");
  const parts = (final.length ? final : said).flatMap((item) => item.content ?? []);
  const thoughts = output
    .filter((item) => item.type === "reasoning")
    .map(({ content, summary }) => (content?.length ? content : (summary ?? [])).map((part) => part.text).join("\n"));
  const { text, thinking } = textAndThinking(parts.map((part) => part.text ?? part.refusal ?? "").join(""), thoughts);
  const toolRequests = output
    .filter((item) => item.type === "function_call")
    .map((item) => FunctionCall.parse(item))
    .map((call) => ({ id: call.call_id, name: call.name, args: readArguments(call.arguments) }));
  const refused = parts.some((part) => part.type === "refusal");
  return {
    message: { role: "assistant", text, toolRequests, raw: output },
    stop: earlyStopOf(reply) ?? (refused ? "refusal" : toolRequests.length ? "tools" : "end"),
    thinking,
    model,
    usage,
    usd: ReportedCost.parse((body as { usage?: unknown }).usage),
  };
}

function earlyStopOf({ status, incomplete_details, output }: z.infer<typeof Reply>): Answer["stop"] | null {
  if (status === "incomplete") return incomplete_details?.reason === "content_filter" ? "refusal" : "cut-off";
  return (status && status !== "completed") || !output.length ? "discard" : null;
}
