import { type Fault, ok, type Result } from "../../core/call.js";
import type { Tool } from "../tool.js";
import { openToolbox, type Toolbox } from "../toolbox.js";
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
): Promise<Result<Toolbox>> {
  if (!hasTools(trial, others)) return ok(new Map());
  const nameOf = (name: string) => name.replace(/\W/g, "_").slice(0, MAX_NAME);
  const tools = await openToolbox(trial.settings, others, { root, signal: trial.signal, nameOf });
  if (tools.ok)
    trial.bridge.serve("mcp", (await import("./tool-server.js")).toolServer(tools.value, trial.signal, onFault));
  return tools;
}
