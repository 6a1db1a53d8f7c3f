import { posix } from "node:path";
import { CONFIG_FILE } from "../core/config.js";
import { isEvalFile, isJunk, OWN_FOLDERS } from "../core/reach.js";
import { textOf } from "../parse/decode.js";
import type { Files } from "../util/files.js";
import { byCodeUnit } from "../util/hash.js";

export const ENTRY = "SKILL.md";

/** The entry among the names in one folder, in whatever letter case it has. */
export function entryAmong(names: string[]): string | undefined {
  return names.includes(ENTRY) ? ENTRY : names.filter((name) => name.toLowerCase() === "skill.md").sort(byCodeUnit)[0];
}

/** Inside a skill, `references/skill.md` is as likely a page about skills, so it needs front matter to count. */
export function startsNestedSkill(name: string, text: () => string): boolean {
  return name === ENTRY || (name.toLowerCase() === "skill.md" && /^\s*---\s*\n(.*\n)*?description:/.test(text()));
}

/** `.env` and its variants, apart from the templates that are meant to be read. */
export function holdsKeys(name: string): boolean {
  return /^\.env(\.|$)/i.test(name) && !/\.(example|sample|template|dist)$/i.test(name);
}

/** Whether a path in a skill is left out for its name alone. `atRoot`: the skill is the whole repository. */
export function isLeftOut(path: string, atRoot: boolean): boolean {
  const parts = path.split("/");
  const name = parts.at(-1) as string;
  const top = (parts[0] as string).toLowerCase();
  if (atRoot && (OWN_FOLDERS.includes(top) || top === CONFIG_FILE)) return true;
  return /^(tests?\/)?evals(\/|$)/i.test(path) || isEvalFile(name) || holdsKeys(name) || parts.some(isJunk);
}

/** The files that an agent may see, in a fixed order. */
export function visibleFiles(files: Files, atRoot: boolean): Files {
  const entries = Object.entries(files);
  const hidden = entries.flatMap(([path, file]) => {
    const { dir, base } = posix.parse(path);
    if (dir && startsNestedSkill(base, () => textOf(file))) return [`${dir}/`];
    // Other tools keep their cases and graders beside an eval.yaml.
    return /^eval\.ya?ml$/i.test(base) ? ["tasks/", "graders/"].map((folder) => posix.join(dir, folder)) : [];
  });
  return Object.fromEntries(
    entries
      .filter(([path]) => !isLeftOut(path, atRoot) && !hidden.some((folder) => path.startsWith(folder)))
      .sort(([a], [b]) => byCodeUnit(a, b)),
  );
}
