import { fault } from "../core/call.js";
import type { CommandTool } from "../core/suite.js";
import { cleanEnvironment } from "../workspace/environment.js";
import { runProcess } from "../workspace/process.js";
import { startFailure } from "../workspace/start-failure.js";
import { refused, served, suiteFault, type Tool } from "./tool.js";

/** A suite's own tool. The program checks its arguments itself, since its refusals are what cases test. */
export function commandTool({ command, ...definition }: CommandTool, root: string): Tool {
  return {
    ...definition,
    async run(args, signal) {
      const input = `${JSON.stringify(args)}\n`;
      const result = await runProcess({ command, cwd: root, env: cleanEnvironment(), input, signal });
      const missing = startFailure(result);
      if (missing) return suiteFault(`The suite's tool ${definition.name} cannot start: ${missing}`);
      if (result.exitCode === null) return fault("outage", `The suite's tool ${definition.name} was killed.`);
      if (result.exitCode === 0) return served(result.stdout.trimEnd());
      const reason = `${result.stdout.trim()}\n${result.stderr.trim()}`.trim();
      return refused(reason || `Refused, with exit code ${result.exitCode}.`);
    },
  };
}
