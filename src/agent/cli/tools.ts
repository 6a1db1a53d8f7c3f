import { type Fault, fault, ok, type Result } from "../../core/call.js";
import { commandTool } from "../command-tool.js";
import type { Tool } from "../tool.js";
import { MCP_SERVER, type Trial } from "./cli.js";

/** Providers take 64 characters, and a CLI puts the server's name in front. */
const MAX_NAME = 64 - `mcp__${MCP_SERVER}__`.length;

/** Whether the CLI has to be told of our MCP server. */
export function hasTools({ settings }: Trial, others: Tool[]): boolean {
  return settings.tools.length + settings.mcp.length + others.length > 0;
}

/** Starts the suite's tools, and serves them with `others` on the bridge. Gives them by the name that the CLI sees. */
export async function serveTools(
  trial: Trial,
  others: Tool[],
  root: string,
  onFault: (fault: Fault) => void,
): Promise<Result<Map<string, Tool>>> {
  const tools = new Map<string, Tool>();
  if (!hasTools(trial, others)) return ok(tools);

  const own = trial.settings.tools.map((tool) => commandTool(tool, root));
  for (const server of trial.settings.mcp) {
    const started = await (await import("../mcp.js")).mcpTools(server, root, trial.signal);
    if (!started.ok) return started;
    own.push(...started.value);
  }
  // A product's own `read_file` takes the place of ours.
  for (const tool of [...others.filter((other) => !own.some(({ name }) => name === other.name)), ...own]) {
    const name = tool.name.replace(/\W/g, "_").slice(0, MAX_NAME);
    if (tools.has(name)) return fault("fatal", `Two tools would reach the agent's CLI as ${name}. Rename one.`);
    tools.set(name, tool);
  }
  const { toolServer } = await import("./tool-server.js");
  trial.bridge.serve("mcp", toolServer(tools, trial.signal, onFault));
  return ok(tools);
}
