import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { openProject, type Project } from "../project/project.js";
import { queue, show } from "./candidates.js";
import { AgentSafeError, errorForAgent, withSafeErrors } from "./errors.js";
import { evaluate } from "./eval.js";
import { propose } from "./propose.js";
import { contentOf, resourcesOf } from "./resources.js";
import { read, status } from "./skills.js";
import type { Tool } from "./tool.js";

/** All that an agent can do. Decisions are the owner's, so none is here. */
const TOOLS = new Map(Object.entries({ status, read, eval: evaluate, propose, queue, show }));

const INSTRUCTIONS =
  "Ratchet tests Agent Skills. Read a skill, run eval to see which regression cases fail, then propose a change. The gate also tests it on cases that you cannot see, so fix the cause and not the case. Only the owner can adopt a change.";
const HEARTBEAT_MS = 5000;

export function createServer(root: string, version: string): Server {
  const server = new Server(
    { name: "ratchet", version },
    { capabilities: { tools: {}, resources: {} }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler("tools/list", () => ({
    tools: [...TOOLS].map(([name, { description, spends, input, output }]) => ({
      name,
      description,
      inputSchema: schemaOf(input, "input"),
      outputSchema: schemaOf(output, "output"),
      annotations: { readOnlyHint: !spends, destructiveHint: false, openWorldHint: spends },
    })),
  }));
  server.setRequestHandler("tools/call", ({ params }, context) => {
    const tool = TOOLS.get(params.name);
    if (tool) return withHeartbeat(context, () => answer(tool, params.arguments ?? {}, root, context.mcpReq.signal));
    const message = `There is no tool "${params.name}". The tools are: ${[...TOOLS.keys()].join(", ")}.`;
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
  });

  async function fromProject<T>(work: (project: Project) => Promise<T>): Promise<T> {
    try {
      return await withSafeErrors(async () => work(await openProject(root)));
    } catch (error) {
      if (error instanceof ProtocolError) throw error;
      throw new ProtocolError(ProtocolErrorCode.InternalError, errorForAgent(error).message);
    }
  }
  server.setRequestHandler("resources/list", () =>
    fromProject(async (project) => ({ resources: (await resourcesOf(project)).map(({ about }) => about) })),
  );
  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [] }));
  server.setRequestHandler("resources/read", ({ params }) =>
    fromProject(async (project) => ({ contents: [await contentOf(project, params.uri)] })),
  );
  return server;
}

async function answer(tool: Tool, raw: unknown, root: string, signal: AbortSignal): Promise<CallToolResult> {
  try {
    const input = tool.input.safeParse(raw);
    if (!input.success) throw new AgentSafeError("input", z.prettifyError(input.error));
    const project = await withSafeErrors(() => openProject(root));
    const output = tool.output.parse(await tool.run(input.data, { project, signal }));
    return { content: [{ type: "text", text: JSON.stringify(output) }], structuredContent: output };
  } catch (error) {
    return { content: [{ type: "text", text: JSON.stringify({ error: errorForAgent(error) }) }], isError: true };
  }
}

/** Keeps a client waiting through a long run. It counts seconds, since a count of trials would include held-out ones. */
async function withHeartbeat<T>({ mcpReq }: ServerContext, work: () => Promise<T>): Promise<T> {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return work();
  let progress = 0;
  const beat = (): void => {
    mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress } }).catch(() => {});
    progress += HEARTBEAT_MS / 1000;
  };
  beat();
  const timer = setInterval(beat, HEARTBEAT_MS);
  return work().finally(() => clearInterval(timer));
}

function schemaOf(schema: z.ZodObject, io: "input" | "output"): { type: "object" } {
  return { ...z.toJSONSchema(schema, { io }), type: "object" };
}
