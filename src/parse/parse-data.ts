import { type ParsedDocument, type ParseOptions, parseYaml } from "./parse.js";
import { parseJson } from "./parse-json.js";

/** YAML, JSON or JSONL, by the file's name. The lines of a JSONL file come as one list. */
export function parseData(text: string, file: string, options: ParseOptions = {}): ParsedDocument {
  if (!/\.jsonl$/i.test(file)) return (/\.json$/i.test(file) ? parseJson : parseYaml)(text, file, options);
  const rows = text
    .split("\n")
    .flatMap((line, index) => (line.trim() ? [{ line: index + 1, text: line }] : []))
    .map(({ line, text }) => ({ line, value: parseJson(text, file, { ...options, firstLine: line }).value }));
  return { file, value: rows.map((row) => row.value), cuts: [], lineOf: ([index]) => rows[Number(index)]?.line ?? 1 };
}
