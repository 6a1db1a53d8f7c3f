import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { codeOf, messageOf, RatchetError } from "../util/errors.js";
import { decode, encodingOf } from "./decode.js";
import { MAX_ROWS, tooManyRows } from "./limits.js";

export const MAX_DOCUMENT_BYTES = 8 * 2 ** 20;

export const SAVE_AS_UTF8 = 'Save it as UTF-8; in Excel, choose "CSV UTF-8".';

export type Path = readonly PropertyKey[];

/** A value from a user's file that still knows where each of its parts is written. */
export interface Document {
  file: string;
  value: unknown;
  /** The line of the part at `path`, or of the nearest part around it. */
  lineOf(path: Path): number;
}

export function partOf(document: Document, ...path: Path): Document {
  return {
    file: document.file,
    value: path.reduce<unknown>((value, key) => (value as Record<PropertyKey, unknown> | null)?.[key], document.value),
    lineOf: (rest) => document.lineOf([...path, ...rest]),
  };
}

/** The items of the list at `path`. There are none where it is not a list. */
export function itemsOf(document: Document, ...path: Path): Document[] {
  const list = partOf(document, ...path);
  if (Array.isArray(list.value) && list.value.length > MAX_ROWS) throw tooManyRows(document.file);
  return Array.isArray(list.value) ? list.value.map((_, index) => partOf(list, index)) : [];
}

export function errorAt(document: Document, problem: string, fix?: string): RatchetError {
  return new RatchetError("input", problem, { file: document.file, line: document.lineOf([]) || undefined, fix });
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export type Fields = Record<string, unknown>;

/** The fields of a value from outside. What is no mapping has none. */
export function fieldsOf(value: unknown): Fields {
  return isRecord(value) ? value : {};
}

/** Reads a text file in any encoding. `onGuess` hears of one that had to be guessed, with a sample of the result. */
export function readText(root: string, file: string, onGuess?: (message: string, line: number) => void): string {
  const refuse = (problem: string, fix: string) => new RatchetError("input", problem, { file, fix });
  let bytes: Buffer;
  try {
    const stats = statSync(resolve(root, file));
    if (!stats.isFile()) throw refuse("This is not a file.", "Put a text file in its place.");
    if (stats.size > MAX_DOCUMENT_BYTES) {
      throw refuse("The file is larger than 8 MB.", "Split it, or move long texts into fixtures.");
    }
    bytes = readFileSync(resolve(root, file));
  } catch (error) {
    if (error instanceof RatchetError) throw error;
    throw refuse(`The file cannot be read (${codeOf(error) ?? messageOf(error)}).`, "Check its path and permissions.");
  }
  const encoding = encodingOf(bytes);
  const text = decode(bytes, encoding.name);
  if (text.includes("\0")) throw refuse("The file is not text.", "Save it as UTF-8; export a spreadsheet as CSV.");
  const sample = encoding.guess && /[^\0-\x7f].{0,20}/u.exec(text);
  if (sample) {
    const name = encoding.name.replace("GB18030", "GBK (GB18030)");
    const line = lineAt(text, sample.index);
    if (encoding.guess === "weak") {
      const problem = `The file is not UTF-8, and has too little text to tell its encoding. In ${name} it reads "${sample[0]}".`;
      throw new RatchetError("input", problem, { file, line, fix: SAVE_AS_UTF8 });
    }
    onGuess?.(`The file is not UTF-8. It is read as ${name}, which gives "${sample[0]}".`, line);
  }
  if (text.startsWith("```") && /\.(ya?ml|jsonl?|csv)$/i.test(file)) {
    throw refuse("The file starts with a Markdown fence.", "Remove the fence's two lines.");
  }
  const conflict = `\n${text}`.indexOf("\n<<<<<<< ");
  if (conflict >= 0 && text.includes("\n>>>>>>> ", conflict) && /\.(ya?ml|jsonl?)$/i.test(file)) {
    const line = lineAt(text, conflict);
    throw new RatchetError("input", "The file holds a merge conflict.", { file, line, fix: "Resolve it first." });
  }
  return text;
}

export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}
