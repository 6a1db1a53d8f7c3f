import type { z } from "zod";
import { jsonOrNothing } from "../../util/json.js";

/** The lines that fit the schema. CLIs add kinds of event in most releases, so the others are passed over. */
export function readLines<T>(text: string, schema: z.ZodType<T>): T[] {
  return text.split("\n").flatMap((line) => {
    const parsed = schema.safeParse(jsonOrNothing(line));
    return parsed.success ? [parsed.data] : [];
  });
}
