import { posix } from "node:path";
import type { Finding } from "../core/finding.js";
import type { Skill } from "../core/skill.js";
import { closest } from "../parse/suggest.js";
import { groupBy } from "../util/group.js";

/** Finds skills by name, or else by the name of their folder, without a pass over all of them. */
export function skillFinder(skills: Skill[]): (name: string) => Skill[] {
  const byName = groupBy(skills, ({ name }) => [name]);
  const byFolder = groupBy(skills, ({ path }) => [posix.basename(path)]);
  return (name) => byName.get(name) ?? byFolder.get(name) ?? [];
}

/** `about` gives the place, and whatever else is to differ from the usual finding. */
export function missingSkill(skills: Skill[], name: string, about: Partial<Finding>): Finding {
  const likely = closest(
    name,
    skills.map((skill) => skill.name),
  );
  const fix = likely ? `Did you mean ${likely}?` : "Restore the skill, or remove this.";
  return { level: "error", code: "missing-skill", message: `There is no skill ${name}.`, ...about, fix };
}
