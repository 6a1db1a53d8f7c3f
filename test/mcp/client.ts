import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { onTestFinished } from "vitest";
import { createServer } from "../../src/mcp/server.js";
import { bin } from "../support/repo.js";

/** The official client, on the real command or on a server in this process. `heard` is all that the server sent. */
export async function connect(root, { command = false } = {}) {
  const heard = [];
  const [near, far] = InMemoryTransport.createLinkedPair();
  const transport = command
    ? new StdioClientTransport({
        command: process.execPath,
        args: [bin(), "-C", root, "mcp"],
        env: process.env,
        stderr: "pipe",
      })
    : near;
  transport.stderr?.on("data", (text) => heard.push(String(text)));
  if (!command) await createServer(root, "0.0.0").connect(far);
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const deliver = transport.onmessage;
  transport.onmessage = (message, extra) => {
    heard.push(JSON.stringify(message));
    deliver(message, extra);
  };
  // From now on the client checks each answer against its tool's schema.
  await client.listTools();
  async function call(name, args = {}, options = {}) {
    const result = await client.callTool({ name, arguments: args }, { onprogress: () => {}, ...options });
    return result.isError ? JSON.parse(result.content[0].text) : result.structuredContent;
  }
  return { client, call, heard };
}
