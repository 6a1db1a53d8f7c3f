import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import type { Skill } from "../../core/skill.js";
import { type Files, writeFiles } from "../../util/files.js";

/** Writes the skills where a CLI finds them. */
export function offerSkills(folder: string, skills: Skill[]): void {
  mkdirSync(folder, { recursive: true });
  for (const skill of skills) writeFiles(join(folder, skill.name), offeredFiles(skill));
}

/**
 * The skill's own bytes, with two exceptions. `allowed-tools` would let the model past the CLI's permission rules, so
 * it is left out. And Codex goes by the name in the front matter, so that must be the skill's.
 */
function offeredFiles({ name, files, entry, frontMatter, description, body }: Skill): Files {
  const { [entry]: file, ...others } = files;
  const head = file?.content.slice(0, Math.max(0, file.content.length - body.length)) ?? "";
  const mayGrant = "allowed-tools" in frontMatter || head.includes("allowed-tools");
  if (file?.encoding === "utf8" && !mayGrant && (frontMatter.name ?? name) === name) {
    return { ...others, "SKILL.md": file };
  }
  const kept = stringify({ ...frontMatter, name, description, "allowed-tools": undefined }, { lineWidth: 0 });
  return { ...others, "SKILL.md": { encoding: "utf8", content: `---\n${kept}---\n\n${body}` } };
}
