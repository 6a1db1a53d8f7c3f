import { z } from "zod";
import { defineOperation } from "./operation.js";

/** It runs until it is stopped, so it is in no catalogue. */
export const operation = defineOperation({
  input: z.strictObject({
    queue: z.string().min(1).describe("The Redis or Valkey to take trials from (redis://host:port)"),
    concurrency: z.int().positive().max(4096).default(4).describe("Trials at once"),
    allowUrl: z
      .array(z.url({ protocol: /^https?$/, error: "Give an address such as https://gateway.example.com" }))
      .default([])
      .describe("A server, besides the vendors' own, that this machine's keys may be sent to")
      .meta({ repeated: true }),
  }),
  output: z.object({ trials: z.number() }),
  async run({ queue, concurrency, allowUrl }, context) {
    const { work } = await import("../workers/worker.js");
    return { trials: await work({ queue, concurrency, allowedUrls: allowUrl }, context) };
  },
});
