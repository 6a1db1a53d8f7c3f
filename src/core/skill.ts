import type { Files } from "../util/files.js";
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
  /** False only when the skill cannot be used at all. */
  valid: boolean;
  findings: Finding[];
}
