import type { Skill } from "../core/skill.js";
import type { StoredFile } from "../util/files.js";
import { canonical } from "../util/hash.js";
import { oneLine } from "../util/text.js";
import { textsOf } from "./material.js";

const GRANTS = ["allowed-tools", "hooks"];
/** Claude Code runs these when it loads a skill: !`command`, and a code block opened with ```! */
const INLINE_SHELL = /(?<![^\s("'])!`[^`]+`|```![\s\S]*?(?:```|$)/g;
const SCRIPT = /(?:^|\/)(?:scripts|bin|hooks)\/|\.(?:sh|bash|zsh|ps1|bat|cmd|py|rb|pl|[cm]?js)$/i;

export function isProse(path: string): boolean {
  return /\.(?:md|mdx|markdown|txt|rst)$/i.test(path);
}

/** What `after` may do or run that `before` could not, each as a phrase that follows "It". */
export function capabilitiesAdded(before: Skill, after: Skill): string[] {
  const grants = GRANTS.filter(
    (key) =>
      after.frontMatter[key] !== undefined && canonical(after.frontMatter[key]) !== canonical(before.frontMatter[key]),
  );
  const known = new Set(inlineCommands(before));
  const commands = inlineCommands(after).filter((command) => !known.has(command));
  const scripts = Object.entries(after.files).filter(
    ([path, file]) => isScript(path, file) && file.content !== before.files[path]?.content,
  );
  return [
    ...grants.map((key) => `adds a capability: it sets \`${key}\``),
    ...commands.map((command) => `adds a capability: the inline shell command ${oneLine(command, 80)}`),
    ...scripts.map(([path]) => `changes what the skill runs: the script ${path}`),
  ];
}

function inlineCommands(skill: Skill): string[] {
  return Object.entries(textsOf(skill.files)).flatMap(([path, text]) =>
    isProse(path) ? (text.match(INLINE_SHELL) ?? []) : [],
  );
}

function isScript(path: string, file: StoredFile): boolean {
  return !isProse(path) && (SCRIPT.test(path) || file.content.startsWith("#!"));
}
