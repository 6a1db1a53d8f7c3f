// Ways in which a server or its model is found to need another request. One that brings an answer is kept for the run.
import type { ModelRequest } from "../core/model.js";
import type { Destination } from "./api.js";
import { type Failure, NEEDS_RESPONSES } from "./failure.js";
import { ranOutMessage } from "./thinking.js";

export type Quirk =
  "no-schema" | "no-encrypted-reasoning" | "max-completion-tokens" | "x-api-key" | "responses" | "stream" | "thinks";

/** Every hosted model that thinks allows a reply of this length. Only the tokens that are used are paid for. */
const THINKING_ROOM = 32_000;

/** What a failure may be about. Servers word a refused schema in too many ways to match, so that is always tried. */
export function quirkFor(
  { kind, status, message }: Failure,
  { schema, maxTokens }: ModelRequest,
  { role, model, key }: Destination,
): Quirk | null {
  // Servers of this API read the key from one header or the other, and some refuse a request that has both.
  if (kind === "fatal" && (status === 401 || status === 403))
    return role.provider === "anthropic" && role.baseUrl && key ? "x-api-key" : null;
  if (kind !== "rejected") return null;
  if (!status) {
    const isOurLimit = !role.maxTokens && (maxTokens !== undefined || role.provider === "anthropic");
    return isOurLimit && message === ranOutMessage(model) ? "thinks" : null;
  }
  if (NEEDS_RESPONSES.test(message)) return "responses";
  if (message.includes("max_completion_tokens")) return "max-completion-tokens";
  if (/encrypted.content/i.test(message)) return "no-encrypted-reasoning";
  if (/only supports? stream|stream.{0,20}must be.{0,10}true|for non-streaming/i.test(message)) return "stream";
  return schema ? "no-schema" : null;
}

/** Applies the quirks that are the same in every API. */
export function adapted(given: ModelRequest, quirks: readonly Quirk[]): ModelRequest {
  const request = quirks.includes("thinks")
    ? { ...given, maxTokens: Math.max(given.maxTokens ?? 0, THINKING_ROOM) }
    : given;
  const { schema, system } = request;
  if (!schema || !quirks.includes("no-schema")) return request;
  const ask = `Reply with one JSON value that fits this schema, and nothing else:\n${JSON.stringify(schema)}`;
  return { ...request, schema: undefined, system: `${system}\n\n${ask}`.trimStart() };
}
