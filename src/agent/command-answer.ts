import type { ToolCall } from "../core/agent.js";
import type { Usage } from "../core/call.js";
import { type Fields, fieldsOf } from "../parse/document.js";
import { jsonOrNothing } from "../util/json.js";

/** What a `command` agent printed. Null marks what it did not report, which is not the same as none. */
export interface CommandAnswer {
  output: string;
  toolCalls: ToolCall[] | null;
  skillsUsed: string[] | null;
  usage: Usage;
  usd?: number;
  model?: string;
}

const REPORTED = ["toolCalls", "tool_calls", "skillsUsed", "skills_used", "usage"];

/** Reads text, or `{output, toolCalls, skillsUsed, usage}` in the spellings that SDKs commonly give them. */
export function readAnswer(stdout: string): CommandAnswer {
  const answer = reportIn(stdout.trimEnd()) ?? { output: stdout.trimEnd() };
  const usage = fieldsOf(answer.usage);
  return {
    output: textOf(answer.output),
    toolCalls: listOf(answer.toolCalls ?? answer.tool_calls, toolCallOf),
    skillsUsed: listOf(answer.skillsUsed ?? answer.skills_used, nameOf),
    usage: {
      input: amount(usage, "input", "inputTokens", "input_tokens", "promptTokens", "prompt_tokens") ?? 0,
      output: amount(usage, "output", "outputTokens", "output_tokens", "completionTokens", "completion_tokens") ?? 0,
      cacheRead: amount(usage, "cacheRead", "cache_read_input_tokens") ?? 0,
      cacheWrite: amount(usage, "cacheWrite", "cache_creation_input_tokens") ?? 0,
    },
    usd: amount(usage, "usd", "cost"),
    model: typeof answer.model === "string" ? answer.model : undefined,
  };
}

/** Log lines may come first. There `output` alone is not enough, since an answer may end in JSON of its own. */
function reportIn(text: string): Fields | null {
  const whole = fieldsOf(jsonOrNothing(text));
  if ("output" in whole) return whole;
  const last = fieldsOf(jsonOrNothing(text.slice(text.lastIndexOf("\n{") + 1)));
  return "output" in last && REPORTED.some((key) => key in last) ? last : null;
}

function toolCallOf(item: unknown): ToolCall | null {
  const outer = fieldsOf(item);
  const call = { ...outer, ...fieldsOf(outer.function) };
  const name = nameOf(typeof item === "string" ? item : (call.name ?? call.tool));
  if (name === null) return null;
  const args = call.args ?? call.arguments ?? call.input ?? {};
  return {
    name,
    args: typeof args === "string" ? (jsonOrNothing(args) ?? args) : args,
    result: textOf(call.result ?? call.output ?? (call.error || "")),
    refused: Boolean(call.refused ?? call.isError ?? call.is_error ?? call.error),
    readOnly: typeof call.readOnly === "boolean" ? call.readOnly : null,
  };
}

/** A list with an unreadable item counts as unreported, since a shorter one could pass a check that it should fail. */
function listOf<T>(value: unknown, read: (item: unknown) => T | null): T[] | null {
  if (!Array.isArray(value)) return null;
  const items = value.map(read);
  return items.includes(null) ? null : (items as T[]);
}

function nameOf(item: unknown): string | null {
  const name = typeof item === "string" ? item : fieldsOf(item).name;
  return typeof name === "string" && name ? name : null;
}

function amount(fields: Fields, ...keys: string[]): number | undefined {
  return keys.map((key) => fields[key]).find((value): value is number => Number.isFinite(value) && Number(value) >= 0);
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : value === null ? "" : JSON.stringify(value);
}
