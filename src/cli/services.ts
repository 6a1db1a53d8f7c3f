import type { Setup } from "./main.js";

function service(name: string, group: string, summary: string, load: () => Promise<{ setup: Setup }>) {
  return { name, group, summary, setup: async () => (await load()).setup };
}
const [LOOP, DECIDE] = ["Measure and improve", "Review and decide"];

/** The commands that keep running and have no single result, so they are not operations. */
export const SERVICES = [
  service("watch", LOOP, "Check skills again whenever their files change", () => import("./services/watch.js")),
  service("worker", LOOP, "Run trials from a queue, for another machine", () => import("./services/worker.js")),
  service("review", DECIDE, "Read the queue and decide, in the terminal", () => import("./services/review.js")),
  service("serve", "Standing", "Serve the operations over HTTP", () => import("./services/serve.js")),
  service("mcp", "Standing", "Serve the operations to an agent, over MCP", () => import("./services/mcp.js")),
];
