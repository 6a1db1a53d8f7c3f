import { z } from "zod";
import { AnthropicUsage } from "../../model/usage.js";
import { type Account, type Action, MCP_SERVER } from "./cli.js";
import { readLines } from "./lines.js";

const MCP_PREFIX = `mcp__${MCP_SERVER}__`;
const READ_ONLY = new Map([
  ...["Read", "Glob", "Grep", "Skill"].map((name) => [name, true] as const),
  ...["Write", "Edit"].map((name) => [name, false] as const),
]);

const Content = z.union([z.string(), z.array(z.object({ type: z.string(), text: z.string().optional() }))]);
const Block = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: z.unknown() }),
  z.object({
    type: z.literal("tool_result"),
    tool_use_id: z.string(),
    content: Content.catch(""),
    is_error: z.boolean().nullish(),
  }),
]);
const Event = z.discriminatedUnion("type", [
  z.object({
    type: z.enum(["assistant", "user"]),
    message: z.object({ model: z.string().optional(), content: z.array(Block.nullable().catch(null)) }),
  }),
  z.object({
    type: z.literal("result"),
    subtype: z.string().optional(),
    is_error: z.boolean().optional(),
    terminal_reason: z.string().nullish(),
    result: z.string().nullish(),
    errors: z.array(z.string()).catch([]),
    usage: AnthropicUsage.optional().catch(undefined),
    total_cost_usd: z.number().optional().catch(undefined),
  }),
]);

/** Reads the output of `claude -p --output-format stream-json`. */
export function readClaudeEvents(stdout: string): Account {
  const actions: Action[] = [];
  const calls = new Map<string, Action & { type: "tool" }>();
  let ending: Omit<Account, "actions"> = { end: null, output: "" };

  for (const event of readLines(stdout, Event)) {
    if (event.type === "result") {
      // An API error has the subtype "success".
      const limited = event.terminal_reason === "max_turns" || event.subtype === "error_max_turns";
      const end = limited ? "limit" : event.is_error ? "failed" : "finished";
      ending = { end, output: event.result ?? event.errors.join(" "), usage: event.usage, usd: event.total_cost_usd };
      continue;
    }
    // The CLI words its own errors as messages of the model, and a skill's body as one of the user.
    const isModel = event.type === "assistant" && event.message.model !== "<synthetic>";
    for (const block of event.message.content) {
      if (block?.type === "text" && isModel) actions.push(block);
      if (block?.type === "tool_use") {
        const mcp = block.name.startsWith(MCP_PREFIX);
        const name = mcp ? block.name.slice(MCP_PREFIX.length) : block.name;
        const readOnly = READ_ONLY.get(name) ?? null;
        const call = { type: "tool" as const, mcp, name, args: block.input ?? {}, result: "", refused: true, readOnly };
        calls.set(block.id, call);
        actions.push(call);
      }
      if (block?.type === "tool_result") {
        const { content, is_error } = block;
        const result =
          typeof content === "string" ? content : content.map((part) => part.text ?? `[${part.type}]`).join("\n");
        Object.assign(calls.get(block.tool_use_id) ?? {}, { result, refused: is_error === true });
      }
    }
  }

  const last = actions.at(-1);
  if (ending.end === "finished" && last?.type === "text" && last.text.trim() === ending.output.trim()) actions.pop();
  return { actions, ...ending };
}
