import { z } from "zod";
import { errorFields } from "../util/errors.js";

/** The document that `--json` prints for an error. */
export const ErrorDocument = z.object({
  error: z.object({
    kind: z.enum(["input", "refused", "incomplete", "internal"]),
    message: z.string(),
    file: z.string().optional(),
    line: z.number().optional(),
  }),
});
type Failure = z.infer<typeof ErrorDocument>["error"];

const STATUSES = { input: 400, refused: 409, incomplete: 503, internal: 500 };

export function failure(status: number, error: Failure, headers?: Record<string, string>): Response {
  return Response.json({ error }, { status, headers });
}

export function failureOf(error: unknown): Response {
  const fields = errorFields(error);
  return failure(STATUSES[fields.kind], fields);
}
