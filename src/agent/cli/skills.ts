import { join } from "node:path";
import { stringify } from "yaml";
import type { Skill } from "../../core/skill.js";
import type { Files } from "../../util/files.js";
import { installSkills, placeOf } from "../../workspace/skill-folders.js";
import { withFolders } from "../placeholders.js";

/** Writes the skills where a CLI finds them. `fills`: it is a CLI that knows placeholders for folders. */
export function offerSkills(folder: string, skills: Skill[], fills: boolean): void {
  installSkills(
    folder,
    skills.map((skill) => ({ ...skill, files: offeredFiles(skill, offeredBody(skill, folder, fills)) })),
  );
}

/** A CLI names a skill's folder by the link to it, from which a path that goes up does not lead to the shared files. */
function offeredBody(skill: Skill, folder: string, fills: boolean): string {
  if (placeOf(skill) === skill.name) return skill.body;
  const body = fills ? withFolders(skill.body, skill, folder) : skill.body;
  return `${body}\n\nThe relative paths in this skill start from ${join(folder, placeOf(skill))}\n`;
}

/**
 * The skill's own bytes, with two exceptions. `allowed-tools` would let the model past the CLI's permission rules, so
 * it is left out. And Codex goes by the name in the front matter, so that must be the skill's.
 */
function offeredFiles({ name, files, entry, frontMatter, description, body }: Skill, offered: string): Files {
  const { [entry]: file, ...others } = files;
  const head = file?.content.slice(0, Math.max(0, file.content.length - body.length)) ?? "";
  const mayGrant = "allowed-tools" in frontMatter || head.includes("allowed-tools");
  if (file?.encoding === "utf8" && !mayGrant && (frontMatter.name ?? name) === name && offered === body) {
    return { ...others, "SKILL.md": file };
  }
  const kept = stringify({ ...frontMatter, name, description, "allowed-tools": undefined }, { lineWidth: 0 });
  return { ...others, "SKILL.md": { encoding: "utf8", content: `---\n${kept}---\n\n${offered}` } };
}
