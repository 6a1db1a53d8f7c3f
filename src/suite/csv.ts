import { parse } from "csv-parse/sync";
import { type Document, isRecord } from "../parse/document.js";
import { MAX_ROWS, tooManyRows } from "../parse/limits.js";
import { suggestion } from "../parse/validate.js";
import { RatchetError } from "../util/errors.js";
import { jsonOrNothing } from "../util/json.js";
import { type Place, warn } from "./place.js";
import { CHECK_KEYS, NativeCase, NativeCheck } from "./schema.js";

const DELIMITERS = [",", ";", "\t", "|"];
const FIELDS = Object.keys(NativeCase.shape);
const COLUMNS = [...FIELDS, ...CHECK_KEYS];
/** Columns for the sheet's own keepers. */
const ASIDE = /^\s*(#|(comments?|remarks?)\s*$)/i;
/** What a spreadsheet makes of a long number, or of text that starts with `=` or `-`. */
const MANGLED = /^(-?\d([.,]\d+)?E\+\d\d|#(NAME\?|VALUE!|REF!|DIV\/0!|N\/A))$/;
const plain = (header: string) => header.toLowerCase().replace(/[-_\s\u200b]/g, "");
const COLUMN_BY_HEADER = new Map([...COLUMNS.map((key) => [plain(key), key] as const), ["target", "expected"]]);

/** One native case for each row under the header. */
export function csvCases(text: string, file: string, place: Place): Document[] {
  const refuse = (line: number, problem: string, fix: string) =>
    new RatchetError("input", problem, { file, line, fix });
  if (/^[\s,;"]*$/.test(text)) return [];
  const lines = text.split("\n");
  const header = findHeader(lines);
  if (!header) throw refuse(1, "No row has a column called `input`.", "Add a header such as `id,input,expected`.");

  const columns = header.cells.map((cell) => {
    const column = COLUMN_BY_HEADER.get(plain(cell));
    if (column || !plain(cell) || ASIDE.test(cell)) return column;
    throw refuse(header.index + 1, `Unknown column \`${cell.trim()}\`.`, suggestion(cell.trim(), COLUMNS));
  });
  const twice = FIELDS.find(
    (key) => !/^(expected|followUps)$/.test(key) && columns.indexOf(key) !== columns.lastIndexOf(key),
  );
  if (twice) throw refuse(header.index + 1, `The column \`${twice}\` is given twice.`, "Keep one of them.");

  // A spreadsheet may export a million empty rows.
  const end = lines.findLastIndex((line) => /[^\s,;|]/.test(line)) + 1;
  const rows = readRows(lines.slice(header.index + 1, end).join("\n"), header.delimiter, file, header.index + 2);
  const isHeader = (cells: string[]) => cells.every((cell, index) => plain(cell) === plain(header.cells[index] ?? ""));
  return rows
    .filter(({ cells }) => cells.some(Boolean) && !isHeader(cells))
    .map(({ line, cells }) => {
      if (cells.some((cell, index) => cell && !plain(header.cells[index] ?? ""))) {
        const fix = `Put double quotes around text that holds ${JSON.stringify(header.delimiter)}.`;
        throw refuse(line, "This row has a cell under no column.", fix);
      }
      const row = { file, value: rowCase(columns, cells), lineOf: () => line };
      const odd = cells.find(
        (cell, index) => columns[index] && !columns[index].startsWith("max-") && MANGLED.test(cell),
      );
      const fix = "If it is not meant, format the column as text and type it again.";
      if (odd) warn(place, row, "cell-mangled", `"${odd}" looks like a spreadsheet's work, and is taken as text.`, fix);
      return row;
    });
}

function readRows(
  text: string,
  delimiter: string,
  file: string,
  firstLine: number,
): { line: number; cells: string[] }[] {
  const rows: { line: number; cells: string[] }[] = [];
  let line = firstLine;
  const unclosed = () =>
    new RatchetError("input", "A quote in this row is not closed, or text follows it.", {
      file,
      line,
      fix: 'Inside quotes, write a quote as "".',
    });
  const take = ({ record: cells, raw }: { record: string[]; raw: string }): null => {
    // A stray quote within a line is harmless, but one that spans lines has swallowed the next row.
    if (cells.some((cell) => /^"[^\n]*\n/.test(cell) && !raw.includes(cell.replaceAll('"', '""')))) throw unclosed();
    if (rows.push({ line, cells: cells.map((cell) => cell.trim()) }) > MAX_ROWS) throw tooManyRows(file);
    line += cells.join("").split("\n").length;
    return null;
  };
  try {
    // The library's types do not know the shape of a raw record.
    parse(text, { ...readingWith(delimiter), raw: true, on_record: take as never });
  } catch (error) {
    throw error instanceof RatchetError ? error : unclosed();
  }
  return rows;
}

function readingWith(delimiter: string) {
  return { delimiter, record_delimiter: "\n", relax_column_count: true, relax_quotes: true, ltrim: delimiter !== "\t" };
}

/** The row that names `input` and the most other columns, under whichever delimiter shows that. */
function findHeader(lines: string[]): { index: number; delimiter: string; cells: string[] } | undefined {
  const options = lines.slice(0, 50).flatMap((line, index) =>
    (/input/i.test(line) ? DELIMITERS : []).flatMap((delimiter) => {
      try {
        const cells: string[] = parse(line, readingWith(delimiter))[0] ?? [];
        const known = cells.filter((cell) => COLUMN_BY_HEADER.has(plain(cell))).length;
        return cells.some((cell) => plain(cell) === "input") ? [{ index, delimiter, cells, known }] : [];
      } catch {
        return [];
      }
    }),
  );
  return options.sort((a, b) => b.known - a.known)[0];
}

function rowCase(columns: (string | undefined)[], cells: string[]): Record<string, unknown> {
  const fields: Record<string, unknown> = {};
  const expected: unknown[] = [];
  for (const [index, column] of columns.entries()) {
    const cell = cells[index];
    if (!column || !cell) continue;
    if (column === "expected") expected.push(...expectedIn(cell));
    else if (column === "followUps") fields.followUps = [fields.followUps ?? [], jsonIn(cell) ?? cell].flat();
    else if (column === "tags") fields.tags = splitList(cell);
    else if (column === "files" || column === "checkFiles") fields[column] = jsonIn(cell) ?? splitList(cell);
    else if (FIELDS.includes(column)) fields[column] = cell;
    else
      expected.push({
        [column]: /json|run|file-contains|tool-called|module/.test(column) ? (jsonIn(cell) ?? cell) : cell,
      });
  }
  return { ...fields, expected };
}

/** A cell is text to look for, even JSON text, unless it spells checks. */
function expectedIn(cell: string): unknown[] {
  const items = [jsonIn(cell)].flat();
  return items.some(isRecord) && items.every((item) => NativeCheck.safeParse(item).success) ? items : [cell];
}

function jsonIn(cell: string): unknown {
  return /^[[{]/.test(cell) ? jsonOrNothing(cell) : undefined;
}

function splitList(cell: string): string[] {
  return cell
    .split(/[,;|\n]/)
    .map((item) => item.trim())
    .filter(Boolean);
}
