import type { Dirent } from "node:fs";
import { join, posix } from "node:path";
import { CONFIG_FILE } from "../core/config.js";
import { holdsCases } from "../core/eval-shape.js";
import { isEvalFile, isJunk, namesIn, OWN_FOLDERS } from "../core/reach.js";
import { textOf } from "../parse/decode.js";
import { splitFrontMatter } from "../parse/front-matter.js";
import type { Files } from "../util/files.js";
import { byCodeUnit } from "../util/hash.js";

export const ENTRY = "SKILL.md";
/** What import can read when it is named. */
export const IMPORTABLE = /\.(jsonl?|ndjson|ya?ml|[ct]sv)$/i;

/** The entry among the names in one folder, in whatever letter case it has. */
export function entryAmong(names: string[]): string | undefined {
  return names.includes(ENTRY) ? ENTRY : names.filter((name) => name.toLowerCase() === "skill.md").sort(byCodeUnit)[0];
}

export function entryIn(children: Dirent[]): string | undefined {
  return entryAmong(children.filter((child) => !child.isDirectory()).map((child) => child.name));
}

/** Inside a skill, `references/skill.md` is as likely a page about skills, so it needs front matter to count. */
export function startsNestedSkill(name: string, text: () => string): boolean {
  if (name.toLowerCase() !== "skill.md") return false;
  return name === ENTRY || /^description:/m.test(splitFrontMatter(text())?.source ?? "");
}

/** `.env` and its variants, apart from the templates that are meant to be read. */
function holdsKeys(name: string): boolean {
  return /^\.env(\.|$)/i.test(name) && !/\.(example|sample|template|dist)$/i.test(name);
}

/** Whether a link or a reference may not lead to this path. */
export function isPrivate(path: string): boolean {
  return path.split("/").some((part) => /^evals$/i.test(part) || holdsKeys(part) || isEvalFile(part) || isJunk(part));
}

/** Whether a path in a skill is left out for its name alone. `atRoot`: the skill is the whole repository. */
export function isLeftOut(path: string, atRoot: boolean): boolean {
  const parts = path.split("/");
  const name = parts.at(-1) as string;
  const top = (parts[0] as string).toLowerCase();
  if (atRoot && (OWN_FOLDERS.includes(top) || top === CONFIG_FILE)) return true;
  return /^(tests?\/)?evals(\/|$)/i.test(path) || isEvalFile(name) || holdsKeys(name) || parts.some(isJunk);
}

/** Import names its case files after their source. */
export function importedName(source: string): string {
  return `imported-${posix.basename(source).replace(/\.\w+$/, "")}`.replace(/[^\w-]+/g, "-").slice(0, 80);
}

/** Gives a test of whether these suites hold cases from a file of this name. */
export function importedInto(root: string, suites: string[]): (path: string) => boolean {
  const stems = new Set(
    suites
      .flatMap((suite) => ["suites", "heldout"].flatMap((set) => namesIn(join(root, set, suite))))
      .flatMap((name) => /^((imported-.*?)(?:-\d+)?)\.yaml$/.exec(name)?.slice(1) ?? []),
  );
  return (path) => IMPORTABLE.test(path) && stems.has(importedName(path));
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
      .filter(([path, file]) => !holdsCases(path, () => textOf(file)))
      .sort(([a], [b]) => byCodeUnit(a, b)),
  );
}
