import { z } from "zod";
import { fault, ok, Usage } from "../core/call.js";
import type { Role } from "../core/config.js";
import type { ModelRequest } from "../core/model.js";
import type { ModelOpener } from "../trial/roles.js";
import { hashOf } from "../util/hash.js";

/** A real model's replies, in order, by the hash of the request that got them. */
export const Recording = z.object({
  model: z.string(),
  replies: z.record(
    z.string(),
    z.array(z.object({ text: z.string(), stop: z.enum(["end", "tools", "cut-off", "refusal"]), usage: Usage })),
  ),
});
export type Recording = z.infer<typeof Recording>;

export const keyOf = ({ temperature, maxTokens }: Role, request: ModelRequest): string =>
  hashOf([temperature, maxTokens, request]).slice(0, 16);

/** Answers only what the real model was asked, and gives each reply once. Every record names the model as replayed. */
export function replaying(recording: Recording): ModelOpener {
  const model = `${recording.model} (replayed)`;
  const left = structuredClone(recording.replies);
  return async (role) => ({
    name: model,
    small: true,
    parallel: 1,
    async complete(request, { meter }) {
      const refusal = await meter.claim();
      if (refusal) return { ok: false, fault: refusal };
      const reply = left[keyOf(role, request)]?.shift();
      if (!reply) return fault("fatal", "The recording holds no reply to this request, so the run cannot be replayed.");
      meter.charge({ model, answered: model, usage: reply.usage, usd: 0 });
      return ok({
        message: { role: "assistant", text: reply.text, toolRequests: [] },
        stop: reply.stop,
        usage: reply.usage,
        model,
      });
    },
    close: async () => {},
  });
}
