import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const server = new McpServer({ name: "counter", version: "1" });
const say = (text) => ({ content: [{ type: "text", text }] });
let count = 0;

server.registerTool("count.up", { inputSchema: z.object({ by: z.number().positive() }) }, ({ by }) => {
  count += by;
  return say(String(count));
});
server.registerTool("about", { annotations: { readOnlyHint: true } }, () =>
  say(`${process.pid} ${process.env.SOME_API_KEY}`),
);
server.registerTool("fetch", {}, () => ({
  content: [
    {
      type: "resource",
      resource: {
        uri: "memo://a",
        text: `Region ${process.env.REGION}, key ${process.env.TOKEN?.length} ${process.env.TOKEN}`,
      },
    },
    { type: "resource", resource: { uri: "memo://b", blob: "AAAA" } },
    { type: "resource_link", uri: "memo://c", name: "More" },
  ],
}));
server.registerTool("crash", {}, () => process.exit(1));

// Like many real servers, it does not end when its input closes.
setInterval(() => {}, 1000);
await server.connect(new StdioServerTransport());
