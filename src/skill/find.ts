import { type Dirent, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, posix, resolve } from "node:path";
import { CONFIG_FILE } from "../core/config.js";
import type { Finding } from "../core/finding.js";
import { isJunk, OWN_FOLDERS, realPath, topFolder } from "../core/reach.js";
import { namesOf, type Skill } from "../core/skill.js";
import { decode } from "../parse/decode.js";
import { didYouMean } from "../parse/suggest.js";
import { RatchetError } from "../util/errors.js";
import { isInside, relativePath } from "../util/files.js";
import { groupBy } from "../util/group.js";
import { byCodeUnit } from "../util/hash.js";
import { listed } from "../util/text.js";
import { readSkill } from "./load.js";
import { linkRefusal } from "./read-folder.js";
import { sharedReader } from "./shared.js";
import { entryIn, startsNestedSkill } from "./visible.js";

export const AGENT_FOLDERS = [".claude", ".agents", ".codex", ".github", ".cursor", ".gemini", ".opencode"];

/** The folder of each skill, once, relative to the repository and sorted. */
export function findSkillPaths(root: string, folders: string[] | undefined): string[] {
  const top = realPath(root) ?? resolve(root);
  const found = new Set<string>();
  const seen = new Set<string>();

  function walk(folder: string, inSkill: boolean): void {
    if (seen.has(folder) || OWN_FOLDERS.includes(topFolder(top, folder) ?? "")) return;
    seen.add(folder);
    const children = list(folder);
    const entry = entryIn(children);
    const isSkill = entry !== undefined && (!inSkill || startsNestedSkill(entry, () => peek(join(folder, entry))));
    if (isSkill) found.add(folder);
    for (const child of children) {
      // A skill among eval files is a fixture.
      if (isJunk(child.name) || (child.name === "evals" && (isSkill || folder === top))) continue;
      if (child.isSymbolicLink()) follow(join(folder, child.name), inSkill || isSkill);
      else if (child.isDirectory()) walk(join(folder, child.name), inSkill || isSkill);
    }
  }

  function follow(path: string, inSkill: boolean): void {
    const target = realPath(path);
    if (!target || (target !== path && isInside(target, dirname(path)))) return;
    if (target === path || !isInside(top, path) || !linkRefusal(top, target)) walk(target, inSkill);
    // Skills behind a refused link are listed, so that reading them can say why they are not used.
    else if (!inSkill) {
      for (const folder of [path, ...list(path).map((child) => join(path, child.name))]) {
        if (entryIn(list(folder))) found.add(folder);
      }
    }
  }

  for (const folder of folders ?? defaultFolders(top)) {
    const path = resolve(top, folder.replaceAll("\\", "/"));
    if (folders && !(realPath(path) && statSync(path).isDirectory())) {
      const fix = "Create it, or mend the `skills` list.";
      throw new RatchetError("input", `There is no skills folder ${folder}.`, { file: CONFIG_FILE, fix });
    }
    follow(path, false);
  }
  if (!folders && entryIn(list(top))) found.add(top);
  return [...found].map((folder) => relativePath(top, folder)).sort(byCodeUnit);
}

/** Sorted by name. A skill that cannot be used is listed too, with `valid: false` and the cause. */
export function findSkills(root: string, folders: string[] | undefined): Skill[] {
  const all = findSkillPaths(root, folders).map((path) => readSkill(root, path));
  const skills = withoutStandIns(root, all).map(sharedReader(root));
  const byName = groupBy(skills, ({ name }) => [name]);
  // Folders that differ only in case are one folder on some systems.
  const byAnyName = groupBy(skills, (skill) => namesOf(skill).map((name) => name.toLowerCase()));
  for (const skill of skills) {
    const [, folder] = namesOf(skill);
    if (folder && byAnyName.get(folder.toLowerCase())?.some(({ name }) => name !== skill.name)) {
      skill.folderTaken = true;
      if (!byName.has(folder)) skill.findings.push(...unclaimedSuites(root, skill, folder));
    }
    const others = byName.get(skill.name)?.flatMap(({ path }) => (path === skill.path ? [] : path)) ?? [];
    if (others.length === 0) continue;
    skill.findings.push({
      level: "warning",
      code: "name-clash",
      message: `The name "${skill.name}" is also used by ${listed(others)}.`,
      file: posix.join(skill.path, skill.entry),
      fix: `Rename one, or narrow \`skills\` in ${CONFIG_FILE}.`,
    });
  }
  return skills.sort((a, b) => byCodeUnit(a.name, b.name));
}

/** Cases under a folder name that several skills have are read for none of them, which must not go unsaid. */
function unclaimedSuites(root: string, { name }: Skill, folder: string): Finding[] {
  return ["suites", "heldout"]
    .filter((set) => existsSync(join(root, set, folder)))
    .map((set) => ({
      level: "warning",
      code: "suite-ambiguous",
      message: `More than one skill has a folder called ${folder}, so these cases are read for none of them.`,
      file: `${set}/${folder}`,
      fix: `Move this skill's cases to ${set}/${name}.`,
    }));
}

/**
 * Leaves out what only stands in for a skill, in another agent's folder: a link to its entry, or something broken
 * under its name. Listed, it would take that name.
 */
function withoutStandIns(root: string, skills: Skill[]): Skill[] {
  const top = realPath(root) ?? resolve(root);
  // Where git cannot make links, it checks one out as a file that holds the path.
  const isUsable = ({ valid, body }: Skill) => valid && !/^\S*\/skill\.md$/i.test(body);
  const usable = groupBy(skills.filter(isUsable), namesOf);
  return skills.filter((skill) => {
    const namesakes = usable.get(skill.name)?.filter((other) => other !== skill) ?? [];
    const [real] = namesakes;
    if (!real) return true;
    if (isUsable(skill)) {
      const target = realPath(join(top, skill.path, skill.entry));
      return !namesakes.some(({ path, entry }) => join(top, path, entry) === target);
    }
    const cause = skill.findings.findLast(({ code }) => code === "link-refused") ?? skill.findings[0];
    const message = `This is passed over for ${real.path}. ${cause?.message}`;
    real.findings.push({
      level: "warning",
      code: "stand-in",
      message,
      file: skill.path,
      fix: "Mend it, or remove it.",
    });
    return false;
  });
}

/** The one skill with this name, path or folder name, tried in that order. */
export function pickSkill(skills: Skill[], name: string): Skill {
  const path = posix.normalize(name.replaceAll("\\", "/")).replace(/(.)\/$/, "$1");
  const tests: ((skill: Skill) => boolean)[] = [
    (skill) => skill.name === name,
    (skill) => name !== "" && (skill.path === path || posix.join(skill.path, skill.entry) === path),
    (skill) => posix.basename(skill.path) === name || skill.frontMatter.name === name,
  ];
  const matches = tests.map((test) => skills.filter(test)).find((some) => some.length > 0) ?? [];
  if (matches.length > 1) {
    const fix = `Give its path: ${listed(matches.map((skill) => (skill.path === name ? `./${name}` : skill.path)))}.`;
    throw new RatchetError("input", `More than one skill is called "${name}".`, { fix });
  }
  if (matches[0]) return matches[0];
  const names = [...new Set(skills.map((skill) => skill.name))];
  const fix = names.length
    ? `The skills are: ${listed(names, 10)}.`
    : `No skill was found: add skills/<name>/SKILL.md, or set \`skills\` in ${CONFIG_FILE}.`;
  throw new RatchetError("input", `There is no skill "${name}".`, { fix: didYouMean(name, names) ?? fix });
}

function defaultFolders(root: string): string[] {
  const plugins = list(root)
    .map((child) => child.name)
    .filter((name) => existsSync(join(root, name, ".claude-plugin")));
  return ["skills", ...[...AGENT_FOLDERS, ...plugins].map((folder) => `${folder}/skills`), ...under(root, "plugins")];
}

/** Every folder called `skills` below this one. */
function under(root: string, folder: string): string[] {
  return list(join(root, folder)).flatMap((child) => {
    if (child.name === "skills") return [`${folder}/skills`];
    return child.isDirectory() && !isJunk(child.name) ? under(root, `${folder}/${child.name}`) : [];
  });
}

/** A folder or file that cannot be read must not hide the others. */
function list(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function peek(file: string): string {
  try {
    return decode(readFileSync(file));
  } catch {
    return "";
  }
}

/** The skills that can be used. Of two with one name, the first stands. */
export function usableByName(skills: Skill[]): Map<string, Skill> {
  const usable = skills.filter(({ valid }) => valid);
  return new Map(usable.reverse().map((skill) => [skill.name, skill]));
}
