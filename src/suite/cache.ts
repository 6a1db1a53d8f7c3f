import { lstatSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { deserialize, serialize } from "node:v8";
import type { Skill } from "../core/skill.js";
import type { Suite } from "../core/suite.js";
import { sha256 } from "../util/hash.js";
import { SCRATCH, scratchFolder } from "../util/layout.js";
import { jsonFilesOf } from "./in-place.js";
import { foldersFor, loadSuite } from "./load.js";

/** A file that changed this recently could change again within the clock's tick, and keep its stamp. */
const SETTLED_MS = 2000;
/** Another build may read the same files differently. */
const BUILD = statSync(fileURLToPath(import.meta.url)).ctimeMs;

/**
 * `loadSuite` for large libraries, where parsing every suite would take seconds. As in git's index, a file counts as
 * unchanged while its size and change time are. Only suites that name no other file are kept.
 */
export async function loadSuiteCached(root: string, skill: Skill): Promise<Suite | null> {
  const stamp = stampOf(root, skill);
  if (stamp === null) return loadSuite(root, skill);
  const name = sha256(skill.path).slice(0, 32);
  try {
    const kept = deserialize(readFileSync(join(root, SCRATCH, "suites", name)));
    if (kept.stamp === stamp) return kept.suite;
  } catch {
    // Missing or torn, so it is made again.
  }
  const suite = await loadSuite(root, skill);
  try {
    if (suite && standsAlone(suite))
      writeFileSync(join(scratchFolder(root, "suites"), name), serialize({ stamp, suite }));
  } catch {
    // Reading must work on a read-only disk.
  }
  return suite;
}

function standsAlone({ settings, cases, findings }: Suite): boolean {
  const plain = cases.every(
    ({ files, checkFiles, checks }) =>
      Object.keys({ ...files, ...checkFiles }).length === 0 &&
      checks.every(({ kind }) => kind !== "module" && kind !== "json-schema"),
  );
  return plain && !settings.product && settings.tools.length + settings.mcp.length + findings.length === 0;
}

/** Covers every place where the skill's cases can be. Null where one holds a link, a folder or a fresh change. */
function stampOf(root: string, skill: Skill): string | null {
  const folders = [...foldersFor(skill, "regression"), ...foldersFor(skill, "heldout")];
  const stamps: (string | number)[] = [BUILD, skill.name];
  try {
    const paths = jsonFilesOf(root, skill).map((path) => `${skill.path}/${path}`);
    for (const folder of folders) {
      const stats = lstatSync(`${root}/${folder}`, { throwIfNoEntry: false });
      if (stats && !stats.isDirectory()) return null;
      if (stats) paths.push(...readdirSync(`${root}/${folder}`).map((name) => `${folder}/${name}`));
    }
    for (const path of paths) {
      const stats = lstatSync(`${root}/${path}`);
      if (!stats.isFile() || Date.now() - stats.ctimeMs < SETTLED_MS) return null;
      stamps.push(path, stats.ino, stats.size, stats.ctimeMs);
    }
  } catch {
    return null;
  }
  return stamps.join("\0");
}
