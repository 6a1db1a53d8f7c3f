import { posix } from "node:path";
import { type Document, isRecord, itemsOf, partOf } from "../../core/document.js";
import { RatchetError } from "../../core/errors.js";
import type { Files } from "../../core/files.js";
import { hashOf, short } from "../../core/hash.js";
import { isEvalFile } from "../../core/reach.js";
import type { Case, Check } from "../../core/suite.js";
import { oneLine } from "../../core/text.js";
import { validate } from "../../core/validate.js";
import { caseHash, readFixtures } from "../case.js";
import { toChecks } from "../checks.js";
import type { Place } from "../place.js";
import { NativeCheck } from "../schema.js";

/** Something in another tool's file that has no native form. */
export interface Skipped {
  what: "file" | "case" | "check" | "fixture" | "field";
  /** The case that it belongs to. */
  case?: string;
  file: string;
  line: number;
  why: string;
}

/** A check in its native spelling, or why there is none. */
export type Converted = Record<string, unknown> | { why: string };

/** A case as a dialect reads it, before anything is checked. */
export interface Draft {
  at: Document;
  id?: string;
  input: string;
  note?: string;
  tags?: string[];
  applies?: boolean;
  /** `prose` goes to the judge where the check itself cannot be converted. */
  checks: { at: Document; check: Converted; prose?: string }[];
  fixtures?: { at: Document; path: string; source: string | { content: string } }[];
  /** Folders that the fixtures resolve from, where they are not the file's own. */
  bases?: string[];
  /** Parts of the case, other than checks, that are lost. */
  lost?: { at: Document; why: string }[];
}

/** What a dialect works with. */
export interface Reader {
  place: Place;
  /** The skill under test, where it is known. Checks that name it become `skill-used: true`. */
  skill?: string;
  skipped: Skipped[];
}

export function skip(reader: Reader, what: Skipped["what"], at: Document, why: string, id?: string): void {
  reader.skipped.push({ what, ...(id && { case: id }), file: at.file, line: at.lineOf([]) || 1, why });
}

/** The first of these keys that holds text or a number. */
export function textAt(at: Document, ...keys: string[]): string | undefined {
  const values = keys.length > 0 ? keys.map((key) => partOf(at, key).value) : [at.value];
  const found = values.find((value) => ["string", "number"].includes(typeof value) && String(value).trim() !== "");
  return found === undefined ? undefined : String(found);
}

/** The items under a key that holds a list or a single item. */
export function eachAt(at: Document, ...path: string[]): Document[] {
  const part = partOf(at, ...path);
  return Array.isArray(part.value) ? itemsOf(part) : part.value == null || part.value === "" ? [] : [part];
}

export function keysOf(at: Document): string[] {
  return isRecord(at.value) ? Object.keys(at.value) : [];
}

export function tagsAt(at: Document): string[] {
  return eachAt(at, "tags").flatMap((tag) =>
    isRecord(tag.value) ? keysOf(tag).map((key) => `${key}:${textAt(tag, key) ?? ""}`) : (textAt(tag) ?? []),
  );
}

/** The keys that a dialect does not read and that hold something. `known` has its keys, with spaces between. */
export function unread(at: Document, known: string): { at: Document; why: string }[] {
  const names = known.split(" ");
  return keysOf(at)
    .filter((key) => !names.includes(key) && eachAt(at, key).length > 0)
    .map((key) => ({ at: partOf(at, key), why: `\`${oneLine(key, 60)}\` has no native form.` }));
}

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

/** An error's message without its place. Anything but a RatchetError is thrown on. */
export function problemOf(error: unknown): string {
  if (!(error instanceof RatchetError)) throw error;
  const place = error.file ? `${error.file}${error.line ? `:${error.line}` : ""}: ` : "";
  return error.message.slice(place.length);
}

function slug(text: string): string {
  const words = text.match(/[\p{L}\p{M}\p{N}_.]+/gu) ?? [];
  const name = [...words.join("-").toLowerCase()]
    .slice(0, 80)
    .join("")
    .replace(/[-.]+$/, "");
  return /^[\d.]+$/.test(name) ? `eval-${name}` : name;
}
