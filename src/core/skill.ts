import { posix } from "node:path";
import { type Files, hashFiles, type StoredFile } from "../util/files.js";
import { sha256 } from "../util/hash.js";
import type { Finding } from "./finding.js";

/** One version of a skill, whole and in memory. It is plain data, so a trial can carry it anywhere. */
export interface Skill {
  /** The front matter's name where it is usable as a folder and a branch name; otherwise made from the folder's. */
  name: string;
  /** The skill's folder, relative to the repository. */
  path: string;
  /** SKILL.md, in the letter case that it has on disk. */
  entry: string;
  description: string;
  /** The entry's text after its front matter. */
  body: string;
  frontMatter: Record<string, unknown>;
  /** Everything that an agent may see. Eval files hold the answers, so they are left out, as are nested skills. */
  files: Files;
  /** `hashFiles(files)`. */
  version: string;
  /** The files outside its folder that it refers to, by their paths in the repository. No change ever writes them. */
  shared?: Files;
  /** The folder of its plugin, where it refers to that. */
  plugin?: string;
  /** Another skill has the name of this one's folder, as its own or its folder's. */
  folderTaken?: boolean;
  /** False only when the skill cannot be used at all. */
  valid: boolean;
  findings: Finding[];
}

/** The names that a skill answers to: its own, then its folder's. */
export function namesOf({ name, path, folderTaken }: Skill): string[] {
  const folder = posix.basename(path);
  return folderTaken || [name, ".", ".."].includes(folder) ? [name] : [name, folder];
}

/** The skill's own file at this path of the repository, if it has one. */
export function ownFile(skill: Skill, path: string): StoredFile | undefined {
  const below = path.slice(skill.path.length + 1);
  return path.startsWith(`${skill.path}/`) && Object.hasOwn(skill.files, below) ? skill.files[below] : undefined;
}

/** Covers the files that a skill shares, or null where there are none. Those of `bound` skills are left to them. */
export function sharedHash({ shared = {} }: Skill, bound: Skill[] = []): string | null {
  const own = Object.entries(shared).filter(([path]) => !bound.some((skill) => ownFile(skill, path)));
  return own.length > 0 ? hashFiles(Object.fromEntries(own)) : null;
}

/** Covers all that an agent can read of a skill. It is the version, unless the skill shares files. */
export function contentHash(skill: Skill): string {
  const shared = sharedHash(skill);
  return shared ? sha256(skill.version + shared) : skill.version;
}
