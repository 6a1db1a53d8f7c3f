import type { AgentSettings } from "../core/config.js";
import type { Skill } from "../core/skill.js";
import { byCodeUnit } from "../util/hash.js";
import { bodyOf } from "./placeholders.js";

const OPENING = "You are a helpful assistant.";
const INLINE = "Follow the instructions of each skill below when the request is one that the skill is for.";
const CALLED = "The user has asked for the skill below. Follow it.";
const ON_DEMAND =
  "Skills hold instructions for particular kinds of request. If the request fits a skill below, call load_skill " +
  "with its name before you do anything else, then follow it. If none fits, answer without a skill.";

/**
 * The built-in agent's system prompt. The stable text comes first, so that providers can cache it.
 * `called` is a skill that `input` asks for by name, which is given whatever the loading.
 */
export function systemPrompt(
  skills: Skill[],
  loading: AgentSettings["loading"],
  input: string,
  called?: Skill,
): string {
  const offered = skills.filter((skill) => skill !== called && modelMayLoad(skill));
  offered.sort((a, b) => byCodeUnit(a.name, b.name));
  const catalogue = () => offered.map((skill) => `- ${skill.name}: ${purposeOf(skill)}`).join("\n");
  const parts =
    offered.length === 0
      ? [OPENING]
      : loading === "inline"
        ? [`${OPENING} ${INLINE}`, ...offered.map((skill) => section(skill, bodyOf(skill, input, null)))]
        : [`${OPENING} ${ON_DEMAND}`, catalogue()];
  return [...parts, ...(called ? [calledSection(called, input)] : [])].join("\n\n");
}

/** The skill that a turn of the user's starts with, as `/name`. */
export function calledBy(input: string, skills: Skill[]): Skill | undefined {
  const name = /^\/(\S+)/.exec(input)?.[1];
  return skills.find((skill) => skill.name === name);
}

export function calledSection(skill: Skill, input: string): string {
  return `${CALLED}\n\n${section(skill, bodyOf(skill, input.replace(/^\/\S+/, "").trim()))}`;
}

function section(skill: Skill, body: string): string {
  return `# Skill: ${skill.name}\n${purposeOf(skill)}\n\n${body}`;
}

/** False for a skill that only the user may call, by starting the request with `/name`. */
export function modelMayLoad(skill: Skill): boolean {
  return String(skill.frontMatter["disable-model-invocation"]).toLowerCase() !== "true";
}

function purposeOf({ description, frontMatter }: Skill): string {
  const when = frontMatter.when_to_use;
  return typeof when === "string" && when.trim() ? `${description} ${when.trim()}` : description;
}
