// A case file as text, cut into its cases, so that some can leave or arrive and every other byte stays.
import { isMap, isSeq, type ParsedNode, parseDocument } from "yaml";

interface Span {
  start: number;
  end: number;
}

export interface CaseText {
  text: string;
  cases: Span[];
  /** Cases can be added to a sheet that has the same one. */
  layout: string;
  /** Whether commas part the cases. Otherwise each is a run of whole lines. */
  commas: boolean;
  /** What a new file needs before such cases. */
  head: string;
}

const textAt = ({ text }: CaseText, { start, end }: Span): string => text.slice(start, end);
const lineEndIn = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n");

/** `lines` holds the line on which each case starts. Null for a layout that cannot be cut safely. */
export function cutIntoCases(file: string, text: string, lines: number[]): CaseText | null {
  const caseText = /\.(csv|jsonl)$/i.test(file) ? cutRows(file, text, lines) : cutList(file, text);
  return caseText?.cases.length === lines.length ? caseText : null;
}

export function casesOf(caseText: CaseText, indexes: number[]): string[] {
  return indexes.map((index) => textAt(caseText, caseText.cases[index] as Span));
}

export function without(caseText: CaseText, indexes: number[]): string {
  const { text, cases } = caseText;
  const gone = new Set(indexes);
  const lastKept = cases.findLastIndex((_span, index) => !gone.has(index));
  const parts = cases.map((span, index) => {
    const next = cases[index + 1];
    const gap = next ? text.slice(span.end, next.start) : "";
    const kept = gone.has(index) ? "" : textAt(caseText, span);
    const parts = !gone.has(index) && index < lastKept;
    // A comment between two cases belongs to neither, and stays.
    return kept + (parts ? gap : gap.includes("#") ? gap.replace(caseText.commas ? /^(\s*),/ : /^()/, "$1") : "");
  });
  return text.slice(0, cases[0]?.start) + parts.join("") + text.slice(cases.at(-1)?.end ?? text.length);
}

/** `target` with these cases at its end, or with no target a new file laid out as `source`. */
export function withCases(source: CaseText, target: CaseText | null, cases: string[]): string {
  const lineEnd = lineEndIn((target ?? source).text);
  const ended = (text: string): string => (!text || text.endsWith("\n") ? text : text + lineEnd);
  const at = target?.cases.at(-1)?.end;
  if (!source.commas) {
    const before = target ? target.text.slice(0, at) : source.head;
    return ended(before) + cases.map(ended).join("") + (target?.text.slice(at) ?? "");
  }
  const model = target ?? source;
  const indent = /\n([ \t]+)$/.exec(model.text.slice(0, model.cases[0]?.start))?.[1] ?? "  ";
  const added = cases.map((each) => `${lineEnd}${indent}${each}`).join(",");
  return target ? `${target.text.slice(0, at)},${added}${target.text.slice(at)}` : `[${added}${lineEnd}]${lineEnd}`;
}

function linesOf(text: string): (Span & { text: string })[] {
  // A byte order mark belongs to the file, and not to its first case.
  const skipped = text.startsWith("\uFEFF") ? 1 : 0;
  return [...text.slice(skipped).matchAll(/[^\n]*\n|[^\n]+/g)].map(({ 0: line, index }) => ({
    start: skipped + index,
    end: skipped + index + line.length,
    text: line,
  }));
}

function cutRows(file: string, text: string, starts: number[]): CaseText | null {
  const lines = linesOf(text);
  if (starts.some((line) => line > lines.length)) return null;
  const cases = starts.map((line, index) => {
    const own = lines.slice(line - 1, (starts[index + 1] ?? lines.length + 1) - 1);
    return { start: own[0]?.start ?? 0, end: own.findLast((each) => each.text.trim())?.end ?? 0 };
  });
  const head = /\.csv$/i.test(file) ? text.slice(0, cases[0]?.start) : "";
  return { text, cases, layout: `rows ${head.trim()}`, commas: false, head };
}

function cutList(file: string, text: string): CaseText | null {
  const source = /\.json$/i.test(file) ? text.replaceAll("\t", " ") : text;
  const { contents } = parseDocument(source, { uniqueKeys: false });
  const list = isMap(contents) ? contents.get("cases", true) : contents;
  if (!isSeq(list) || !list.range) return null;
  if (list.flow) {
    const cases = (list.items as ParsedNode[]).map(({ range }) => ({ start: range[0], end: range[1] }));
    return { text, cases, layout: "commas", commas: true, head: "" };
  }

  const lines = linesOf(text);
  const [start] = list.range;
  const first = lines.findIndex((line) => line.end > start);
  const depthOf = (index: number): number => lines[index]?.text.search(/\S/) ?? -1;
  const startsWith = (index: number, mark: RegExp): boolean => mark.test(lines[index]?.text.trimStart() ?? "");
  const depth = depthOf(first);
  const cases: Span[] = [];
  for (let index = first; index < lines.length; index++) {
    const { end } = lines[index] as Span;
    const open = cases.at(-1);
    if (depthOf(index) === depth && startsWith(index, /^-(\s|$)/)) {
      // The comment right above a case goes with it, unless it is the file's own first lines.
      let top = index;
      while (depthOf(top - 1) === depth && startsWith(top - 1, /^#/)) top--;
      cases.push({ start: (lines[top === 0 ? index : top] as Span).start, end });
    } else if (depthOf(index) > depth && open) open.end = end;
    else if (depthOf(index) >= 0 && !startsWith(index, /^#/)) break;
  }
  const head = isMap(contents) ? `cases:${lineEndIn(text)}` : "";
  return { text, cases, layout: `dashes ${depth}`, commas: false, head };
}
