import { errorFields } from "../util/errors.js";
import { printable } from "../util/text.js";

const EXIT_CODES = { refused: 1, input: 2, incomplete: 3, internal: 3 };

/** Prints one message, and with `--json` one document too. Gives the exit code. */
export function reportError(error: unknown, json: boolean): number {
  const fields = errorFields(error);
  const detail =
    fields.kind !== "internal"
      ? fields.message
      : `An unexpected fault; please report it.\n${error instanceof Error ? error.stack : String(error)}`;
  process.stderr.write(`ratchet: ${printable(detail)}\n`);
  if (json) printJson({ error: fields });
  return EXIT_CODES[fields.kind];
}

/** JSON.stringify leaves C1 controls and direction marks raw, and a terminal would obey them. */
export function printJson(value: unknown): void {
  const escaped = JSON.stringify(value, null, 2).replace(
    /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  process.stdout.write(`${escaped}\n`);
}
