import stringWidth from "string-width";
import { printable } from "../util/text.js";

export type Style = "bold" | "dim" | "good" | "bad" | "warn" | "key" | "chosen" | "added" | "removed";

/** Text that is safe to print, and holds no line break. Only `span` makes one. */
export interface Span {
  readonly text: string;
  readonly style: Style | undefined;
}

/** One row of the screen. */
export type Line = Span[];
export type Part = string | Span | false | null | undefined;

const graphemes = new Intl.Segmenter();
const isAscii = (text: string): boolean => /^[ -~]*$/.test(text);
const widths = new Map<string, number>();

/** Measuring is slow outside ASCII, and a page has few different characters. */
function widthOfText(text: string): number {
  if (isAscii(text)) return text.length;
  return (
    widths.get(text) ??
    charactersOf(text).reduce((sum, character) => {
      const width = widths.get(character) ?? stringWidth(character);
      widths.set(character, width);
      return sum + width;
    }, 0)
  );
}

export function charactersOf(text: string): string[] {
  if (isAscii(text)) return [...text];
  // The segmenter's time grows with the square of a text's length.
  return (text.match(/.{1,256}\P{L}{0,32}/gsu) ?? []).flatMap((piece) =>
    Array.from(graphemes.segment(piece), ({ segment }) => segment),
  );
}

/** Everything on the screen passes through here, so no view can forget to make a model's text harmless. */
export function span(text: string, style?: Style): Span {
  return {
    text: printable(text)
      .replaceAll("\t", "  ")
      .replace(/[\n\u2028\u2029]+/g, " "),
    style,
  };
}

export function line(...parts: Part[]): Line {
  return parts.flatMap((part) => (!part ? [] : typeof part === "string" ? span(part) : part));
}

export function widthOf(spans: Line): number {
  return spans.reduce((sum, { text }) => sum + widthOfText(text), 0);
}

/** At most `width` columns, with an ellipsis where it was cut. */
export function clip(spans: Line, width: number): Line {
  if (widthOf(spans) <= width) return spans;
  const kept: Line = [];
  let room = width - 1;
  for (const { text, style } of spans) {
    let head = "";
    for (const character of charactersOf(text.slice(0, width * 16))) {
      room -= widthOfText(character);
      if (room < 0) return width < 1 ? [] : [...kept, { text: `${head}…`, style }];
      head += character;
    }
    kept.push({ text: head, style });
  }
  return kept;
}

/** Exactly `width` columns. */
export function fit(spans: Line, width: number): Line {
  const clipped = clip(spans, width);
  return line(...clipped, " ".repeat(Math.max(0, width - widthOf(clipped))));
}

/** `right` ends at the edge, and `left` gives way to it. */
export function spread(left: Line, right: Line, width: number): Line {
  return [...fit(left, width - widthOf(right) - 1), span(" "), ...right];
}

/** Breaks between words, and inside one that is longer than a row. */
export function wrap(spans: Line, width: number): Line[] {
  const rows: Line[] = [[]];
  let used = 0;
  const put = (text: string, style: Style | undefined, size: number): void => {
    if (used > 0 && used + size > width) {
      rows.push([]);
      used = 0;
      // A plain space at a break is dropped. A marked one is part of a change.
      if (text === " " && style !== "added" && style !== "removed") return;
    }
    const row = rows.at(-1) as Line;
    const last = row.at(-1);
    if (last && last.style === style) row[row.length - 1] = { text: last.text + text, style };
    else row.push({ text, style });
    used += size;
  };
  for (const { text, style } of spans) {
    for (const word of text.match(/ +|[^ ]+/g) ?? []) {
      const size = widthOfText(word);
      if (size <= width) put(word, style, size);
      else for (const character of charactersOf(word)) put(character, style, widthOfText(character));
    }
  }
  return rows;
}

/** Wraps a text, and keeps its own line breaks. */
export function paragraph(text: string, width: number, style?: Style): Line[] {
  return text.split(/\r?\n/).flatMap((each) => wrap([span(each, style)], width));
}

/** `lead` goes before the first row, and as much space before the others. */
export function hang(lead: Line, rows: Line[]): Line[] {
  const indent = span(" ".repeat(widthOf(lead)));
  return rows.map((row, index) => (index === 0 ? [...lead, ...row] : [indent, ...row]));
}

export function bullets(items: readonly string[], width: number, style?: Style): Line[] {
  return items.flatMap((item) => hang(line(span("• ", style)), paragraph(item, width - 2, style)));
}

/** The width of each of two columns that `beside` joins. */
export const half = (width: number): number => Math.floor((width - 3) / 2);

export function beside(left: Line[], right: Line[], width: number): Line[] {
  return Array.from({ length: Math.max(left.length, right.length) }, (_, index) => [
    ...fit(left[index] ?? [], half(width)),
    span(" │ ", "dim"),
    ...(right[index] ?? []),
  ]);
}

/** A line across the screen, which may start with a title. */
export function rule(width: number, ...title: Part[]): Line {
  return ruleOf("─", width, title);
}

export function ruleOf(stroke: string, width: number, title: Part[]): Line {
  const named = line(...title);
  const head = named.length > 0 ? clip(line(span(`${stroke} `, "dim"), ...named, " "), width) : [];
  return line(...head, span(stroke.repeat(Math.max(0, width - widthOf(head))), "dim"));
}

/** Columns that line up. None is wider than its entry in `limits`. */
export function table(rows: Line[][], limits: number[] = []): Line[] {
  const widths = (rows[0] ?? []).map((_cell, column) =>
    Math.min(
      limits[column] ?? Number.POSITIVE_INFINITY,
      rows.reduce((most, row) => Math.max(most, widthOf(row[column] ?? [])), 0),
    ),
  );
  return rows.map((row) =>
    row.flatMap((cell, column) => {
      const width = widths[column] ?? 0;
      if (column === row.length - 1) return cell;
      return width === 0 ? [] : [...fit(cell, width), span("  ")];
    }),
  );
}
