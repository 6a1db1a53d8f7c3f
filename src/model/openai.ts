// What OpenAI's two APIs share.
import OpenAI from "openai";
import { sha256 } from "../util/hash.js";
import { jsonOrNothing } from "../util/json.js";
import { clientOptions, type Endpoint, withoutVariables } from "./api.js";

class Client extends OpenAI {
  /** The SDK keeps only a body's `error` field, and compatible servers also answer with a list or a bare object. */
  protected override makeStatusError(status: number, body: object, message: string | undefined, headers: Headers) {
    return super.makeStatusError(status, { error: body }, message, headers);
  }
}

export function openaiClient(endpoint: Endpoint): OpenAI {
  return withoutVariables("OPENAI_", () => new Client(clientOptions(endpoint)));
}

/** Routes the trials of one arm to the same cache. Compatible servers may refuse the field. */
export function cacheKeyOf({ role }: Endpoint, system: string): string | undefined {
  return role.baseUrl ? undefined : sha256(system).slice(0, 32);
}

/** Strict mode is the one that is enforced, but it takes only closed objects whose fields are all required. */
export function formatOf(schema: Record<string, unknown>) {
  return { name: "reply", schema, strict: schema.type === "object" && isClosed(schema) };
}

function isClosed(node: unknown): boolean {
  if (!node || typeof node !== "object") return true;
  const { type, properties = {}, required, additionalProperties } = node as Record<string, unknown>;
  const allRequired = Array.isArray(required) && required.length === Object.keys(properties ?? {}).length;
  if (type === "object" && !(additionalProperties === false && allRequired)) return false;
  return Object.values(node).every(isClosed);
}

export function readArguments(args: unknown): unknown {
  if (typeof args !== "string") return args ?? {};
  return jsonOrNothing(args.trim() || "{}") ?? args;
}

export function writeArguments(args: unknown): string {
  return typeof args === "string" ? args : JSON.stringify(args ?? {});
}
