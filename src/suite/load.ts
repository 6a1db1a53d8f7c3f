import { existsSync, lstatSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";
import { DATA_FILE } from "../core/eval-shape.js";
import type { Finding } from "../core/finding.js";
import { isJunk, namesIn } from "../core/reach.js";
import { namesOf, type Skill } from "../core/skill.js";
import { type Case, type CaseSet, type Check, DEFAULT_SETTINGS, type Suite } from "../core/suite.js";
import { codeOf, RatchetError } from "../util/errors.js";
import { hashFile } from "../util/files.js";
import { byCodeUnit, hashOf } from "../util/hash.js";
import { caseHash, nameCases, toCase } from "./case.js";
import { readCaseFile } from "./case-file.js";
import { readInPlace } from "./in-place.js";
import { refuseOverlap } from "./overlap.js";
import { locateOwn, type Place, placeOf, readTree, warn, wholeFile } from "./place.js";
import { readSettings, SETTINGS_FILE } from "./settings.js";

const TOP_FOLDER: Record<CaseSet, string> = { regression: "suites", heldout: "heldout" };

interface SetFolder {
  place: Place;
  caseFiles: string[];
  settingsFiles: string[];
  /** Fixtures, graders, tools and whatever else is there. */
  others: string[];
}

/** The folder that holds one set of a skill's cases, or that would hold it. */
export function suiteFolder(root: string, skill: Skill, set: CaseSet): string {
  const folders = foldersFor(skill, set);
  return folders.find((folder) => existsSync(join(root, folder))) ?? (folders[0] as string);
}

/** Null when the skill has no case file anywhere. */
export async function loadSuite(root: string, skill: Skill): Promise<Suite | null> {
  const findings: Finding[] = [];
  const visible = listFolder(root, skill, "regression", findings);
  const hidden = listFolder(root, skill, "heldout", findings);

  const written: Case[] = [];
  for (const { place, caseFiles } of [visible, hidden]) {
    for (const file of caseFiles) {
      locateOwn(place, file);
      for (const item of await readCaseFile(place, file)) written.push(await toCase(item, place));
    }
  }
  const native = nameCases(written);
  const inPlace = await readInPlace(root, skill, native, findings);
  if (!inPlace && visible.caseFiles.length + hidden.caseFiles.length === 0) return null;

  const cases = [...native, ...(inPlace ?? [])]
    .map((item) => withOwnName(item, skill))
    .sort((a, b) => byCodeUnit(b.set, a.set) || byCodeUnit(a.file, b.file) || a.line - b.line);
  refuseOverlap(cases);
  checkRepeats(cases, findings);

  const [settingsFile, stray = hidden.settingsFiles[0]] = visible.settingsFiles;
  if (stray) {
    const fix = `Keep the settings in ${visible.place.bases[0]}/suite.yaml.`;
    throw new RatchetError("input", "A suite has one settings file, for both sets.", { file: stray, fix });
  }
  const { settings, named } = settingsFile
    ? await readSettings(visible.place, settingsFile)
    : { settings: structuredClone(DEFAULT_SETTINGS), named: {} };

  const helpers = Object.entries({ ...named, ...helperHashes(visible), ...helperHashes(hidden) });
  const hash = hashOf({
    cases: cases
      .map(({ id, set, hash, note, reference }) => ({ id, set, hash, note, reference }))
      .sort((a, b) => byCodeUnit(a.id, b.id)),
    // The contract is bound apart, so that a stale verdict can say which of the two changed.
    settings: { ...settings, product: settings.product && { ...settings.product, hash: undefined } },
    helpers: Object.fromEntries(helpers.filter(([path]) => path !== settings.product?.contract)),
  });
  return { skill: skill.name, settings, cases, hash, findings };
}

/** A check may call the skill by its folder's name. Taken for an absent neighbour's, it would never be scored. */
function withOwnName(item: Case, skill: Skill): Case {
  const [, folder] = namesOf(skill);
  const byFolder = (check: Check) => check.kind === "skill-used" && check.name === folder;
  if (!folder || !item.checks.some(byFolder)) return item;
  const named = { ...item, checks: item.checks.map((check) => (byFolder(check) ? { ...check, name: null } : check)) };
  return { ...named, hash: caseHash(named) };
}

/** The folders in which one set may be: by the skill's name, then by its folder's. */
export function foldersFor(skill: Skill, set: CaseSet): string[] {
  return namesOf(skill).map((name) => `${TOP_FOLDER[set]}/${name}`);
}

function listFolder(root: string, skill: Skill, set: CaseSet, findings: Finding[]): SetFolder {
  const folder = suiteFolder(root, skill, set);
  const place = placeOf(root, [folder], set, findings);
  const listed: SetFolder = { place, caseFiles: [], settingsFiles: [], others: [] };
  const exists = (path: string) => existsSync(join(root, path));
  const leadsNowhere = (path: string) =>
    !exists(path) && namesIn(join(root, posix.dirname(path))).includes(posix.basename(path));
  // A link that leads nowhere must be an error: passing over it would drop a whole set of cases.
  if (!exists(folder) && ![TOP_FOLDER[set], folder].some(leadsNowhere)) return listed;
  for (const other of foldersFor(skill, set).filter((path) => path !== folder && exists(path))) {
    const message = `This folder is not read for ${skill.name}, because ${folder} exists.`;
    warn(place, wholeFile(other), "suite-shadowed", message, `Move the skill's cases into ${folder}.`);
  }
  const real = locateOwn(place, folder);
  for (const name of readNames(real, folder)) {
    const path = `${folder}/${name}`;
    if (isJunk(name) || name === ".gitkeep") continue;
    if (SETTINGS_FILE.test(name)) listed.settingsFiles.push(path);
    else if (DATA_FILE.test(name) && !lstatSync(join(real, name)).isDirectory()) listed.caseFiles.push(path);
    else listed.others.push(path);
    if (/\.(xlsx?|ods|numbers|tsv|ndjson|(ya?ml|csv|jsonl?)\.txt)$/i.test(name)) {
      const fix = "Save it as .yaml, .json, .jsonl or .csv; move a fixture into a subfolder.";
      warn(place, wholeFile(path), "not-a-case-file", "No cases are read from a file of this kind.", fix);
    }
  }
  return listed;
}

function readNames(real: string, file: string): string[] {
  try {
    return readdirSync(real).sort(byCodeUnit);
  } catch (error) {
    const fix = "It must be a folder of case files that you may read.";
    throw new RatchetError("input", `This cannot be listed (${codeOf(error)}).`, { file, fix });
  }
}

function helperHashes({ place, others }: SetFolder): Record<string, string> {
  return Object.fromEntries(
    others.flatMap((path) => {
      const files = readTree(place, locateOwn(place, path), wholeFile(path));
      return files.map(([below, file]) => [posix.join(path, below), hashFile(file)]);
    }),
  );
}

function checkRepeats(cases: Case[], findings: Finding[]): void {
  const byId = new Map<string, Case>();
  const byHash = new Map<string, Case>();
  for (const item of cases) {
    const { file, line } = item;
    const namesake = byId.get(item.id);
    const twin = byHash.get(item.hash);
    const message = `This case repeats the one at ${twin?.file}:${twin?.line}.`;
    if (namesake && twin) throw new RatchetError("input", message, { file, line, fix: "Remove one." });
    if (namesake) {
      const problem = `The id "${item.id}" is also used at ${namesake.file}:${namesake.line}.`;
      throw new RatchetError("input", problem, { file, line, fix: "Give each case its own id." });
    }
    if (twin) findings.push({ level: "warning", code: "case-repeated", message, file, line, fix: "Remove one." });
    byId.set(item.id, item);
    byHash.set(item.hash, item);
  }
}
