import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { isEvalFile, isJunk, OWN_FOLDERS, realPath } from "../core/reach.js";
import type { Skill } from "../core/skill.js";
import type { Project } from "../project/project.js";
import { RatchetError } from "../util/errors.js";
import { isInside } from "../util/files.js";

/** An eval file, or a folder of plugin evals, by its real path. */
export interface Source {
  path: string;
  /** The user named this very file, so failing to read it is an error. */
  named: boolean;
}

export function sourcesAt(root: string, directory: string, given: string): Source[] {
  const path = realPath(resolve(directory, given));
  if (!path) throw new RatchetError("input", `There is no file ${given}.`, { fix: "Name an eval file or a folder." });
  if (!statSync(path).isDirectory()) return [{ path, named: true }];
  const found = evalFilesIn(root, path);
  if (found.length > 0) return found.map((each) => ({ path: each, named: false }));
  throw new RatchetError("input", `No eval file was found in ${given}.`, { fix: "Name the file itself." });
}

export function ownSources(project: Project, skill: Skill): Source[] {
  return evalFilesIn(project.root, folderOf(project, skill))
    .filter((path) => skillAround(project, path)?.path === skill.path)
    .map((path) => ({ path, named: false }));
}

/** The innermost skill whose folder holds the path. */
export function skillAround(project: Project, path: string): Skill | undefined {
  return project.skills
    .filter((skill) => skill.valid && isInside(folderOf(project, skill), path))
    .sort((a, b) => folderOf(project, b).length - folderOf(project, a).length)[0];
}

/** The one skill that the file names, or else that a folder on its path is called after, or else the only skill. */
export function skillNamedBy(project: Project, path: string, name: string | null): Skill | undefined {
  const skills = project.skills.filter((skill) => skill.valid);
  const below = isInside(project.root, path) ? path.slice(project.root.length) : path;
  for (const word of [name, ...below.split(sep).reverse()]) {
    const [found, another] = skills.filter((skill) => skill.name === word || basename(skill.path) === word);
    if (found) return another ? undefined : found;
  }
  return skills.length === 1 && name === null ? skills[0] : undefined;
}

function folderOf({ root }: Project, skill: Skill): string {
  return realPath(resolve(root, skill.path)) ?? resolve(root, skill.path);
}

function evalFilesIn(root: string, folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !isJunk(name) && !(folder === root && OWN_FOLDERS.includes(name)))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const isPluginCase = entries.some(({ name }) => name === "prompt.md" || name === "case.yaml");
  if (isPluginCase && dirname(folder).split(sep).includes("evals")) return [folder];
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    // A fixture may itself be a skill with evals.
    if (entry.isDirectory()) return /^(fixtures|files)$/.test(entry.name) ? [] : evalFilesIn(root, path);
    const isTriggerList = basename(folder) === "evals" && /^[^.]*trigger.*\.jsonl?$/i.test(entry.name);
    return isEvalFile(entry.name) || isTriggerList ? path : [];
  });
}
