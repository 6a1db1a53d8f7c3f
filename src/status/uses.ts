import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import type { Finding } from "../core/finding.js";
import { namesIn, OWN_FOLDERS, realPath } from "../core/reach.js";
import type { Skill } from "../core/skill.js";
import type { Project } from "../project/project.js";
import { AGENT_FOLDERS } from "../skill/find.js";
import { installedBy, instructsBy, isManifest, referencesIn } from "../standing/references.js";
import type { Use } from "../standing/types.js";
import { relativePath } from "../util/files.js";
import { groupBy } from "../util/group.js";
import { jsonOrNothing } from "../util/json.js";
import { missingSkill, skillFinder } from "./names.js";
import { textAt } from "./tree.js";

const INSTALLED = AGENT_FOLDERS.map((folder) => `${folder}/skills`);

export interface Uses {
  of: Map<Skill, Use[]>;
  /** Whether a file could not be read, so that a skill with no use found may yet have one. */
  unknown: boolean;
  findings: Finding[];
}

/** What instructs an agent to use each skill, or installs it for one. */
export function findUses({ root, skills, config }: Project, files: string[]): Uses {
  const uses: Uses = { of: new Map(skills.map((skill) => [skill, []])), unknown: false, findings: [] };
  const named = skillFinder(skills);
  const below = groupBy(skills, ({ path }) => [path, ...foldersAbove(path)]);
  const byPath = new Map(skills.map((skill) => [skill.path, skill]));
  const real = (path: string): string =>
    below.has(path) ? path : relativePath(root, realPath(join(root, path)) ?? join(root, path));
  const add = (found: Skill[], kind: Use["kind"], file: string, line: number | null = null): void => {
    for (const skill of found) uses.of.get(skill)?.push({ kind, file, line });
  };
  const unreadable = (file: string, fix: string): void => {
    uses.unknown = true;
    const message = "This cannot be read, so the skills that it uses are unknown.";
    uses.findings.push({ level: "warning", code: "unreadable", message, file, fix });
  };

  for (const { name, path, version } of skills) {
    if (!INSTALLED.some((folder) => `/${path}`.includes(`/${folder}/`))) continue;
    const copies = named(name).filter((copy) => copy.version === version);
    add(copies, "installed", path);
  }
  for (const folder of INSTALLED) {
    for (const link of namesIn(join(root, folder)).map((name) => `${folder}/${name}`)) {
      if (real(link) !== link) add(below.get(real(link)) ?? [], "installed", link);
    }
  }

  const instructs = instructsBy(config.standing.instructions);
  const speaksForItself = (file: string): boolean =>
    foldersAbove(file).some(
      (folder) =>
        (folder !== "." && byPath.has(folder)) ||
        OWN_FOLDERS.includes(folder) ||
        folder === posix.join(config.standing.docs, "."),
    );
  const skillFolders = ["skills", ...(config.skills ?? [])].map((folder) => `/${posix.basename(folder)}/`);

  for (const file of files.filter((each) => !speaksForItself(each) && (isManifest(each) || instructs(each)))) {
    const text = textAt(root, file);
    if (text === null) unreadable(file, "Check its permissions and its size.");
    else if (!isManifest(file)) readReferences(file, text);
    else if (text && !/(^|\/)(tests?|fixtures|testdata|docs|examples)\//.test(file)) readManifest(file, text);
  }
  return uses;

  function readReferences(file: string, text: string): void {
    for (const { line, written, ...target } of referencesIn(file, text)) {
      if ("name" in target) {
        add(named(target.name), "reference", file, line);
        if (named(target.name).length === 0) uses.findings.push(missingSkill(skills, target.name, { file, line }));
        continue;
      }
      const skill = target.paths.map((path) => byPath.get(real(posix.dirname(path)))).find(Boolean);
      if (skill) add([skill], "reference", file, line);
      else if (
        skillFolders.some((folder) => `/${written}`.includes(folder)) &&
        !/^\/(home|Users|mnt|opt|usr|etc)\/|node_modules\//.test(written) &&
        !target.paths.some((path) => existsSync(join(root, path)))
      ) {
        const message = `There is no skill at ${written}.`;
        uses.findings.push(missingSkill(skills, posix.basename(posix.dirname(written)), { file, line, message }));
      }
    }
  }

  function readManifest(file: string, text: string): void {
    const manifest = jsonOrNothing(text);
    if (manifest === undefined) {
      unreadable(file, "Make it valid JSON.");
      return;
    }
    for (const { path, named: required } of installedBy(file, manifest)) {
      add(below.get(real(path)) ?? [], "plugin", file);
      if (required && !existsSync(join(root, path)))
        uses.findings.push(missingSkill(skills, posix.basename(path), { file }));
    }
  }
}

function foldersAbove(path: string): string[] {
  const parent = posix.dirname(path);
  return parent === path ? [] : [parent, ...foldersAbove(parent)];
}
