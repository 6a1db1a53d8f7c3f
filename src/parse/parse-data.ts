import { MAX_ROWS, tooManyRows } from "./limits.js";
import { type ParsedDocument, type ParseOptions, parseYaml } from "./parse.js";
import { parseJson } from "./parse-json.js";

/** YAML, JSON or JSONL, by the file's name. The lines of a JSONL file come as one list. */
export function parseData(text: string, file: string, options: ParseOptions = {}): ParsedDocument {
  if (!/\.jsonl$/i.test(file)) return (/\.json$/i.test(file) ? parseJson : parseYaml)(text, file, options);
  const filled: { line: number; row: string }[] = [];
  for (const [index, row] of text.split("\n").entries()) {
    if (row.trim() && filled.push({ line: index + 1, row }) > MAX_ROWS) throw tooManyRows(file);
  }
  const rows = filled.map(({ line, row }) => ({
    line,
    value: parseJson(row, file, { ...options, firstLine: line }).value,
  }));
  return { file, value: rows.map((row) => row.value), cuts: [], lineOf: ([index]) => rows[Number(index)]?.line ?? 1 };
}
