import { join, posix, resolve } from "node:path";
import { isCaseSource } from "../core/eval-shape.js";
import type { Finding } from "../core/finding.js";
import { isEvalFile, namesIn, realPath } from "../core/reach.js";
import { namesOf, type Skill } from "../core/skill.js";
import type { Case } from "../core/suite.js";
import { isInside } from "../util/files.js";
import { readDocument } from "./case-file.js";
import { type Draft, nameIn, problemOf, type Reader, skip } from "./import/draft.js";
import { evalDrafts, evalItems } from "./import/evals.js";
import { finish } from "./import/finish.js";
import { dialectOf } from "./import/import-cases.js";
import { questionOf } from "./overlap.js";
import { locateOwn, placeOf, wholeFile } from "./place.js";

const FOLDERS = [".", "evals", "eval", "evaluations", "tests", "test", "tests/evals"];

/** The files of a skill that may hold its cases, from its folder. */
export function jsonFilesOf(root: string, skill: Skill): string[] {
  return FOLDERS.flatMap((folder) =>
    namesIn(join(root, skill.path, folder)).flatMap((name) =>
      /^[^.].*\.jsonl?$/i.test(name) ? posix.join(folder, name) : [],
    ),
  );
}

/**
 * The cases in a skill's own eval files and trigger lists, or null where it has no such file. A native case takes the
 * place of the one with its id, so that an imported case can be edited or held out.
 */
export async function readInPlace(
  root: string,
  skill: Skill,
  native: Case[],
  findings: Finding[],
): Promise<Case[] | null> {
  const isUsual = (path: string) =>
    isEvalFile(path.replace(/^evals\//, "").replace(/.*\/.*/, "")) || /^evals\/.*trigger/i.test(path);
  const paths = jsonFilesOf(root, skill).filter(
    (path) => isUsual(path) || isCaseSource(join(root, skill.path, path), path),
  );
  if (paths.length === 0) return null;

  const place = placeOf(root, [skill.path, posix.join(skill.path, "evals")], "regression", findings);
  if (!isInside(root, skill.path)) place.outside = realPath(resolve(root, skill.path)) ?? undefined;
  const reader: Reader = { place, skipped: [] };
  const isCalled = (written: string) => namesOf(skill).includes(nameIn(written));
  const read = (path: string): Draft[] => {
    const file = posix.join(skill.path, path);
    locateOwn(place, file);
    const document = readDocument(place, file);
    if (evalItems(document) && (isUsual(path) || /^(evals|triggers)$/.test(dialectOf(document)))) {
      const drafts = evalDrafts(document);
      const isShared = new Set(drafts.flatMap((draft) => draft.skill ?? [])).size > 1;
      // The others are for `ratchet import`, which gives each to its skill.
      return drafts.filter((draft) => !isShared || isCalled(draft.skill ?? skill.name));
    }
    if (document.value !== null)
      skip(reader, "file", document, "It holds no list of evals or triggers. Try `ratchet import`.");
    return [];
  };
  const drafts = paths.filter(isUsual).flatMap(read);
  const usual = new Set(drafts.map(({ at }) => at.file));
  // A file that only its shape gave away must not stop the suite, nor repeat what was imported from it.
  const others = paths
    .filter((path) => !isUsual(path))
    .flatMap((path) => {
      try {
        return read(path);
      } catch (error) {
        skip(reader, "file", wholeFile(posix.join(skill.path, path)), problemOf(error));
        return [];
      }
    });
  const asked = new Set(others.length > 0 ? native.map(questionOf) : []);
  const all = await finish([...drafts, ...others], reader, { isCalled });
  const cases = all.filter((item) => usual.has(item.file) || !asked.has(questionOf(item)));

  const replacing = new Map(native.map((item) => [item.id, item]));
  for (const item of cases) {
    const { id, file, line } = item;
    if (!replacing.has(id) || questionOf(replacing.get(id) as Case) === questionOf(item)) continue;
    const message = `The native case "${id}" has another input, and runs in place of this one.`;
    findings.push({ level: "warning", code: "case-replaced", message, file, line, fix: "Rename one to run both." });
  }
  for (const { what, case: id, file, line, why } of reader.skipped.filter((item) => !replacing.has(item.case ?? ""))) {
    if (what === "doubt") {
      findings.push({ level: "warning", code: "case-ambiguous", message: `In "${id}": ${why}`, file, line });
      continue;
    }
    const message = `A ${what}${id && what !== "case" ? ` of "${id}"` : ""} is left out. ${why}`;
    findings.push({ level: "warning", code: `${what}-skipped`, message, file, line });
  }
  return cases.filter(({ id }) => !replacing.has(id));
}
