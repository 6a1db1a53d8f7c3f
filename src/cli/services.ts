import type { Setup } from "./main.js";

/** The commands that keep running and have no single result, so they are not operations. */
export const SERVICES: { name: string; group: string; summary: string; setup(): Promise<Setup> }[] = [
  {
    name: "watch",
    group: "Measure and improve",
    summary: "Check skills again whenever their files change",
    setup: async () => (await import("./services/watch.js")).setup,
  },
  {
    name: "worker",
    group: "Measure and improve",
    summary: "Run trials from a queue, for another machine",
    setup: async () => (await import("./services/worker.js")).setup,
  },
  {
    name: "review",
    group: "Review and decide",
    summary: "Read the queue and decide, in the terminal",
    setup: async () => (await import("./services/review.js")).setup,
  },
  {
    name: "serve",
    group: "Standing",
    summary: "Serve the operations over HTTP",
    setup: async () => (await import("./services/serve.js")).setup,
  },
  {
    name: "mcp",
    group: "Standing",
    summary: "Serve the operations to an agent, over MCP",
    setup: async () => (await import("./services/mcp.js")).setup,
  },
];
