import type Anthropic from "@anthropic-ai/sdk";
import { z } from "zod";
import { anthropicBody, anthropicClient, readAnthropic } from "../anthropic.js";
import { type Endpoint, statusError } from "../api.js";
import { type BatchService, type Ending, jsonLines } from "./service.js";

const Line = z.object({
  custom_id: z.string(),
  result: z.object({ type: z.string(), message: z.unknown().optional(), error: z.unknown().optional() }),
});
const ErrorBody = z.object({ error: z.object({ type: z.string() }) });

/** An item's error has a type and no status. */
const STATUSES: Record<string, number> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  rate_limit_error: 429,
};

export function anthropicBatches(endpoint: Endpoint): BatchService {
  const client = anthropicClient(endpoint);
  const { batches } = client.messages;
  return {
    bodyOf: (request) => anthropicBody(endpoint, request),
    read: readAnthropic,
    async submit(items, signal) {
      const requests = items.map(({ id, body }) => ({
        custom_id: id,
        params: body as Anthropic.MessageCreateParamsNonStreaming,
      }));
      return (await batches.create({ requests }, { signal })).id;
    },
    async collect(batch, signal) {
      if ((await batches.retrieve(batch, {}, { signal })).processing_status !== "ended") return null;
      // `batches.results` would take the key to whichever host the reply names.
      const path = `/v1/messages/batches/${encodeURIComponent(batch)}/results`;
      const lines = Line.array().parse(await jsonLines(await client.get(path, { signal }).asResponse()));
      return { endings: new Map(lines.map(({ custom_id, result }) => [custom_id, endingOf(result)])) };
    },
    cancel: (batch, signal) => batches.cancel(batch, {}, { signal }),
    remove: (batch, signal) => batches.delete(batch, {}, { signal }),
  };
}

function endingOf({ type, message, error }: z.infer<typeof Line>["result"]): Ending {
  if (type === "succeeded") return { body: message };
  if (type === "expired") return { unrun: "expired" };
  if (type === "canceled") return { unrun: "was cancelled" };
  return { error: statusError(STATUSES[ErrorBody.safeParse(error).data?.error.type ?? ""] ?? 500, error ?? type) };
}
