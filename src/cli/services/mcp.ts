import { once } from "node:events";
import { resolve } from "node:path";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createServer } from "../../mcp/server.js";
import { locate } from "../../project/project.js";
import { onInterrupt } from "../interrupt.js";
import type { Setup } from "../main.js";

export const setup: Setup =
  (command) =>
  async ({ directory }) => {
    const { root } = await locate(resolve(directory));
    // Nothing is logged, because a client may show standard error to its agent.
    const interrupted = onInterrupt(() => {});
    const server = serveStdio(() => createServer(root, command.parent?.version() ?? ""));
    await Promise.race([once(interrupted, "abort"), once(process.stdin, "end")]);
    // This stops the runs in flight. The process ends when they have sealed what they have.
    await server.close();
    return 0;
  };
