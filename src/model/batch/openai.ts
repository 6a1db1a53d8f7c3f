import { toFile } from "openai";
import { z } from "zod";
import { type Endpoint, statusError } from "../api.js";
import { chatBody, readChat } from "../chat.js";
import { openaiClient } from "../openai.js";
import { readResponse, responsesBody } from "../responses.js";
import { type BatchService, type Ending, jsonLines } from "./service.js";

const APIS = {
  chat: { url: "/v1/chat/completions", bodyOf: chatBody, read: readChat },
  responses: { url: "/v1/responses", bodyOf: responsesBody, read: readResponse },
} as const;

const Line = z.object({
  custom_id: z.string(),
  response: z.object({ status_code: z.number(), body: z.unknown() }).nullish(),
  error: z.looseObject({ code: z.string().nullish() }).nullish(),
});

export function openaiBatches(endpoint: Endpoint, api: keyof typeof APIS): BatchService {
  const { batches, files } = openaiClient(endpoint);
  const { url, bodyOf, read } = APIS[api];
  return {
    // There is no next turn for the reasoning to travel to, and some models refuse the field.
    bodyOf: (request) => bodyOf(endpoint, request, ["no-encrypted-reasoning"]),
    read,
    async submit(items, signal) {
      const lines = items.map(({ id, body }) => `${JSON.stringify({ custom_id: id, method: "POST", url, body })}\n`);
      const file = await toFile(Buffer.from(lines.join("")), "trials.jsonl");
      const { id } = await files.create({ file, purpose: "batch" }, { signal });
      try {
        return (await batches.create({ input_file_id: id, endpoint: url, completion_window: "24h" }, { signal })).id;
      } catch (error) {
        await files.delete(id, { signal }).catch(() => {});
        throw error;
      }
    },
    async collect(batch, signal) {
      const { status, output_file_id, error_file_id, errors } = await batches.retrieve(batch, { signal });
      if (!["completed", "failed", "expired", "cancelled"].includes(status)) return null;
      const endings = new Map<string, Ending>();
      for (const id of [error_file_id, output_file_id]) {
        const lines = id ? Line.array().parse(await jsonLines(await files.content(id, { signal }))) : [];
        for (const line of lines) endings.set(line.custom_id, endingOf(line));
      }
      const failed = { error: statusError(400, errors?.data?.[0] ?? "The batch failed.") };
      return { endings, rest: status === "failed" ? failed : unrunBy(status) };
    },
    cancel: (batch, signal) => batches.cancel(batch, { signal }),
    async remove(batch, signal) {
      const { input_file_id, output_file_id, error_file_id } = await batches.retrieve(batch, { signal });
      const ids = [input_file_id, output_file_id, error_file_id];
      return Promise.all(ids.map((id) => id && files.delete(id, { signal })));
    },
  };
}

function endingOf({ response, error }: z.infer<typeof Line>): Ending {
  if (response?.status_code === 200) return { body: response.body };
  const status = response && response.status_code >= 400 ? response.status_code : 500;
  return unrunBy(error?.code ?? "") ?? { error: statusError(status, error ?? response?.body ?? "No reply.") };
}

/** From a batch's status, or an item's code such as `batch_expired`. */
function unrunBy(word: string): Ending | undefined {
  if (word.endsWith("expired")) return { unrun: "expired" };
  return word.endsWith("cancelled") ? { unrun: "was cancelled" } : undefined;
}
