import { spawn } from "node:child_process";
import { once } from "node:events";
import { Client, ProtocolError, ReadBuffer, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { fault, ok, type Result } from "../core/call.js";
import type { SuiteSettings } from "../core/suite.js";
import { messageOf } from "../util/errors.js";
import { oneLine } from "../util/text.js";
import { cleanEnvironment } from "../workspace/environment.js";
import { endGroup, endTree, endWithUs, HAS_GROUPS, readyWatchdog } from "../workspace/process-tree.js";
import { refused, type Tool } from "./tool.js";

type Server = SuiteSettings["mcp"][number];

/** The trial's deadline bounds each request, so the client's own limit is put out of the way. */
const NO_TIMEOUT = 2 ** 31 - 1;

/** Starts a server for one trial and gives its tools. It runs until `signal` fires. */
export async function mcpTools(server: Server, root: string, signal: AbortSignal): Promise<Result<Tool[]>> {
  const client = new Client({ name: "ratchet", version: "1" });
  const { transport, lastWords } = processTransport(server.command, root, signal);
  const options = { signal, timeout: NO_TIMEOUT };
  const trouble = (error: unknown) => `${messageOf(error)}. ${lastWords()}`.trim();

  const call = async (name: string, args: Record<string, unknown>) => {
    try {
      const { content, structuredContent, isError } = await client.callTool({ name, arguments: args }, options);
      const text = content.map((part) => (part.type === "text" ? part.text : `[${part.type}]`)).join("\n");
      return ok({ text: text || JSON.stringify(structuredContent ?? null), refused: isError === true });
    } catch (error) {
      if (error instanceof ProtocolError) return refused(error.message);
      return fault("outage", `The MCP server ${server.name} failed: ${trouble(error)}`);
    }
  };

  try {
    await client.connect(transport, options);
    const { tools } = await client.listTools(undefined, options);
    return ok(
      tools.map(({ name, description = "", inputSchema, annotations }) => ({
        name,
        description,
        parameters: inputSchema,
        readOnly: annotations?.readOnlyHint ?? null,
        run: (args) => call(name, args),
      })),
    );
  } catch (error) {
    return fault("fatal", `The MCP server ${server.name} did not start: ${trouble(error)}`);
  }
}

/** The client's own transport ends only the first process, which leaves a server behind `npx` running. */
function processTransport([program = "", ...args]: string[], cwd: string, signal: AbortSignal) {
  let stderr = "";
  let write = (_line: string) => {};
  let end = () => {};
  const transport: Transport = {
    async start() {
      signal.throwIfAborted();
      readyWatchdog();
      const child = spawn(program, args, { cwd, env: cleanEnvironment(), detached: HAS_GROUPS });
      const { pid } = child;
      if (pid === undefined) throw (await once(child, "error"))[0];
      const release = endWithUs(pid);
      end = () => endTree(pid);
      write = (line) => child.stdin.write(line);
      signal.addEventListener("abort", end);
      child.once("exit", () => {
        signal.removeEventListener("abort", end);
        end = () => {};
        endGroup(pid);
        release();
      });
      child.once("close", () => transport.onclose?.());
      // A server that has gone is reported when it closes.
      child.stdin.on("error", () => {});
      child.stderr.on("data", (chunk) => {
        stderr = (stderr + chunk).slice(-2000);
      });
      const buffer = new ReadBuffer();
      child.stdout.on("data", (chunk: Buffer) => {
        try {
          buffer.append(chunk);
          for (let message = buffer.readMessage(); message; message = buffer.readMessage()) {
            transport.onmessage?.(message);
          }
        } catch (error) {
          stderr = `Its output is not MCP: ${messageOf(error)}`;
          end();
        }
      });
    },
    send: async (message) => write(serializeMessage(message)),
    close: async () => end(),
  };
  return { transport, lastWords: () => oneLine(stderr, 400) };
}
