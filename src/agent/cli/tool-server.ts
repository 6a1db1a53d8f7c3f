import { getRequestListener } from "@hono/node-server";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import type { Fault } from "../../core/call.js";
import { withPlainSchema } from "../../model/tool-schema.js";
import type { Tool } from "../tool.js";
import type { Route } from "./bridge.js";
import { MCP_SERVER } from "./cli.js";

/** Serves tools over MCP. They run in our process, as they do for the built-in agent, outside the CLI's reach. */
export function toolServer(tools: Map<string, Tool>, signal: AbortSignal, onFault: (fault: Fault) => void): Route {
  const handler = createMcpHandler(() => {
    const server = new Server({ name: MCP_SERVER, version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/list", () => ({
      tools: [...tools].map(([name, tool]) => {
        const { description, parameters } = withPlainSchema(tool);
        const inputSchema = { ...parameters, type: "object" as const };
        return { name, description, inputSchema, annotations: { readOnlyHint: tool.readOnly ?? undefined } };
      }),
    }));
    server.setRequestHandler("tools/call", async ({ params }) => {
      const answer = await tools.get(params.name)?.run(params.arguments ?? {}, signal);
      if (answer && !answer.ok) onFault(answer.fault);
      const { text, refused } = answer?.ok ? answer.value : { text: `${params.name} is not available.`, refused: true };
      return { content: [{ type: "text", text }], isError: refused };
    });
    return server;
  });
  return getRequestListener((request) => handler.fetch(request), { overrideGlobalObjects: false });
}
