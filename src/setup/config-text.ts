import { existsSync, realpathSync, statSync } from "node:fs";
import { stringify } from "yaml";
import type { Role } from "../core/config.js";
import { writeAtomic } from "../util/files.js";

export type AgentChoice = Pick<Role, "provider" | "model" | "baseUrl">;

export function agentText(agent: AgentChoice): string {
  return stringify({ agent });
}

/** The first ratchet.yaml. It names no model unless the user did, so that nothing can be spent by surprise. */
export function configText(agent: AgentChoice | null, skills: string[] | null): string {
  const example = `# agent:
#   provider: anthropic   # local | anthropic | openai | claude-code | codex | command
#   model: <a model's id>
`;
  return `# The system under test. The improver uses the same model unless \`improver\` names another.
${agent ? agentText(agent) : example}${skills ? `\n# The folders that are searched for skills.\n${stringify({ skills })}` : ""}
# Most hosted models have a built-in price. Add or correct one here, in dollars for a million tokens.
# prices:
#   ${JSON.stringify(agent?.model ?? "<a model's id>")}: { input: 1, output: 5 }

# Skills that ship together are tested together. By default, all of them do.
# deployments:
#   backend: [one-skill, another-skill]

repeats: 3
budget: { attempts: 8, calls: 5000, usd: 5, minutes: 60 }
`;
}

/** Writes one of the owner's files. One that is there keeps its mode, and a link stays a link. */
export function writeSettings(path: string, data: string | Buffer): void {
  if (existsSync(path)) writeAtomic(realpathSync(path), data, statSync(path).mode & 0o777);
  else writeAtomic(path, data);
}
