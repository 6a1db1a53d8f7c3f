#!/usr/bin/env node
import module from "node:module";

// Node 22 can keep compiled modules between starts. It must be told before they load.
(module as { enableCompileCache?(): unknown }).enableCompileCache?.();
const { main } = await import("./main.js");

// A reader such as `head` may close the pipe early. The work and its records must still be finished.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
process.exitCode = await main(process.argv.slice(2));
