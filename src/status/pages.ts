import { existsSync, rmSync, statSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { CONFIG_FILE } from "../core/config.js";
import { namesIn, OWN_FOLDERS, realPath, topFolder } from "../core/reach.js";
import type { Project } from "../project/project.js";
import { usableByName } from "../skill/find.js";
import { cataloguePage, GENERATED, pageOf, skillPage } from "../standing/page.js";
import { RatchetError } from "../util/errors.js";
import { isInside, writeAtomic } from "../util/files.js";
import { textAt } from "./tree.js";

export const PAGE_STATES = ["written", "unchanged", "kept", "removed"] as const;

/** Writes a page for each skill and the catalogue, and removes the generated pages of skills that are gone. */
export function writePages(project: Project): { path: string; state: (typeof PAGE_STATES)[number] }[] {
  const { root, skills, config } = project;
  const folder = posix.join(config.standing.docs, ".");
  requireUsable(project, folder);
  const byName = usableByName(skills);
  const usable = skills.filter((skill) => byName.get(skill.name) === skill);
  const pages = new Map(usable.map((skill) => [pageOf(folder, skill.name), skillPage(folder, skill)]));
  pages.set(posix.join(folder, "README.md"), cataloguePage(usable));

  // A skill that cannot be loaded just now keeps its page.
  const owned = new Set([...pages.keys(), ...skills.map(({ name }) => pageOf(folder, name))]);
  const gone = namesIn(join(root, folder))
    .map((name) => posix.join(folder, name))
    .filter((path) => path.endsWith(".md") && !owned.has(path) && textAt(root, path)?.startsWith(GENERATED));
  for (const path of gone) rmSync(join(root, path));

  const results = [...pages].map(([path, text]) => {
    const present = textAt(root, path);
    if (present === text) return { path, state: "unchanged" } as const;
    if (existsSync(join(root, path)) && !present?.startsWith(GENERATED)) return { path, state: "kept" } as const;
    writeAtomic(join(root, path), text);
    return { path, state: "written" } as const;
  });
  return [...results, ...gone.map((path) => ({ path, state: "removed" }) as const)];
}

function requireUsable({ root, skills }: Project, folder: string): void {
  let existing = join(root, folder);
  while (!existsSync(existing)) existing = dirname(existing);
  const top = topFolder(root, realPath(existing) ?? existing);
  const holder = skills.find(({ path }) => path !== "." && isInside(join(root, path), join(root, folder)));
  const problem =
    (top === null && "leads out of the repository") ||
    (!statSync(existing).isDirectory() && "is blocked by a file") ||
    ([...OWN_FOLDERS, ".git"].includes(folder.split("/")[0] ?? "") && "is not for pages") ||
    (holder && `is inside the skill ${holder.name}`);
  if (!problem) return;
  throw new RatchetError("input", `The folder ${folder} ${problem}.`, {
    fix: `Set \`standing.docs\` in ${CONFIG_FILE}.`,
  });
}
