import { z } from "zod";
import { parseReply } from "./api.js";

const CallPiece = z.looseObject({
  index: z.number().optional(),
  id: z.string().nullish(),
  function: z.object({ name: z.string().nullish(), arguments: z.string().nullish() }).nullish(),
});
const Chunk = z.looseObject({
  error: z.null().optional(),
  choices: z
    .array(
      z.object({
        delta: z.looseObject({ tool_calls: z.array(CallPiece).nullish() }).nullish(),
        finish_reason: z.string().nullish(),
      }),
    )
    .nullish(),
});
const TEXTS = ["content", "refusal", "reasoning", "reasoning_content"];

/** Puts a whole stream of Chat Completions together into the reply that a plain request would get. */
export function joinStream(stream: string): unknown {
  const reply: Record<string, unknown> = {};
  const message: Record<string, string> = {};
  const calls = new Map<unknown, { id?: string | null; function: { name: string; arguments: string } }>();
  let finish: string | undefined;
  for (const [, data = ""] of stream.matchAll(/^data: ?(\{.*)$/gm)) {
    const { choices, ...rest } = parseReply(Chunk, JSON.parse(data));
    for (const [key, value] of Object.entries(rest)) reply[key] = value || reply[key];
    const { delta, finish_reason } = choices?.[0] ?? {};
    finish = finish_reason || finish;
    for (const key of TEXTS) if (typeof delta?.[key] === "string") message[key] = (message[key] ?? "") + delta[key];
    for (const { index, function: piece, ...fields } of delta?.tool_calls ?? []) {
      // Gemini sends each call whole, with no index.
      const key = index ?? calls.size;
      const call = calls.get(key) ?? { ...fields, function: { name: "", arguments: "" } };
      call.function.name ||= piece?.name ?? "";
      call.function.arguments += piece?.arguments ?? "";
      calls.set(key, call);
    }
  }
  // A stream that broke off would otherwise read as a short answer.
  if (!finish) throw new Error("the stream ended before the reply did");
  return { ...reply, choices: [{ message: { ...message, tool_calls: [...calls.values()] }, finish_reason: finish }] };
}
