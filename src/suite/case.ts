import { statSync } from "node:fs";
import { posix } from "node:path";
import type { Case, Check } from "../core/suite.js";
import { type Document, errorAt, partOf } from "../parse/document.js";
import { validate } from "../parse/validate.js";
import { type Files, hashFiles, type StoredFile, storeBytes } from "../util/files.js";
import { groupBy } from "../util/group.js";
import { hashOf, short } from "../util/hash.js";
import { toChecks } from "./checks.js";
import { locate, type Place, readTree, workspacePath } from "./place.js";
import { type Fixtures, NativeCase } from "./schema.js";

/** Covers what a trial runs and is graded by; not the id, set, tags, note, reference or place. */
export function caseHash(
  item: Pick<Case, "input" | "followUps" | "files" | "checkFiles" | "applies" | "checks">,
): string {
  const { input, followUps, files, checkFiles, applies } = item;
  const checks = item.checks.map(({ by: _, ...check }) => check);
  const turns = followUps?.length ? { input, followUps } : { input };
  return hashOf({ ...turns, files: hashFiles(files), checkFiles: hashFiles(checkFiles), applies, checks });
}

/** A native case with its fixtures read and its checks built. With no id written, its id is "" until `nameCases`. */
export async function toCase(at: Document, place: Place): Promise<Case> {
  const written = validate(NativeCase, at);
  const checks: Check[] = [];
  for (const [index, item] of [written.expected ?? []].flat().entries()) {
    const path = Array.isArray(written.expected) ? ["expected", index] : ["expected"];
    checks.push(...(await toChecks(item, partOf(at, ...path), place)));
  }
  const followUps = [written.followUps ?? []].flat();
  const content = {
    input: written.input,
    ...(followUps.length > 0 && { followUps }),
    files: readFixtures(written.files ?? {}, partOf(at, "files"), place),
    checkFiles: readFixtures(written.checkFiles ?? {}, partOf(at, "checkFiles"), place),
    applies: written.applies ?? true,
    checks,
  };
  return {
    id: written.id ?? "",
    set: place.set,
    ...content,
    tags: [written.tags ?? []].flat(),
    ...(written.note && { note: written.note }),
    ...(written.reference && { reference: written.reference }),
    hash: caseHash(content),
    file: at.file,
    line: at.lineOf([]),
  };
}

/** Gives each unnamed case an id that survives reordering, and changes to its checks where its input is its own. */
export function nameCases(cases: Case[]): Case[] {
  const unnamed = groupBy(cases, ({ id, input }) => (id ? [] : [input]));
  return cases.map((item) => {
    if (item.id) return item;
    return { ...item, id: `case-${short(unnamed.get(item.input)?.length === 1 ? hashOf(item.input) : item.hash)}` };
  });
}

export function readFixtures(fixtures: Fixtures, at: Document, place: Place): Files {
  const files = new Map<string, StoredFile>();
  for (const [key, source] of Object.entries(fixtures)) {
    const here = partOf(at, key);
    const real = typeof source === "string" ? locate(place, source, here) : "";
    const found: [string, StoredFile][] =
      typeof source === "string" ? readTree(place, real, here) : [["", storeBytes(Buffer.from(source.content))]];
    // In a list, a file keeps its own name and a folder's files go to the top.
    const listed = Array.isArray(fixtures) && typeof source === "string";
    const name = !listed ? key : statSync(real).isFile() ? posix.basename(source.replaceAll("\\", "/")) : ".";
    for (const [below, file] of found) {
      const path = posix.join(workspacePath(name, here), below);
      if (path === ".") throw errorAt(here, "The file has no name in the workspace.", "Give it one.");
      if (files.has(path)) throw errorAt(here, `Two fixtures are called ${path}.`, "Rename one.");
      files.set(path, file);
    }
  }
  for (const path of files.keys()) {
    for (let folder = posix.dirname(path); folder !== "."; folder = posix.dirname(folder)) {
      if (files.has(folder)) throw errorAt(at, `${folder} is both a file and a folder.`, "Rename one.");
    }
  }
  return Object.fromEntries(files);
}
