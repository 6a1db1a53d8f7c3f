// What Claude Code fills in when it loads a skill. cli-real.test.ts holds this against the CLI itself.

import { posix } from "node:path";
import type { Skill } from "../core/skill.js";
import { inTree, placeOf, SKILLS_FOLDER } from "../workspace/skill-folders.js";

/** A word as a shell reads it. A quotation mark with no partner is a letter. */
const WORD = /(?:"[^"]*"|'[^']*'|\S)+/g;

/** Fills in the skill's folder and its plugin's. `installed` is where the skills are. */
export function withFolders(text: string, skill: Skill, installed = SKILLS_FOLDER): string {
  const places: Record<string, string | undefined> = {
    SKILL_DIR: placeOf(skill),
    PLUGIN_ROOT: skill.plugin && inTree(skill.plugin),
  };
  return text.replace(/\$\{CLAUDE_(SKILL_DIR|PLUGIN_ROOT)\}/g, (whole, key: string) =>
    places[key] ? posix.join(installed, places[key]) : whole,
  );
}

/** A price such as `$5` looks like a placeholder, so that alone does not count. */
export function takesArguments({ body, frontMatter }: Skill): boolean {
  return /\$ARGUMENTS|\$0(?![\w.,])/.test(body) || "arguments" in frontMatter || "argument-hint" in frontMatter;
}

/**
 * The skill's body as the model gets it. `words` fill `$0`, `$ARGUMENTS[1]` and the names under `arguments`;
 * null leaves those as they are.
 */
export function bodyOf(skill: Skill, args: string, words: string[] | null = wordsIn(args)): string {
  const names = [skill.frontMatter.arguments ?? []]
    .flat()
    .flatMap((name) => String(name).match(/[A-Za-z_][\w-]*/g) ?? []);
  const named = words && names.length > 0 ? `|(${names.join("|")})(?![[\\w])` : "";
  const placeholder = new RegExp(`(\\\\*)\\$(?:ARGUMENTS\\[(\\d+)\\]|(\\d+)(?!\\w)|ARGUMENTS${named})`, "g");
  const body = withFolders(skill.body, skill).replace(/\$\{CLAUDE_PROJECT_DIR\}/g, ".");
  return body.replace(placeholder, (whole, slashes: string, indexed?: string, bare?: string, name?: unknown) => {
    if (slashes.length === 1) return whole.slice(1);
    if (typeof name === "string") return slashes + (words?.[names.indexOf(name)] ?? "");
    const value = (indexed ?? bare) ? words?.[Number(indexed ?? bare)] : args;
    return value === undefined ? whole : slashes + value;
  });
}

function wordsIn(args: string): string[] {
  return (args.match(WORD) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}
