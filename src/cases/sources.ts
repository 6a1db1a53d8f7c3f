// Which eval files a repository holds, and which skill each of their cases tests.
import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join, posix, resolve, sep } from "node:path";
import { CONFIG_FILE } from "../core/config.js";
import { isCaseSource } from "../core/eval-shape.js";
import { isFile, isJunk, OWN_FOLDERS, realPath } from "../core/reach.js";
import { namesOf, type Skill } from "../core/skill.js";
import type { Project } from "../project/project.js";
import { type Draft, nameIn } from "../suite/import/draft.js";
import type { EvalFile } from "../suite/import/import-cases.js";
import { RatchetError } from "../util/errors.js";
import { isInside } from "../util/files.js";

/** A fixture may itself be a skill with evals, and the results of a run repeat its cases. */
const NOT_SOURCES = /^(fixtures|files|iteration-\d+)$/;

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

/** The skills' own files come first, so that theirs are the ids that stay plain. */
export function allSources(project: Project): Source[] {
  const own = project.skills.filter(({ valid }) => valid).map((skill) => folderOf(project, skill));
  const paths = [...own, project.root].flatMap((folder) => evalFilesIn(project.root, folder));
  return [...new Set(paths)].map((path) => ({ path, named: false }));
}

/** The one skill that a file means by this name or path. A path starts from the file's folder, or from one above. */
export function skillCalled(project: Project, written: string, file: string): Skill | undefined {
  const skills = project.skills.filter(({ valid }) => valid);
  const path = written.replaceAll("\\", "/").replace(/(^|\/)skill\.md$/i, "$1.");
  const steps = /[/.]/.test(path) ? posix.dirname(file).split("/") : [];
  const places = steps.map((_, up) => posix.join(...steps.slice(0, steps.length - up), path));
  const matches = [
    skills.filter(({ name }) => name === written),
    ...[...places, posix.join(path, ".")].map((place) =>
      skills.filter((skill) => `${skill.path}/` === posix.join(place, "/")),
    ),
    skills.filter((skill) => `/${skill.path}/`.endsWith(posix.join("/", path, "/")) && path !== "."),
    skills.filter((skill) => namesOf(skill).includes(nameIn(written))),
  ];
  const [found, another] = matches.find((some) => some.length > 0) ?? [];
  return another ? undefined : found;
}

/**
 * The cases of a file by the skill that each tests, with null for none that is known. A case's own word counts first,
 * then `chosen`, the skill that holds the file, the one that the file names, and the one that its path names.
 */
export function byOwner(
  project: Project,
  read: EvalFile,
  chosen?: Skill,
  fallback?: Skill,
): Map<Skill | null, Draft[]> {
  const known = new Map<string, Skill | undefined>();
  const called = (name: string | undefined, file = read.file): Skill | undefined => {
    if (name && !known.has(`${name}\0${file}`)) known.set(`${name}\0${file}`, skillCalled(project, name, file));
    return known.get(`${name}\0${file}`);
  };
  const byPath = (file: string) => {
    const words = [posix.parse(file).name.replace(/[-_.](evals?|tests?|cases)$/, ""), ...file.split("/").reverse()];
    return words.flatMap((word) => (/^\.*$/.test(word) ? [] : (called(word, "") ?? [])))[0];
  };
  const around = skillAround(project, read.file);
  const home = around?.path === "." ? (called(read.skill) ?? around) : (around ?? called(read.skill));
  const isShared = new Set(read.drafts.flatMap(({ skill }) => skill ?? [])).size > 1;
  const owners = read.drafts.map(({ skill, loads, at }) => {
    const named = called(skill, at.file);
    // Where a file has one name throughout and no skill has it, the skill was renamed.
    if (named || (skill && isShared)) return named ?? null;
    const placed = home ?? byPath(at.file);
    if (placed) return chosen ?? placed;
    return called(loads, at.file) ?? chosen ?? (skill || read.skill ? null : fallback);
  });
  // In a file for several skills, a request that no skill should take guards them all.
  const all = [...new Set(owners)].filter((owner) => owner != null);
  const groups = new Map<Skill | null, Draft[]>();
  for (const [index, draft] of read.drafts.entries()) {
    const guards = owners[index] === undefined && draft.applies === false && all.length > 0;
    for (const owner of guards ? all : [owners[index] ?? null]) {
      if (!groups.get(owner)?.push(draft)) groups.set(owner, [draft]);
    }
  }
  return groups;
}

/** The innermost skill whose folder holds the file. */
export function skillAround(project: Project, file: string): Skill | undefined {
  const path = resolve(project.root, file);
  return project.skills
    .filter((skill) => skill.valid && isInside(folderOf(project, skill), path))
    .sort((a, b) => folderOf(project, b).length - folderOf(project, a).length)[0];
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
  // Another project's files are its own, and its held-out cases must stay so.
  const isProject = (path: string) => isFile(join(path, CONFIG_FILE));
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return NOT_SOURCES.test(entry.name) || isProject(path) ? [] : evalFilesIn(root, path);
    // Above the last folder, a name says more about the skill than about the file.
    return isCaseSource(path, `${basename(folder)}/${entry.name}`) ? path : [];
  });
}
