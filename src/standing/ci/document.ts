import { type Fields, fieldsOf } from "../../parse/document.js";
import { parseYaml } from "../../parse/parse.js";
import { RatchetError } from "../../util/errors.js";
import type { Checkout } from "./gate.js";

/** A CI file's keys, or null where it is absent or is not YAML. */
export function readFields(checkout: Checkout, file: string): Fields | null {
  const text = checkout.read(file);
  if (text === null) return null;
  try {
    // GitLab's `!reference [job, key]` becomes a mapping, which plain YAML can hold.
    return fieldsOf(parseYaml(text.replace(/!reference\s+(\[[^\]\n]*\])/g, "{ reference: $1 }"), file).value);
  } catch (error) {
    if (error instanceof RatchetError) return null;
    throw error;
  }
}
