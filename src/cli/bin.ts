#!/usr/bin/env node
import { main } from "./main.js";

// A reader such as `head` may close the pipe early. The work and its records must still be finished.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
process.exitCode = await main(process.argv.slice(2));
