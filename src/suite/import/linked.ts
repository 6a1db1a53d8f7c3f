import { statSync } from "node:fs";
import { posix, resolve } from "node:path";
import { namesIn } from "../../core/reach.js";
import { type Document, readText } from "../../parse/document.js";
import { relativePath } from "../../util/files.js";
import { readDocument } from "../case-file.js";
import { locateFile, lookUp } from "../place.js";
import { escapeRegex } from "../regex.js";
import { problemOf, type Reader, skip } from "./draft.js";

/** The text of a file that another file names. */
export function linkedText(reader: Reader, path: string, at: Document): string {
  const { place } = reader;
  return readText(place.root, relativePath(place.root, locateFile(place, path, at)));
}

/** The text of the file that a value names, or the value itself where it names none. */
export function textOrFile(reader: Reader, value: string, at: Document): string {
  const real = value.includes("\n") ? null : lookUp(reader.place, value);
  return real && statSync(real).isFile() ? linkedText(reader, value, at) : value;
}

/** The documents that a path or a pattern with `*` names. Each that is missing or broken is listed as skipped. */
export function linkedDocuments(reader: Reader, pattern: string, at: Document): Document[] {
  const { place } = reader;
  const paths = expand(resolve(place.root, posix.dirname(at.file)), pattern.split("/"));
  if (paths.length === 0) skip(reader, "file", at, `No file matches ${pattern}.`);
  return paths.flatMap((path) => {
    const file = relativePath(place.root, path);
    try {
      if (/\.(ya?ml|jsonl?)$/i.test(file)) {
        locateFile({ ...place, bases: [] }, file, at);
        return [readDocument(place, file)];
      }
      skip(reader, "file", at, `${file} is not YAML, JSON or JSONL.`);
    } catch (error) {
      skip(reader, "file", at, `${file} is not read. ${problemOf(error)}`);
    }
    return [];
  });
}

function expand(folder: string, [step, ...rest]: string[], depth = 0): string[] {
  if (step === undefined) return [folder];
  if (!step.includes("*")) return expand(resolve(folder, step), rest);
  const matcher = new RegExp(`^(?!\\.)${step.split(/\*+/).map(escapeRegex).join(".*")}$`);
  const children = namesIn(folder)
    .filter((name) => matcher.test(name))
    .map((name) => resolve(folder, name));
  const found =
    step === "**"
      ? [
          ...expand(folder, rest),
          ...(depth < 8 ? children : []).flatMap((child) => expand(child, [step, ...rest], depth + 1)),
        ]
      : children.flatMap((child) => expand(child, rest));
  return found.filter((path) => namesIn(resolve(path, "..")).includes(posix.basename(path.replaceAll("\\", "/"))));
}
