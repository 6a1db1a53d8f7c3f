import { printParseErrorCode, visit } from "jsonc-parser";
import { RatchetError } from "../util/errors.js";
import { lineAt, type Path } from "./document.js";
import { MAX_DEPTH, MAX_PARTS, type Refuse, repeatedKey, tooDeep, tooMany } from "./limits.js";
import type { ParsedDocument, ParseOptions } from "./parse.js";

/** A list or an object that is being read. `lines` holds the line of each item or key. */
interface Open {
  values: unknown[];
  lines: Map<string, number> | number[];
  typed: boolean;
}

/** Gives what `parseYaml` would for the same text, at a fraction of its time and memory. An empty text gives null. */
export function parseJson(
  text: string,
  file: string,
  { firstLine = 1, asWrittenExcept }: ParseOptions = {},
): ParsedDocument {
  const refuse: Refuse = (offset, problem, fix) =>
    new RatchetError("input", problem, { file, line: lineAt(text, offset) + firstLine - 1, fix });
  if (!text.trim()) return { file, value: null, cuts: [], lineOf: () => firstLine };

  const top: Open = { values: [], lines: [], typed: !asWrittenExcept };
  const above: Open[] = [];
  const linesOf = new Map<unknown, Open["lines"]>([[top.values, top.lines]]);
  let open = top;
  let typed = top.typed;
  let parts = 0;

  function start(offset: number, line: number): void {
    if (++parts > MAX_PARTS) throw tooMany(refuse, offset);
    if (Array.isArray(open.lines)) open.lines.push(line + firstLine);
  }
  function enter(offset: number, line: number, lines: Open["lines"]): void {
    start(offset, line);
    if (above.push(open) > MAX_DEPTH + 1) throw tooDeep(refuse, offset);
    open = { values: [], lines, typed };
  }
  function leave(): void {
    const { values, lines } = open;
    const value = Array.isArray(lines)
      ? values
      : Object.fromEntries([...lines.keys()].map((key, at) => [key, values[at]]));
    if (values.length > 0) linesOf.set(value, lines);
    open = above.pop() as Open;
    open.values.push(value);
    typed = open.typed;
  }

  const visitor: Parameters<typeof visit>[1] = {
    onArrayBegin: (offset, _length, line) => enter(offset, line, []),
    onObjectBegin: (offset, _length, line) => enter(offset, line, new Map()),
    onArrayEnd: leave,
    onObjectEnd: leave,
    onObjectProperty(key, offset, _length, line) {
      const lines = open.lines as Map<string, number>;
      if (lines.has(key)) throw repeatedKey(refuse, offset, key);
      lines.set(key, line + firstLine);
      typed = open.typed || Boolean(asWrittenExcept?.test(key));
    },
    onLiteralValue(value, offset, length, line) {
      start(offset, line);
      const written = typeof value === "number" && !typed ? text.slice(offset, offset + length) : null;
      open.values.push(written === null || written === String(value) ? value : written);
    },
    onError(code, offset) {
      const end = text.trimEnd().length;
      const reason = printParseErrorCode(code)
        .replace(/\B[A-Z]/g, " $&")
        .toLowerCase();
      const fix =
        file.endsWith(".jsonl") && offset >= end
          ? "Put each case whole on one line, or name the file .json."
          : "Look for a comment, a stray comma or a missing quote.";
      throw refuse(Math.min(offset, end), `This is not valid JSON: ${reason}.`, fix);
    },
  };
  visit(text, visitor, { disallowComments: true });

  function lineOf(path: Path): number {
    let [part, nearest]: [unknown, number] = [top.values, firstLine];
    for (const step of [0, ...path]) {
      const own = linesOf.get(part);
      const found = own instanceof Map ? own.get(String(step)) : own?.[Number(step)];
      if (found === undefined) break;
      [part, nearest] = [(part as Record<PropertyKey, unknown>)[step], found];
    }
    return nearest;
  }
  return { file, value: top.values[0], cuts: [], lineOf };
}
