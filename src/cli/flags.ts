import { type Command, Option } from "commander";
import { z } from "zod";
import type { Operation } from "../ops/operation.js";

interface Field {
  type?: string;
  description?: string;
  default?: unknown;
  enum?: string[];
  items?: Field;
  /** Set through zod's `meta`: a list whose items may hold commas, so the flag is repeated. */
  repeated?: boolean;
}

const flagOf = (key: string): string => `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

/** Declares an operation's input as arguments and flags. Gives a function that reads them back, and one that names a key. */
export function declareInput(
  command: Command,
  { input, positional = [] }: Pick<Operation, "input" | "positional">,
): { read(): Record<string, unknown>; nameOf(key: string): string } {
  const schema = z.toJSONSchema(input, { io: "input", unrepresentable: "any" });
  const fields = (schema.properties ?? {}) as Record<string, Field>;
  for (const key of positional) {
    const name = fields[key]?.type === "array" ? `${key}...` : key;
    command.argument(schema.required?.includes(key) ? `<${name}>` : `[${name}]`, fields[key]?.description);
  }
  for (const [key, field] of Object.entries(fields)) {
    if (!positional.includes(key)) command.addOption(optionOf(key, field, schema.required?.includes(key) ?? false));
  }
  return {
    read: () => ({
      ...Object.fromEntries(Object.entries(command.opts()).filter(([key]) => key in fields)),
      ...Object.fromEntries(positional.map((key, index) => [key, command.processedArgs[index]])),
    }),
    nameOf: (key) => (positional.includes(key) ? `<${key}>` : flagOf(key)),
  };
}

function optionOf(key: string, field: Field, required: boolean): Option {
  const choices = field.enum ?? field.items?.enum;
  const shown = field.type !== "boolean" && field.default !== undefined && String(field.default);
  const help = [
    field.description,
    choices && `(${choices.join(", ")})`,
    required ? "(required)" : shown && shown !== choices?.join() && `(default: ${shown})`,
  ]
    .filter(Boolean)
    .join(" ");
  if (field.type === "boolean") return new Option(flagOf(key), help);
  if (field.type === "number" || field.type === "integer") {
    // What is no number stays text, for the schema to refuse by name.
    return new Option(`${flagOf(key)} <n>`, help).argParser((text) =>
      text.trim() === "" || Number.isNaN(Number(text)) ? text : Number(text),
    );
  }
  if (field.type !== "array") return new Option(`${flagOf(key)} <text>`, help);
  const itemsOf = (text: string): string[] =>
    field.repeated
      ? [text]
      : text
          .split(",")
          .map((item) => item.trim())
          .filter(Boolean);
  return new Option(`${flagOf(key)} <${field.repeated ? "text" : "a,b"}>`, help).argParser(
    (text, earlier: string[] | undefined) => [...(earlier ?? []), ...itemsOf(text)],
  );
}
