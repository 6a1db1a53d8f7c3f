import {
  Composer,
  CST,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type ParsedNode,
  Parser,
  type Scalar,
  type YAMLMap,
} from "yaml";
import { RatchetError } from "../util/errors.js";
import { type Document, isRecord, lineAt, MAX_DOCUMENT_BYTES, type Path } from "./document.js";
import { MAX_DEPTH, MAX_PARTS, type Refuse, repeatedKey, tooDeep, tooMany } from "./limits.js";

const MAX_EXPANDED = 4 * MAX_DOCUMENT_BYTES;

export interface ParseOptions {
  /** The line of the file on which the text starts. */
  firstLine?: number;
  /**
   * Keeps a number or a boolean as text where it would print differently (`1.10`, `007`, `True`), except under the
   * keys that match.
   */
  asWrittenExcept?: RegExp;
}

export interface ParsedDocument extends Document {
  /** Unquoted values that YAML ended at a ` #`. */
  cuts: { line: number; key: string; kept: string; lost: string }[];
}

/** An empty text gives null. */
export function parseYaml(text: string, file: string, options: ParseOptions = {}): ParsedDocument {
  const lines = new LineCounter();
  const lineFor = (offset: number) => lines.linePos(offset).line + (options.firstLine ?? 1) - 1;
  const refuse: Refuse = (offset, problem, fix) =>
    new RatchetError("input", problem, { file, line: lineAt(text, offset) + (options.firstLine ?? 1) - 1, fix });

  // The library's own check for repeated keys takes quadratic time.
  const composer = new Composer({ uniqueKeys: false });
  // It would also keep every error, each with a stack trace, and a broken file can hold millions.
  const report: (...error: unknown[]) => void = Reflect.get(composer, "onError");
  const reported = new Set<unknown>();
  Reflect.set(composer, "onError", (...error: unknown[]) => {
    if (reported.size < reported.add(error[1]).size) report(...error);
  });
  const composed = [];
  for (const document of composer.compose(tokens(text, lines, refuse), true, text.length)) {
    const isEmpty = isScalar(document.contents) && document.contents.value === null && document.errors.length === 0;
    if (!isEmpty && composed.push(document) > 1) break;
  }
  const error = composed.flatMap((document) => document.errors)[0];
  if (error) {
    const space = text.search(/^[ -]{0,200}([\w-]{1,200}:)?\u00a0/m);
    if (space >= 0) throw refuse(space, "YAML does not take a no-break space as a space.", "Type an ordinary one.");
    const fix = error.code === "TAB_AS_INDENT" ? "Indent with spaces." : FIX_SYNTAX;
    throw refuse(error.pos[0], `This is not valid YAML: ${error.message}.`, fix);
  }
  const [first, second] = composed;
  if (second) throw refuse(second.range[0], "A second YAML document starts here.", "Remove the `---` line.");
  const tag = first?.warnings.find((warning) => warning.code === "TAG_RESOLVE_FAILED");
  if (tag) throw refuse(tag.pos[0], "YAML reads a leading `!` as a tag.", "Put the value in quotes.");

  const top = first?.contents ?? null;
  const cuts: ParsedDocument["cuts"] = [];
  const value = toValue(top, options.asWrittenExcept, refuse, (node, key) => {
    const lost = /^[ \t]+#.*/.exec(text.slice(node.range[1], node.range[2]))?.[0];
    if (lost) cuts.push({ line: lineFor(node.range[1]), key, kept: node.source, lost: lost.trim() });
  });
  return { file, value, cuts, lineOf: (path) => lineFor(offsetOf(top, path)) };
}

const FIX_SYNTAX =
  "Check the indentation, and put single quotes around text that holds `: `, `\\` or a leading symbol.";

/** Feeds the parser by hand, so that deep nesting is refused before the rest of the file is read. */
function* tokens(text: string, lines: LineCounter, refuse: Refuse): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  if (text.length > MAX_PARTS) requireFewParts(text, refuse);
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === "error") return;
    }
    if (parser.stack.length > MAX_DEPTH + 2) throw tooDeep(refuse, parser.offset);
  }
  yield* parser.end();
}

/** Counts before anything is built, since building takes ten times as long. Spaces cost next to nothing. */
function requireFewParts(text: string, refuse: Refuse): void {
  let [parts, offset] = [0, 0];
  for (const lexeme of new Lexer().lex(text)) {
    if (lexeme === CST.SCALAR || lexeme === CST.DOCUMENT) continue;
    offset += lexeme.length;
    if (lexeme[0] !== " " && ++parts > MAX_PARTS) throw tooMany(refuse, offset - 1);
  }
}

/** Expands every alias into a copy, within bounds, so that no later step meets a cycle or a bomb. */
function toValue(
  top: ParsedNode | null,
  typedKeys: RegExp | undefined,
  refuse: Refuse,
  onPlainText: (node: Scalar.Parsed, key: string) => void,
): unknown {
  const anchors = new Map<string, ParsedNode>();
  const targets = new Map<ParsedNode, ParsedNode | undefined>();
  let size = 0;
  let copies = 0;

  function convert(node: ParsedNode | null, key: string, depth: number, typed: boolean): unknown {
    if (!node) return null;
    const at = node.range[0];
    if (depth > MAX_DEPTH + 1) throw tooDeep(refuse, at);
    if (copies) size += 64 + (isScalar(node) ? node.source.length : 0);
    if (size > MAX_EXPANDED) throw refuse(at, "The aliases expand to more than 32 MB.", "Use fewer aliases.");
    if (isAlias(node)) {
      if (!copies) targets.set(node, anchors.get(node.source));
      const target = targets.get(node);
      if (!target) throw refuse(at, `YAML reads \`*${node.source}\` as an alias.`, "Put the value in quotes.");
      copies++;
      const copy = convert(target, key, depth, typed);
      copies--;
      return copy;
    }
    if (node.anchor && !copies) anchors.set(node.anchor, node);
    if (isSeq(node)) return node.items.map((item) => convert(item as ParsedNode, key, depth + 1, typed));
    if (isMap(node)) return convertMap(node, depth + 1, typed);
    if (node.type === "PLAIN" && node.source && !copies) onPlainText(node, key);
    if (node.value === null || typeof node.value === "string") return node.value;
    return typeof node.value !== "object" && (typed || String(node.value) === node.source) ? node.value : node.source;
  }

  function convertMap(node: YAMLMap.Parsed, depth: number, typed: boolean): Record<string, unknown> {
    const own = new Map<string, unknown>();
    const merged: [string, unknown][][] = [];
    for (const pair of node.items) {
      const at = (pair.key ?? node).range[0];
      if (!isScalar(pair.key)) throw refuse(at, "YAML reads this as a key that is not text.", "Put it in quotes.");
      const key = pair.key.source;
      const value = convert(pair.value, key, depth, typed || Boolean(typedKeys?.test(key)));
      if (key === "<<" && pair.key.type === "PLAIN") {
        for (const part of [value].flat().filter(isRecord).reverse()) merged.push(Object.entries(part));
      } else if (own.has(key)) throw repeatedKey(refuse, at, key);
      else own.set(key, value);
    }
    return Object.fromEntries([...merged.flat(), ...own]);
  }

  return convert(top, "", 0, !typedKeys);
}

function offsetOf(top: ParsedNode | null, path: Path): number {
  let node: ParsedNode | null | undefined = top;
  let offset = top?.range[0] ?? 0;
  for (const step of path) {
    let start: ParsedNode | null | undefined;
    if (isMap(node)) {
      const pair: YAMLMap.Parsed["items"][number] | undefined = node.items.find(
        ({ key }) => isScalar(key) && key.source === String(step),
      );
      [start, node] = [pair?.key, pair?.value];
    } else if (isSeq(node)) start = node = node.items[Number(step)] as ParsedNode | undefined;
    if (!start) break;
    offset = start.range[0];
  }
  return offset;
}
