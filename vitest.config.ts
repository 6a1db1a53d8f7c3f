import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.{ts,tsx}"],
    globalSetup: "test/support/build.ts",
    setupFiles: "test/support/isolate.ts",
    // Files share a worker, and so load and warm up the source once. The set-up file parts their surroundings.
    isolate: false,
    // Vitest would use one worker on two cores, and many tests only wait on timers and other processes.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
