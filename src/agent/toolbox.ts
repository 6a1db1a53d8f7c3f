import { ok, type Result } from "../core/call.js";
import type { McpServer, SuiteSettings } from "../core/suite.js";
import { withVariables } from "../model/variables.js";
import { RatchetError } from "../util/errors.js";
import { commandTool } from "./command-tool.js";
import { LOAD_SKILL } from "./skill-tools.js";
import { suiteFault, type Tool } from "./tool.js";

/** By the name that the model is given. */
export type Toolbox = Map<string, Tool>;

/** Starts the suite's tools and adds `ours`. Servers run until `signal` fires. `nameOf` gives a name that models take. */
export async function openToolbox(
  suite: SuiteSettings,
  ours: Tool[],
  { root, signal, nameOf }: { root: string; signal: AbortSignal; nameOf(name: string): string },
): Promise<Result<Toolbox>> {
  const own = suite.tools.map((tool) => commandTool(tool, root));
  const servers = filledServers(suite);
  if (!servers.ok) return servers;
  for (const [index, server] of servers.value.entries()) {
    const started = await (await import("./mcp.js")).mcpTools(server, suite.mcp[index] as McpServer, root, signal);
    if (!started.ok) return started;
    own.push(...started.value);
  }
  const box: Toolbox = new Map();
  // A product's own `read_file` takes the place of ours.
  const kept = ours.filter((tool) => tool.name === LOAD_SKILL || !own.some(({ name }) => name === tool.name));
  for (const tool of [...kept, ...own]) {
    const name = nameOf(tool.name);
    if (box.has(name)) return suiteFault(`Two tools are named ${name}. Rename one in the suite or its MCP server.`);
    box.set(name, tool);
  }
  return ok(box);
}

/** The suite's MCP servers, with the variables that they name filled in. */
export function filledServers({ mcp }: SuiteSettings): Result<McpServer[]> {
  const filled = ({ name, command, url, env, headers }: McpServer): McpServer => {
    const fill = (text: string) => withVariables(text, `The MCP server ${name}`);
    const fillAll = (values?: Record<string, string>) =>
      values && Object.fromEntries(Object.entries(values).map(([key, value]) => [key, fill(value)]));
    return { name, command, url: url && fill(url), env: fillAll(env), headers: fillAll(headers) };
  };
  try {
    return ok(mcp.map(filled));
  } catch (error) {
    if (!(error instanceof RatchetError)) throw error;
    return suiteFault(error.message);
  }
}
