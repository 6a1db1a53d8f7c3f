import type { AgentSettings } from "../core/config.js";
import type { Skill } from "../core/skill.js";
import { hashFiles } from "../util/files.js";
import { canonical } from "../util/hash.js";

const SHOWS = /--disable[ =]omit_skill_descriptions|omit_skill_descriptions ?= ?false/;

/** Whether the agent chooses among skills by their names alone. */
export function hidesDescriptions(agent: AgentSettings | undefined): boolean {
  return agent?.provider === "codex" && agent.loading !== "inline" && !SHOWS.test(agent.command?.join(" ") ?? "");
}

/** Why trials with this agent would not measure the change, or null where they would. */
export function blindTo(agent: AgentSettings | undefined, base: Skill, candidate: Skill): string | null {
  const rest = ({ entry, files, body, frontMatter, shared }: Skill) => {
    const { [entry]: _entry, ...others } = files;
    const { description: _description, when_to_use: _when, ...fields } = frontMatter;
    return canonical([body, fields, hashFiles(others), hashFiles(shared ?? {})]);
  };
  if (!hidesDescriptions(agent) || base.version === candidate.version || rest(base) !== rest(candidate)) return null;
  return (
    "Only the description changes, and Codex chooses skills by name alone, so trials would measure nothing. " +
    "To show it descriptions, set `agent.command: [codex, --disable, omit_skill_descriptions]`."
  );
}
