import type { Ajv, ValidateFunction } from "ajv";
import { type Document, errorAt } from "../parse/document.js";
import { messageOf } from "../util/errors.js";
import { canonical } from "../util/hash.js";

export type Schema = Record<string, unknown> | boolean;

const LENIENT = { strict: false, logger: false, validateFormats: false } as const;
const validators = new Map<string, ValidateFunction>();
const dialects = new Map<unknown, Ajv>();

export async function validatorOf(schema: Schema): Promise<ValidateFunction> {
  const { $schema, $async: _, ...rules } = typeof schema === "boolean" ? { $schema: "", $async: false } : schema;
  const Dialect = /draft-0/.test(String($schema))
    ? (await import("ajv")).Ajv
    : (await import("ajv/dist/2020.js")).Ajv2020;
  // No schema is kept under its $id, so two with the same one cannot clash.
  const ajv =
    dialects.get(Dialect) ?? new Dialect({ ...LENIENT, allErrors: true, ownProperties: true, addUsedSchema: false });
  dialects.set(Dialect, ajv);
  const key = canonical(schema);
  const validate = validators.get(key) ?? ajv.compile(typeof schema === "boolean" ? schema : rules);
  validators.set(key, validate);
  return validate;
}

/** Compiles the schema now, so that a broken one stops the command before any trial is paid for. */
export async function checkSchema(schema: Schema, at: Document): Promise<void> {
  await validatorOf(schema).catch((error) => {
    const reason = messageOf(error)
      .replace(/^schema is invalid: /, "")
      .replace(/, data\/.*/, "");
    throw errorAt(at, `The JSON Schema is not valid: ${reason}.`, "Mend the schema.");
  });
}
