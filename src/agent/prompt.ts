import type { AgentSettings } from "../core/config.js";
import { byCodeUnit } from "../core/hash.js";
import type { Skill } from "../core/skill.js";

const OPENING = "You are a helpful assistant.";
const INLINE = "Follow the instructions of each skill below when the request is one that the skill is for.";
const ON_DEMAND =
  "Skills hold instructions for particular kinds of request. If the request fits a skill below, call load_skill " +
  "with its name before you do anything else, then follow it. If none fits, answer without a skill.";

/** The built-in agent's system prompt. It depends on nothing but the skills, so providers can cache it. */
export function systemPrompt(skills: Skill[], loading: AgentSettings["loading"]): string {
  const offered = skills.filter(modelMayLoad).sort((a, b) => byCodeUnit(a.name, b.name));
  if (offered.length === 0) return OPENING;
  if (loading === "inline") {
    const sections = offered.map((skill) => `# Skill: ${skill.name}\n${purposeOf(skill)}\n\n${skill.body}`);
    return [`${OPENING} ${INLINE}`, ...sections].join("\n\n");
  }
  return `${OPENING} ${ON_DEMAND}\n\n${offered.map((skill) => `- ${skill.name}: ${purposeOf(skill)}`).join("\n")}`;
}

/** False for a skill that only the user may call, by starting the request with `/name`. */
export function modelMayLoad(skill: Skill): boolean {
  return String(skill.frontMatter["disable-model-invocation"]).toLowerCase() !== "true";
}

function purposeOf({ description, frontMatter }: Skill): string {
  const when = frontMatter.when_to_use;
  return typeof when === "string" && when.trim() ? `${description} ${when.trim()}` : description;
}
