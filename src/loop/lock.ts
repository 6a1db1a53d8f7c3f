import type { Skill } from "../core/skill.js";
import type { Project } from "../project/project.js";
import { takeLock } from "../util/lock.js";

/** Two nights on one skill would each spend its whole share of false gains, and pay twice for the same changes. */
export function takeSkillLock({ root }: Project, { name }: Skill): () => void {
  return takeLock(root, `skill-${name}`, `testing changes to ${name}`);
}
