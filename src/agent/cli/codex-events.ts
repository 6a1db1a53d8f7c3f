import { z } from "zod";
import { openaiUsage, Tokens } from "../../model/usage.js";
import { type Account, type Action, MCP_SERVER } from "./cli.js";
import { withDeniedCommands } from "./codex-denials.js";
import { readLines } from "./lines.js";

const CodexUsage = z
  .object({
    input_tokens: Tokens,
    output_tokens: Tokens,
    cached_input_tokens: Tokens,
    cache_write_input_tokens: Tokens,
  })
  .transform((usage) =>
    openaiUsage(usage.input_tokens, usage.output_tokens, usage.cached_input_tokens, usage.cache_write_input_tokens),
  );
const Problem = z.object({ message: z.string() });
const Item = z.discriminatedUnion("type", [
  z.object({ type: z.literal("agent_message"), text: z.string() }),
  z.object({
    type: z.literal("command_execution"),
    command: z.string(),
    aggregated_output: z.string().catch(""),
    exit_code: z.number().nullish(),
  }),
  z.object({ type: z.literal("file_change"), changes: z.unknown(), status: z.string() }),
  z.object({
    type: z.literal("mcp_tool_call"),
    server: z.string(),
    tool: z.string(),
    arguments: z.unknown().optional(),
    result: z.object({ content: z.array(z.object({ type: z.string(), text: z.string().optional() })) }).nullish(),
    error: Problem.nullish(),
    status: z.string(),
  }),
]);
const Event = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["item.started", "item.completed"]), item: z.object({ id: z.string() }).and(Item) }),
  z.object({ type: z.literal("turn.completed"), usage: CodexUsage.optional().catch(undefined) }),
  // Events of type `error` also turn up in good runs.
  z.object({ type: z.literal("turn.failed"), error: Problem.catch({ message: "" }) }),
]);

/** Reads the output of `codex exec --json`. */
export function readCodexEvents(stdout: string, request = "", earlier = ""): Account {
  // In the order in which they started. A command that never ends is still one that ran.
  const items = new Map<string, Action>();
  let ending: Omit<Account, "actions"> = { end: null, output: "" };
  for (const event of readLines(stdout, Event)) {
    if (event.type === "turn.completed") ending = { end: "finished", output: "", usage: event.usage };
    else if (event.type === "turn.failed") ending = { end: "failed", output: event.error.message };
    else items.set(event.item.id, actionOf(event.item));
  }

  const actions = withDeniedCommands([...items.values()], request, earlier);
  const last = actions.at(-1);
  if (ending.end !== "finished" || last?.type !== "text") return { actions, ...ending };
  return { actions: actions.slice(0, -1), ...ending, output: last.text };
}

function actionOf(item: z.infer<typeof Item>): Action {
  const tool = { type: "tool", mcp: false, readOnly: null, result: "" } as const;
  switch (item.type) {
    case "agent_message":
      return { type: "text", text: item.text };
    case "command_execution": {
      const args = { command: withoutShell(item.command) };
      return { ...tool, name: "shell", args, result: item.aggregated_output, refused: item.exit_code !== 0 };
    }
    case "file_change": {
      const args = { changes: item.changes };
      return { ...tool, name: "apply_patch", args, readOnly: false, refused: item.status !== "completed" };
    }
    case "mcp_tool_call":
      return {
        ...tool,
        mcp: item.server === MCP_SERVER,
        name: item.tool,
        args: item.arguments ?? {},
        result:
          item.result?.content.map((part) => part.text ?? `[${part.type}]`).join("\n") ?? item.error?.message ?? "",
        refused: item.status !== "completed",
      };
  }
}

/** The command as the model wrote it. Codex reports `/bin/bash -c` and then that command as one quoted word. */
function withoutShell(line: string): string {
  const word = /^\S*sh -l?c (.+)$/s.exec(line)?.[1];
  if (!word) return line;
  return word.replace(
    /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\([\\"$`])/g, "$1") ?? escaped ?? "",
  );
}
