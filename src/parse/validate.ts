import type { z } from "zod";
import { listed, oneLine } from "../util/text.js";
import { type Document, errorAt, partOf } from "./document.js";
import { closest } from "./suggest.js";

const MAX_VALUES = 100_000;

const TYPES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "keys with values",
  record: "keys with values",
};

/** The document's value as the schema gives it, or an error that names the file, the line and the likely slip. */
export function validate<Schema extends z.ZodType>(schema: Schema, document: Document): z.output<Schema> {
  // Each wrong value costs kilobytes to describe.
  if (sizeOf(document.value) > MAX_VALUES) {
    throw errorAt(document, "This holds more than 100,000 values.", "Split it, or move the data into a fixture.");
  }
  const result = schema.safeParse(document.value, { error: explain });
  if (result.success) return result.data;
  const issues = result.error.issues.flatMap((issue) => likeliest(issue));
  // A misspelt key also makes the right one missing, and the misspelling is the cause.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as z.core.$ZodIssue);
  if (issue.code === "unrecognized_keys") {
    throw errorAt(partOf(document, ...issue.path, ...issue.keys.slice(0, 1)), issue.message);
  }
  const name = issue.path.filter((step) => typeof step === "string").join(".");
  const sentence = /^[a-z]/.test(issue.message)
    ? `${name ? `\`${name}\`` : "This"} ${issue.message}`
    : `${name ? `\`${name}\`: ` : ""}${issue.message}`;
  throw errorAt(partOf(document, ...issue.path), /[.?]$/.test(sentence) ? sentence : `${sentence}.`);
}

function sizeOf(value: unknown): number {
  return Object.values(typeof value === "object" ? (value ?? {}) : {}).reduce(
    (sum: number, item) => sum + sizeOf(item),
    1,
  );
}

/** Of a union's branches, the one that has the value's type is the one that the user meant. */
function likeliest(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  if (issue.code !== "invalid_union") return [issue];
  const branches = issue.errors.map((branch) => branch.flatMap(likeliest));
  const wrongType = (inner: z.core.$ZodIssue) => inner.code === "invalid_type" && inner.path.length === 0;
  const meant = branches.find((branch) => !branch.some(wrongType)) ?? branches[0] ?? [{ ...issue, path: [] }];
  return meant.map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] }));
}

/** Messages in lower case follow the key's name. */
function explain(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "unrecognized_keys": {
      const key = issue.keys[0] ?? "";
      const known = Object.keys((issue.inst as z.ZodObject | undefined)?.shape ?? {});
      return `Unknown key \`${oneLine(key, 60)}\`. ${suggestion(key, known)}`;
    }
    case "invalid_value":
      if (issue.input == null) return `is missing. Use one of: ${issue.values.join(", ")}.`;
      return `cannot be ${shown(issue.input)}. ${suggestion(String(issue.input), issue.values.map(String))}`;
    case "invalid_type": {
      const wanted = TYPES[issue.expected] ?? issue.expected;
      if (issue.input === undefined) return `is missing. Give it ${wanted}.`;
      if (issue.input === null) return `is empty. Give it ${wanted}.`;
      return `must be ${wanted}, not ${shown(issue.input)}.`;
    }
    case "too_small":
      if (issue.origin !== "number") return "must not be empty.";
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}.`;
    case "too_big":
      return `must be at most ${issue.maximum}${issue.origin === "string" ? " characters long" : ""}.`;
    case "invalid_format":
      return issue.format === "url" ? "must be an address that starts with http:// or https://." : undefined;
    default:
      return undefined;
  }
}

export function suggestion(word: string, known: readonly string[]): string {
  const likely = closest(word, known);
  const plain = known.filter((option) => !option.startsWith("not-"));
  return likely ? `Did you mean \`${likely}\`?` : `Use one of: ${listed(plain, 20)}.`;
}

function shown(value: unknown): string {
  if (typeof value === "object" && value) return Array.isArray(value) ? "a list" : "keys with values";
  return typeof value === "string" ? JSON.stringify(oneLine(value, 24)) : String(value);
}
