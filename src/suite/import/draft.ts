import { posix } from "node:path";
import { type Document, errorAt, isRecord, itemsOf, partOf } from "../../parse/document.js";
import { MAX_ROWS } from "../../parse/limits.js";
import { RatchetError } from "../../util/errors.js";
import { oneLine } from "../../util/text.js";
import type { Place } from "../place.js";
import { flagOf } from "../schema.js";

/** Something in another tool's file that has no native form, or with `doubt`, that can be read in two ways. */
export interface Skipped {
  what: "file" | "case" | "check" | "fixture" | "field" | "doubt";
  /** The case that it belongs to. */
  case?: string;
  file: string;
  line: number;
  why: string;
}

/** A check in its native spelling, or why there is none. */
export type Converted = Record<string, unknown> | { why: string };

export interface Fixture {
  at: Document;
  path: string;
  source: string | { content: string };
}

export interface DraftCheck {
  at: Document;
  check: Converted;
  /** Goes to the judge where the check itself cannot be converted. */
  prose?: string;
  /** What it runs. */
  files?: Fixture[];
  doubt?: string;
}

/** A case as a dialect reads it, before anything is checked. Skills are named as the file names them. */
export interface Draft {
  at: Document;
  id?: string;
  /** The skill that it tests, where the case itself says. */
  skill?: string;
  /** The skill that should take the request. */
  loads?: string;
  /** No other skill may take it. */
  loadsAlone?: boolean;
  input: string;
  followUps?: string[];
  note?: string;
  tags?: string[];
  applies?: boolean;
  checks: DraftCheck[];
  fixtures?: Fixture[];
  /** Folders that the fixtures resolve from, where they are not the file's own. */
  bases?: string[];
  /** Parts of the case, other than checks, that are lost. */
  lost?: { at: Document; why: string }[];
  doubts?: { at: Document; why: string }[];
}

/** What a dialect works with. */
export interface Reader {
  place: Place;
  skipped: Skipped[];
}

/** The name in `plugin:name`, `skills/name/` or `skills/name/SKILL.md`. */
export function nameIn(written: string): string {
  return posix.basename(written.replaceAll("\\", "/").replace(/\/skill\.md$/i, "")).replace(/^.*:/, "");
}

/** The user's turns: the prompt, then each item, which is text or a message. */
export function turnsOf(prompt: string | undefined, items: Document[]): Pick<Draft, "input" | "followUps" | "doubts"> {
  const isUser = (at: Document) => /^(user|human)$/i.test(textAt(at, "role") ?? "user");
  const textOf = (at: Document) => textAt(at) ?? textAt(at, "content", "prompt", "user", "input", "message", "text");
  const turns = items.filter(isUser).map((at) => textOf(at) ?? "");
  const all = prompt === undefined || prompt === turns[0] ? turns : [prompt, ...turns];
  const [input = "", ...followUps] = all.includes("") ? [] : all;
  const why = "Only the text of the user's turns is sent: the agent writes its own replies, and the last is checked.";
  const odd = items.find((at) => !isUser(at) || keysOf(at).filter((key) => key !== "role").length > 1);
  return { input, followUps, doubts: odd ? [{ at: odd, why }] : [] };
}

/** What a file gives to each of its cases multiplies, so a small file could fill the memory. */
export function requireFew(at: Document, cases: number, shared: number): void {
  if (cases * shared <= MAX_ROWS) return;
  throw errorAt(at, "With what they share, its cases come to more than 100,000 prompts and checks.", "Split the file.");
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

export function flagAt(at: Document, key: string): boolean | undefined {
  return flagOf(partOf(at, key).value);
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
export function copiedFiles(at: Document, key: string): Fixture[] {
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
  const names = [...known.split(" "), "enabled", "skip", "disabled"];
  return keysOf(at)
    .filter((key) => !names.includes(key) && eachAt(at, key).length > 0)
    .map((key) => ({ at: partOf(at, key), why: `\`${oneLine(key, 60)}\` has no native form.` }));
}

/** An error's message without its place. Anything but a RatchetError is thrown on. */
export function problemOf(error: unknown): string {
  if (!(error instanceof RatchetError)) throw error;
  return error.fix ? `${error.problem} ${error.fix}` : error.problem;
}
