import { type Document, errorAt, isRecord, itemsOf, partOf, readText, SAVE_AS_UTF8 } from "../parse/document.js";
import type { ParsedDocument } from "../parse/parse.js";
import { parseData } from "../parse/parse-data.js";
import { closest } from "../parse/suggest.js";
import { oneLine } from "../util/text.js";
import { type Place, warn, wholeFile } from "./place.js";
import { DATA_KEYS } from "./schema.js";

function textIn(place: Place, file: string): string {
  return readText(place.root, file, (message, line) =>
    warn(place, { ...wholeFile(file), lineOf: () => line }, "encoding-guessed", message, SAVE_AS_UTF8),
  );
}

export function readDocument(place: Place, file: string): ParsedDocument {
  return parseData(textIn(place, file), file, { asWrittenExcept: DATA_KEYS });
}

/** The cases in one native file, each still unchecked. */
export async function readCaseFile(place: Place, file: string): Promise<Document[]> {
  if (/\.csv$/i.test(file)) return (await import("./csv.js")).csvCases(textIn(place, file), file, place);
  const document = readDocument(place, file);
  // `# like this` is a comment, but `#12` and `#fff` were meant as text.
  for (const { line, lost } of document.cuts.filter((cut) => /^#\w/.test(cut.lost))) {
    const message = `YAML reads "${oneLine(lost, 60)}" as a comment, and drops it from the value.`;
    warn(place, { ...document, lineOf: () => line }, "value-cut", message, "Put the value in quotes.");
  }
  const items = itemsOf(listIn(document));
  return /\.jsonl$/i.test(file) ? items.map(targetAsExpected) : items;
}

function listIn(document: Document): Document {
  const { value } = document;
  if (value === null || Array.isArray(value)) return document;
  const keys = isRecord(value) ? Object.keys(value).filter((key) => !/^(\$schema$|x-)/.test(key)) : [];
  const stray = keys.find((key) => key !== "cases");
  if (stray && (keys.includes("cases") || closest(stray, ["cases"])) && stray !== "evals" && stray !== "tasks") {
    const fix = keys.includes("cases")
      ? "Only `cases` belongs here; settings go in suite.yaml."
      : "Did you mean `cases`?";
    throw errorAt(partOf(document, stray), `Unknown key \`${oneLine(stray, 60)}\`.`, fix);
  }
  const list = partOf(document, "cases");
  if (!stray && (list.value === null || Array.isArray(list.value))) return list;
  const fix = keys.some((key) => /^(evals|tasks|tests|scenarios|stimuli|queries)$/.test(key))
    ? "Move it out of this folder and run `ratchet import` on it."
    : "Start each case with `- `. If this is a fixture, move it into a subfolder.";
  throw errorAt(list, "A case file holds a list of cases, or `cases:` with a list.", fix);
}

/** Data sets in JSONL often call the right answer `target`. */
function targetAsExpected(item: Document): Document {
  if (!isRecord(item.value) || !("target" in item.value) || "expected" in item.value) return item;
  const { target, ...rest } = item.value;
  return { ...item, value: { ...rest, expected: target } };
}
