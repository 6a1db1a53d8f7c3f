import { messageOf, RatchetError } from "../util/errors.js";
import { lineAt, type Path } from "./document.js";
import { MAX_DEPTH, type ParsedDocument, type ParseOptions, type Refuse, repeatedKey, tooDeep } from "./parse.js";

/** Gives what `parseYaml` would for the same text, at a fraction of its time and memory. An empty text gives null. */
export function parseJson(
  text: string,
  file: string,
  { firstLine = 1, asWrittenExcept }: ParseOptions = {},
): ParsedDocument {
  const refuse: Refuse = (offset, problem, fix) =>
    new RatchetError("input", problem, { file, line: lineAt(text, offset) + firstLine - 1, fix });
  if (!text.trim()) return { file, value: null, cuts: [], lineOf: () => firstLine };
  requireValid(text, file, refuse);

  /** For each list and object, the line of each of its items or keys. */
  const lines = new Map<unknown, number[] | Map<string, number>>();
  const token = /[\s,:]*(?:[^\s,:\]}"[{]+|.)/y;
  let line = firstLine;
  let start = 0;

  // The text is valid, so commas and colons carry nothing.
  function next(): string {
    const from = token.lastIndex;
    const found = token.exec(text)?.[0].replace(/^[\s,:]+/, "") ?? "";
    start = token.lastIndex - found.length;
    for (let at = from; at < start; at++) if (text[at] === "\n") line++;
    if (found !== '"') return found;
    let end = start + 1;
    while (text[end] !== '"') end += text[end] === "\\" ? 2 : 1;
    token.lastIndex = end + 1;
    return text.slice(start, end + 1);
  }

  function read(first: string, depth: number, typed: boolean): unknown {
    if (first === "[" || first === "{") {
      if (depth > MAX_DEPTH) throw tooDeep(refuse, start);
      return first === "[" ? readList(depth + 1, typed) : readObject(depth + 1, typed);
    }
    const value: unknown = JSON.parse(first);
    return typeof value !== "number" || typed || String(value) === first ? value : first;
  }

  function readList(depth: number, typed: boolean): unknown[] {
    const items: unknown[] = [];
    const own: number[] = [];
    for (let item = next(); item !== "]"; item = next()) {
      own.push(line);
      items.push(read(item, depth, typed));
    }
    lines.set(items, own);
    return items;
  }

  function readObject(depth: number, typed: boolean): Record<string, unknown> {
    const entries: [string, unknown][] = [];
    const own = new Map<string, number>();
    for (let quoted = next(); quoted !== "}"; quoted = next()) {
      const key: string = JSON.parse(quoted);
      if (own.has(key)) throw repeatedKey(refuse, start, key);
      own.set(key, line);
      entries.push([key, read(next(), depth, typed || Boolean(asWrittenExcept?.test(key)))]);
    }
    const object = Object.fromEntries(entries);
    lines.set(object, own);
    return object;
  }

  const first = next();
  const top = line;
  const value = read(first, 0, !asWrittenExcept);

  function lineOf(path: Path): number {
    let [part, nearest] = [value, top];
    for (const step of path) {
      const own = lines.get(part);
      const found = own instanceof Map ? own.get(String(step)) : own?.[Number(step)];
      if (found === undefined) break;
      [part, nearest] = [(part as Record<PropertyKey, unknown>)[step], found];
    }
    return nearest;
  }
  return { file, value, cuts: [], lineOf };
}

function requireValid(text: string, file: string, refuse: Refuse): void {
  try {
    JSON.parse(text);
  } catch (error) {
    const message = messageOf(error);
    // V8 gives either a position or the ten characters on each side of it.
    const near = /, \.\.\."([\s\S]*)"(?:\.\.\.)? is not valid JSON$/.exec(message)?.[1];
    const position = /at position (\d+)/.exec(message)?.[1];
    const end = /end of JSON/.test(message) ? text.trimEnd().length : 0;
    const offset = position ? Number(position) : near ? text.indexOf(near) + 10 : end;
    const reason = message.replace(/( in JSON)? at position.*|, (\.\.\.)?"[\s\S]*/, "");
    const fix =
      file.endsWith(".jsonl") && offset >= text.trimEnd().length
        ? "Put each case whole on one line, or name the file .json."
        : "Look for a comment, a stray comma or a missing quote.";
    throw refuse(offset, `This is not valid JSON: ${reason}.`, fix);
  }
}
