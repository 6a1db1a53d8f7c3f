import { z } from "zod";
import { NO_USAGE, type Usage } from "../core/call.js";
import type { Role } from "../core/config.js";
import type { AssistantMessage, ModelReply, ModelRequest } from "../core/model.js";
import type { Key } from "./key.js";
import type { Quirk } from "./quirks.js";
import { joinThoughts, splitThinking } from "./thinking.js";
import type { Transport } from "./transport.js";

export interface Answer {
  message: AssistantMessage;
  /** `paused`: send the message back for the model to go on. `discard`: paid for, but of no use. */
  stop: ModelReply["stop"] | "paused" | "discard";
  usage: Usage | null;
  model: string | undefined;
  /** Empty where the model thought and does not show it. */
  thinking?: string;
  /** The cost, where a gateway reports it. */
  usd?: number;
  /** Why this is no fair answer to the request, though it was paid for. */
  unusable?: string;
}

/** A reply's text, and its thinking: what the API gives apart, and what the server has left in the text. */
export function textAndThinking(reply: string, thoughts: string[]): { text: string; thinking?: string } {
  const { text, thinking } = splitThinking(reply);
  return thinking === undefined && thoughts.length === 0
    ? { text }
    : { text, thinking: joinThoughts([...thoughts, thinking]) };
}

/** A filter's error, as the refusal that it is. */
export function refusalOf(text: string): Answer {
  const message = { role: "assistant" as const, text, toolRequests: [] };
  return { message, stop: "refusal", usage: NO_USAGE, usd: 0, model: undefined };
}

/** Sends one request, with no retry. It throws the SDK's error, or zod's for a reply that cannot be read. */
export type Api = (request: ModelRequest, quirks: readonly Quirk[], signal: AbortSignal) => Promise<Answer>;

export interface Destination {
  role: Role;
  model: string;
  url: string;
  key: Key | null;
  /** The role's own, with their variables filled in. */
  headers?: Record<string, string>;
}

export interface Endpoint extends Destination {
  transport: Transport;
}

export const ModelName = z.string().min(1).optional().catch(undefined);

/** Gateways report a failure upstream as an `error` in a reply with status 200. It is thrown as a status would be. */
export function parseReply<T>(schema: z.ZodType<T>, body: unknown): T {
  const reply = schema.safeParse(body);
  if (reply.success) return reply.data;
  const error = (body as { error?: object } | null)?.error;
  throw error ? upstreamError(error) : reply.error;
}

export function upstreamError(error: { code?: unknown; type?: unknown }): Error {
  const code = Number(error.code);
  if (code >= 400 && code < 600) return statusError(code, error);
  return statusError(/rate_limit|overloaded/.test(`${error.code} ${error.type}`) ? 429 : 502, error);
}

/** An error as an SDK throws it for a status outside 2xx. */
export function statusError(status: number, error: unknown): Error {
  return Object.assign(new Error(JSON.stringify(error)), { status, error, headers: new Headers() });
}

/** Builds an SDK's client, which would otherwise take headers, logging and accounts from its vendor's variables. */
export function withoutVariables<T>(prefix: string, build: () => T): T {
  const hidden = Object.entries(process.env).filter(([name]) => name.toUpperCase().startsWith(prefix));
  for (const [name] of hidden) delete process.env[name];
  try {
    return build();
  } finally {
    Object.assign(process.env, Object.fromEntries(hidden));
  }
}

export function clientOptions({ url, key, headers, transport }: Endpoint) {
  return {
    baseURL: url,
    // Without a key an SDK looks for one of its own, so it gets a placeholder that is never sent.
    apiKey: key?.value ?? "none",
    defaultHeaders: { ...(!key && { authorization: null }), ...headers },
    fetch: transport.fetch,
    maxRetries: 0,
    // The call's signal is the deadline. This is the longest that a config can ask for.
    timeout: 86_400_000,
    logLevel: "off" as const,
  };
}
