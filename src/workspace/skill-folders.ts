import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join, posix } from "node:path";
import { ownFile, type Skill } from "../core/skill.js";
import { type Files, type StoredFile, writeFiles } from "../util/files.js";
import { groupBy } from "../util/group.js";

/** Where installed skills are, seen from the workspace: beside it, so that it holds the same files in every arm. */
export const SKILLS_FOLDER = "../skills";

/** Holds skills and the files that they share as the repository does, so that every relative path works as written. */
const TREE = ".repo";

/** Where a path of the repository is among the installed skills. */
export function inTree(path: string): string {
  return posix.join(TREE, path);
}

/** A skill's folder among the installed skills. */
export function placeOf({ name, path, shared, plugin }: Skill): string {
  return shared || plugin ? inTree(path) : name;
}

/** All that an agent can read of these skills, by its place among them. */
export function installedFiles(skills: Skill[]): Files {
  const shared = skills.flatMap((skill) =>
    Object.entries(skill.shared ?? {}).map(([path, file]) => ({
      path,
      // A skill of the arm gives its own file, which may be a candidate's.
      file: skills.map((other) => ownFile(other, path)).find(Boolean) ?? file,
      parent: posix.dirname(skill.path),
    })),
  );
  return Object.fromEntries([
    ...siblingsOf(shared, skills),
    ...shared.map(({ path, file }) => [inTree(path), file]),
    ...skills.flatMap((skill) =>
      Object.entries(skill.files).map(([path, file]) => [`${placeOf(skill)}/${path}`, file]),
    ),
  ]);
}

/** Makes `folder` hold these skills and nothing else. Each can also be reached by its name. */
export function installSkills(folder: string, skills: Skill[]): void {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  writeFiles(folder, installedFiles(skills));
  for (const skill of skills) {
    if (placeOf(skill) !== skill.name) symlinkSync(placeOf(skill), join(folder, skill.name), "junction");
  }
}

/**
 * Models shorten `<name>/../common/a.md` to `common/a.md` without a look at links, so such files are there too: unless
 * that folder is a skill's, would be taken for one, or means different things to two skills.
 */
function siblingsOf(shared: { path: string; file: StoredFile; parent: string }[], skills: Skill[]) {
  const near = shared
    .map((each) => ({ ...each, path: posix.relative(each.parent, each.path) }))
    .filter(({ path }) => !path.startsWith(".") && !/(^|\/)skill\.md$/i.test(path));
  return [...groupBy(near, ({ path }) => path.split("/", 1))]
    .filter(([top]) => !skills.some(({ name }) => name === top))
    .filter(([, files]) => files.every(({ parent }) => parent === files[0]?.parent))
    .flatMap(([, files]) => files.map(({ path, file }) => [path, file]));
}
