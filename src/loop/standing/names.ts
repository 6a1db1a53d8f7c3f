import { posix } from "node:path";
import type { Finding } from "../../core/finding.js";
import type { Skill } from "../../core/skill.js";
import { closest } from "../../core/suggest.js";

export function groupBy<T>(items: Iterable<T>, keysOf: (item: T) => string[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    for (const key of new Set(keysOf(item))) {
      const group = groups.get(key);
      if (group) group.push(item);
      else groups.set(key, [item]);
    }
  }
  return groups;
}

/** Finds skills by name, or else by the name of their folder, without a pass over all of them. */
export function skillFinder(skills: Skill[]): (name: string) => Skill[] {
  const byName = groupBy(skills, ({ name }) => [name]);
  const byFolder = groupBy(skills, ({ path }) => [posix.basename(path)]);
  return (name) => byName.get(name) ?? byFolder.get(name) ?? [];
}

export function missingSkill(skills: Skill[], name: string, place: { file: string; line?: number }): Finding {
  const likely = closest(
    name,
    skills.map((skill) => skill.name),
  );
  const fix = likely ? `Did you mean ${likely}?` : "Restore the skill, or remove this.";
  return { level: "error", code: "missing-skill", message: `There is no skill ${name}.`, ...place, fix };
}
