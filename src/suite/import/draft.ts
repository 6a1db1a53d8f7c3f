import { posix } from "node:path";
import { type Document, isRecord, itemsOf, partOf } from "../../parse/document.js";
import { RatchetError } from "../../util/errors.js";
import { oneLine } from "../../util/text.js";
import type { Place } from "../place.js";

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
  /** The skill that it tests, where one file covers several. */
  skill?: string;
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

export function textsAt(at: Document, ...path: string[]): string[] {
  return eachAt(at, ...path).map((item) => textAt(item) ?? "");
}

/** Fixtures that are written as `{src, dest}`. */
export function copiedFiles(at: Document, key: string): NonNullable<Draft["fixtures"]> {
  return eachAt(at, key).map((item) => {
    const source = textAt(item, "src") ?? textAt(item) ?? "(unnamed)";
    return { at: item, path: textAt(item, "dest") ?? posix.basename(source), source };
  });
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

/** An error's message without its place. Anything but a RatchetError is thrown on. */
export function problemOf(error: unknown): string {
  if (!(error instanceof RatchetError)) throw error;
  return error.fix ? `${error.problem} ${error.fix}` : error.problem;
}
