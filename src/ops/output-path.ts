import { statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { CONFIG_FILE } from "../core/config.js";
import { realPath } from "../core/reach.js";
import type { Project } from "../project/project.js";
import { RatchetError } from "../util/errors.js";
import { isInside } from "../util/files.js";
import { CANDIDATES, LEDGER, SCRATCH } from "../util/layout.js";

/** The real path for a file of results, which may name held-out cases. Ask for it before anything is spent. */
export function outputPath({ root, skills }: Project, directory: string, name: string): string {
  const path = resolve(directory, name);
  const fix = `Name another path, such as ${SCRATCH}/${basename(path)}.`;
  const refusal = (problem: string): RatchetError => new RatchetError("input", `${name} ${problem}`, { fix });
  let isFile: boolean | undefined;
  try {
    isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
  } catch {
    throw refusal("cannot be written.");
  }
  if (isFile === false) throw refusal("cannot be written: it is not a regular file.");

  const real = throughLinks(path);
  const within = (place: string): boolean => isInside(throughLinks(resolve(root, place)), real);
  const own = [CONFIG_FILE, "suites", "heldout", LEDGER, CANDIDATES].find(within);
  if (own) throw refusal(`would alter ${own}, which Ratchet reads.`);
  const skill = within(SCRATCH) ? undefined : skills.find((each) => within(each.path));
  if (skill)
    throw refusal(`would become part of the skill ${skill.name}, which improvers read and verdicts are bound to.`);
  return real;
}

/** The end of the path need not exist. */
function throughLinks(path: string): string {
  return realPath(path) ?? (dirname(path) === path ? path : join(throughLinks(dirname(path)), basename(path)));
}
