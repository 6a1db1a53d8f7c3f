import type { Agent } from "../core/agent.js";
import { NO_USAGE, ok } from "../core/call.js";
import type { Role } from "../core/config.js";
import type { Model } from "../core/model.js";
import { DEFAULT_SETTINGS } from "../core/suite.js";
import type { Sandbox } from "../workspace/sandbox.js";
import { openWorkspace } from "../workspace/workspace.js";

/** Lets a CLI or a command answer single questions, so that an owner with no API key can still have a judge. */
export function agentAsModel(agent: Agent, role: Role, context: { root: string; sandbox: Sandbox }): Model {
  const name = role.model ?? role.provider;
  return {
    name,
    small: false,
    async complete({ system, messages, schema }, call) {
      const format = schema ? [`Reply with JSON of this schema, and nothing else:\n${JSON.stringify(schema)}`] : [];
      const input = [system, ...messages.map((message) => message.text), ...format].join("\n\n");
      const workspace = openWorkspace({ ...context, files: {}, network: false });
      try {
        const settings = { ...DEFAULT_SETTINGS, builtinTools: [] };
        const run = await agent.run({ input, skills: [], settings, workspace }, call);
        if (!run.ok) return run;
        const stop = ({ finished: "end", limit: "cut-off", refusal: "refusal" } as const)[run.value.end];
        // The agent has charged its own usage to the meter.
        return ok({
          message: { role: "assistant", text: run.value.output, toolRequests: [] },
          stop,
          usage: NO_USAGE,
          model: name,
        });
      } finally {
        workspace.remove();
      }
    },
    close: () => agent.close(),
  };
}
