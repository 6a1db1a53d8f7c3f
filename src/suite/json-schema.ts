import type { Ajv } from "ajv";
import { type Document, errorAt } from "../parse/document.js";
import { messageOf } from "../util/errors.js";
import { canonical } from "../util/hash.js";

const compiled = new Set<string>();
const validators = new Map<string, Ajv>();

/** Compiles the schema once, so that a broken one stops the command before any trial is paid for. */
export async function checkSchema(schema: Record<string, unknown> | boolean, at: Document): Promise<void> {
  const text = canonical(schema);
  if (typeof schema === "boolean" || compiled.has(text)) return;
  const { $schema, ...rest } = schema;
  const draft = /draft-0/.test(String($schema)) ? "07" : "2020";
  let ajv = validators.get(draft);
  if (!ajv) {
    const Draft = draft === "07" ? (await import("ajv")).Ajv : (await import("ajv/dist/2020.js")).Ajv2020;
    ajv = new Draft({ strict: false, logger: false, validateFormats: false, addUsedSchema: false });
    validators.set(draft, ajv);
  }
  try {
    ajv.compile(rest);
  } catch (error) {
    const reason = messageOf(error)
      .replace(/^schema is invalid: /, "")
      .replace(/, data\/.*/, "");
    throw errorAt(at, `The JSON Schema is not valid: ${reason}.`, "Mend the schema.");
  }
  compiled.add(text);
}
