import { posix } from "node:path";
import { isEvalFile } from "../../core/reach.js";
import type { Case, Check } from "../../core/suite.js";
import { validate } from "../../parse/validate.js";
import type { Files } from "../../util/files.js";
import { hashOf, short } from "../../util/hash.js";
import { caseHash, readFixtures } from "../case.js";
import { toChecks } from "../checks.js";
import { NativeCheck } from "../schema.js";

import { type Draft, problemOf, type Reader, skip } from "./draft.js";

/** Checks every part of each draft as a native case is checked, and lists the parts that do not pass. */
export async function finish(drafts: Draft[], reader: Reader): Promise<Case[]> {
  const cases = new Map<string, Case>();
  for (const draft of drafts) {
    const name = slug(draft.id ?? "") || `case-${short(hashOf(draft.input))}`;
    if (!draft.input.trim()) {
      skip(reader, "case", draft.at, "It has no prompt that can be read as one message.", draft.id && name);
      continue;
    }
    const own: Reader = { ...reader, skipped: [] };
    const content = {
      input: draft.input,
      files: filesOf(draft, own),
      checkFiles: {},
      applies: draft.applies ?? true,
      checks: await checksOf(draft, own),
    };
    const hash = caseHash(content);
    const id = cases.has(name) ? `${name}-${short(hash)}` : name;
    if (cases.get(name)?.hash === hash || cases.has(id)) {
      skip(reader, "case", draft.at, "It repeats an earlier case.", name);
      continue;
    }
    for (const { at, why } of draft.lost ?? []) skip(own, "field", at, why);
    reader.skipped.push(...own.skipped.map((item) => ({ ...item, case: id })));
    const place = { file: draft.at.file, line: draft.at.lineOf([]) || 1 };
    const note = draft.note?.trim() && { note: draft.note.trim() };
    cases.set(id, { id, set: "regression", ...content, tags: draft.tags ?? [], ...note, hash, ...place });
  }
  return [...cases.values()];
}

async function checksOf(draft: Draft, reader: Reader): Promise<Check[]> {
  const checks = new Map<string, Check>();
  const add = (check: Check) => checks.set(hashOf(check), check);
  for (const { at, check, prose } of draft.checks) {
    let why = "why" in check ? String(check.why) : "";
    try {
      const here = { file: at.file, value: check, lineOf: () => at.lineOf([]) };
      if (!why) (await toChecks(validate(NativeCheck, here), here, reader.place)).forEach(add);
    } catch (error) {
      why = problemOf(error);
    }
    if (why && prose) add({ kind: "judge", criterion: prose, negated: false });
    if (why) skip(reader, "check", at, prose ? `${why} Its description goes to the judge instead.` : why);
  }
  return [...checks.values()];
}

function filesOf(draft: Draft, reader: Reader): Files {
  const place = { ...reader.place, bases: draft.bases ?? reader.place.bases };
  let files: Files = {};
  for (const { at, path, source } of draft.fixtures ?? []) {
    try {
      const found = Object.entries(readFixtures({ [path]: source }, at, place));
      // A fixture folder may hold the eval file itself, and with it the answers.
      if (found.every(([name]) => name !== path && isEvalFile(posix.basename(name)))) {
        skip(reader, "fixture", at, "The folder holds no files to copy.");
      }
      files = {
        ...files,
        ...Object.fromEntries(found.filter(([name]) => name === path || !isEvalFile(posix.basename(name)))),
      };
    } catch (error) {
      skip(reader, "fixture", at, problemOf(error));
    }
  }
  return files;
}

function slug(text: string): string {
  const words = text.match(/[\p{L}\p{M}\p{N}_.]+/gu) ?? [];
  const name = [...words.join("-").toLowerCase()]
    .slice(0, 80)
    .join("")
    .replace(/[-.]+$/, "");
  return /^[\d.]+$/.test(name) ? `eval-${name}` : name;
}
