import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  type CallToolResult,
  Client,
  ProtocolError,
  ReadBuffer,
  StreamableHTTPClientTransport,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import { fault, ok, type Result } from "../core/call.js";
import type { McpServer } from "../core/suite.js";
import { proxiedFetch } from "../model/proxy.js";
import { variablesIn } from "../model/variables.js";
import { codeOf, messageOf } from "../util/errors.js";
import { oneLine } from "../util/text.js";
import { cleanEnvironment, withoutValues } from "../workspace/environment.js";
import { endGroup, endTree, endWithUs, HAS_GROUPS, readyWatchdog } from "../workspace/process-tree.js";
import { refused, suiteFault, type Tool } from "./tool.js";

/** The trial's deadline bounds each request, so the client's own limit is put out of the way. */
const NO_TIMEOUT = 2 ** 31 - 1;
const FAREWELL_MS = 2000;

/** Starts or joins a server for one trial, until `signal` fires, and gives its tools. `written` names its variables. */
export async function mcpTools(
  server: McpServer,
  written: McpServer,
  root: string,
  signal: AbortSignal,
): Promise<Result<Tool[]>> {
  const client = new Client({ name: "ratchet", version: "1" });
  const options = { signal, timeout: NO_TIMEOUT };
  // A server may echo what it was given, and both its answers and its faults are stored.
  const variables = [written.url ?? "", ...Object.values({ ...written.env, ...written.headers })].flatMap(variablesIn);
  let lastWords = () => "";
  const trouble = (error: unknown) => {
    const cause = codeOf((error as Error | null)?.cause);
    const said = `${messageOf(error)}${cause ? ` (${cause})` : ""}. ${lastWords()}`;
    return oneLine(withoutValues(said, variables), 600);
  };

  const call = async (name: string, args: Record<string, unknown>) => {
    try {
      const { content, structuredContent, isError } = await client.callTool({ name, arguments: args }, options);
      const text = content.map(textOf).join("\n") || JSON.stringify(structuredContent ?? null);
      return ok({ text: withoutValues(text, variables), refused: isError === true });
    } catch (error) {
      if (error instanceof ProtocolError) return refused(withoutValues(error.message, variables));
      return fault("outage", `The MCP server ${server.name} failed: ${trouble(error)}`);
    }
  };

  try {
    const started = server.url ? null : processTransport(server, root, signal);
    lastWords = started?.lastWords ?? lastWords;
    await client.connect(started?.transport ?? httpTransport(server, signal), options);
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
    const message = `The MCP server ${server.name} did not ${server.url ? "answer" : "start"}: ${trouble(error)}`;
    const { status = 0 } = error as { status?: number };
    return status === 429 || status >= 500 ? fault("outage", message) : suiteFault(message);
  }
}

function textOf(part: CallToolResult["content"][number]): string {
  if (part.type === "text") return part.text;
  if (part.type === "resource") return "text" in part.resource ? part.resource.text : `[resource ${part.resource.uri}]`;
  return part.type === "resource_link" ? `[${part.name}](${part.uri})` : `[${part.type}]`;
}

function httpTransport({ url = "", headers }: McpServer, signal: AbortSignal): Transport {
  signal.throwIfAborted();
  // A redirect would take the headers to another host.
  const requestInit = { headers, redirect: "error" as const };
  const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit, fetch: proxiedFetch() });
  signal.addEventListener("abort", () => {
    // A night would otherwise leave thousands of sessions open there.
    const close = () => void transport.close();
    setTimeout(close, FAREWELL_MS).unref();
    transport.terminateSession().then(close, close);
  });
  return transport;
}

/** The client's own transport ends only the first process, which leaves a server behind `npx` running. */
function processTransport({ command: [program = "", ...args], env }: McpServer, cwd: string, signal: AbortSignal) {
  let stderr = "";
  let write = (_line: string) => {};
  let end = () => {};
  const transport: Transport = {
    async start() {
      signal.throwIfAborted();
      readyWatchdog();
      const child = spawn(program, args, { cwd, env: { ...cleanEnvironment(), ...env }, detached: HAS_GROUPS });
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
  return { transport, lastWords: () => stderr };
}
