import { join, posix, resolve } from "node:path";
import type { Finding } from "../core/finding.js";
import { isEvalFile, namesIn, realPath } from "../core/reach.js";
import type { Skill } from "../core/skill.js";
import type { Case } from "../core/suite.js";
import { isInside } from "../util/files.js";
import { readDocument } from "./case-file.js";
import { type Draft, type Reader, skip } from "./import/draft.js";
import { evalDrafts, evalItems } from "./import/evals.js";
import { finish } from "./import/finish.js";
import { questionOf } from "./overlap.js";
import { locate, placeOf, wholeFile } from "./place.js";

/**
 * The cases in a skill's own evals.json and trigger lists, or null where it has no such file. A native case takes the
 * place of the one with its id, so that an imported case can be edited or held out.
 */
export async function readInPlace(
  root: string,
  skill: Skill,
  native: Case[],
  findings: Finding[],
): Promise<Case[] | null> {
  const evals = posix.join(skill.path, "evals");
  const files = [
    ...jsonFilesIn(root, skill.path)
      .filter(isEvalFile)
      .map((name) => posix.join(skill.path, name)),
    ...jsonFilesIn(root, evals)
      .filter((name) => isEvalFile(name) || /trigger/i.test(name))
      .map((name) => `${evals}/${name}`),
  ];
  if (files.length === 0) return null;

  const place = placeOf(root, [skill.path, evals], "regression");
  if (!isInside(root, skill.path)) place.outside = realPath(resolve(root, skill.path)) ?? undefined;
  const reader: Reader = { place, skill: skill.name, skipped: [] };
  const drafts: Draft[] = [];
  for (const file of files) {
    locate({ ...place, bases: [] }, file, wholeFile(file));
    const document = readDocument(place, file);
    if (evalItems(document)) drafts.push(...evalDrafts(document, reader));
    else if (document.value !== null) skip(reader, "file", document, "It holds no list of evals or triggers.");
  }
  const cases = await finish(drafts, reader);

  const replacing = new Map(native.map((item) => [item.id, item]));
  for (const item of cases) {
    const { id, file, line } = item;
    if (!replacing.has(id) || questionOf(replacing.get(id) as Case) === questionOf(item)) continue;
    const message = `The native case "${id}" has another input, and runs in place of this one.`;
    findings.push({ level: "warning", code: "case-replaced", message, file, line, fix: "Rename one to run both." });
  }
  for (const { what, case: id, file, line, why } of reader.skipped.filter((item) => !replacing.has(item.case ?? ""))) {
    const message = `A ${what}${id && what !== "case" ? ` of "${id}"` : ""} is left out. ${why}`;
    findings.push({ level: "warning", code: `${what}-skipped`, message, file, line });
  }
  return cases.filter(({ id }) => !replacing.has(id));
}

function jsonFilesIn(root: string, folder: string): string[] {
  return namesIn(join(root, folder)).filter((name) => /^[^.].*\.jsonl?$/i.test(name));
}
