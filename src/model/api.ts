import { z } from "zod";
import type { Usage } from "../core/call.js";
import type { Role } from "../core/config.js";
import type { AssistantMessage, ModelReply, ModelRequest } from "../core/model.js";
import type { Key } from "./key.js";
import type { Transport } from "./transport.js";

/** Ways in which a server has been found to differ from the vendor's. */
export type Quirk = "no-schema" | "no-encrypted-reasoning" | "max-completion-tokens";

export interface Answer {
  message: AssistantMessage;
  /** `paused`: send the message back for the model to go on. `discard`: paid for, but of no use. */
  stop: ModelReply["stop"] | "paused" | "discard";
  usage: Usage | null;
  model: string | undefined;
}

/** Sends one request, with no retry. It throws the SDK's error, or zod's for a reply that cannot be read. */
export type Api = (request: ModelRequest, quirks: readonly Quirk[], signal: AbortSignal) => Promise<Answer>;

export interface Destination {
  role: Role;
  model: string;
  url: string;
  key: Key | null;
}

export interface Endpoint extends Destination {
  transport: Transport;
}

export const ModelName = z.string().min(1).optional().catch(undefined);

/** Gateways report a failure upstream as an `error` in a reply with status 200. It is thrown as a status would be. */
export function parseReply<T>(schema: z.ZodType<T>, body: unknown): T {
  const reply = schema.safeParse(body);
  if (reply.success) return reply.data;
  const error = (body as { error?: { code?: unknown } } | null)?.error;
  if (!error) throw reply.error;
  const status = Number(error.code) >= 400 && Number(error.code) < 600 ? Number(error.code) : 502;
  throw statusError(status, error);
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

export function clientOptions({ url, key, transport }: Endpoint) {
  return {
    baseURL: url,
    // Without a key an SDK looks for one of its own, so it gets a placeholder that is never sent.
    apiKey: key?.value ?? "none",
    defaultHeaders: key ? {} : { authorization: null },
    fetch: transport.fetch,
    maxRetries: 0,
    // The call's signal is the deadline. This is the longest that a config can ask for.
    timeout: 86_400_000,
    logLevel: "off" as const,
  };
}
