import { splitFrontMatter } from "../parse/front-matter.js";

/** A `heading` is structure, not something to follow: a title, a table's header, or a line that is only a tag. */
export type InstructionKind = "sentence" | "item" | "row" | "code" | "heading";

/** `text` is the file's text from `start` to `end`. It has no space at either end. */
export interface Instruction {
  start: number;
  end: number;
  text: string;
  kind: InstructionKind;
}

type Block = Omit<Instruction, "text">;

const FENCE = /^(?:(?:[-*+]|\d{1,9}[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})/;
const HEADING = /^#{1,6}(?:\s|$)|^<\/?[a-z][\w-]*(?:\s[^<>]*)?>$/i;
const UNDERLINE = /^(?:={3,}|-{3,})$/;
const RULE = /^([-*_])(?:\s*\1){2,}$/;
const ITEM = /^(?:[-*+•]|\d{1,9}[.)])(?:\s|$)|^\d{1,3}、/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[\s|:-]+$/;
/** Inline code is matched first, so that a full stop inside it ends nothing. */
const SENTENCE_END = /(`{1,2})[^`]+\1|([.!?]{1,9}["'”’)\]*_]{0,9}(?=\s)|[。！？]+[”’」』）*_]*|\n(?=[ \t>]*\*\*))/g;
const ABBREVIATION = /(?:^|[\s(*_])(?:e\.g|i\.e|vs|cf|approx|incl|mrs?|ms|dr|fig)\.$/i;

/**
 * The instructions of a Markdown file, in order and without overlap. A list item is one, whatever its length.
 * Give `offset` as 0 for a text that has no front matter, even if it starts with a `---` line.
 */
export function instructionsOf(text: string, offset = splitFrontMatter(text)?.bodyStart ?? 0): Instruction[] {
  return blocksOf(text, offset)
    .flatMap((block) => (block.kind === "sentence" ? sentencesOf(text, block) : [block]))
    .map((block) => ({ ...block, text: text.slice(block.start, block.end) }));
}

/** `instructions` must come from this text. A line that they leave empty goes with them. */
export function withoutInstructions(text: string, instructions: readonly Pick<Instruction, "start" | "end">[]): string {
  const lastFirst = [...new Map(instructions.map(({ start, end }) => [start, end]))].sort(([a], [b]) => b - a);
  return lastFirst.reduce((rest, [start, end]) => joinAround(rest.slice(0, start), rest.slice(end)), text);
}

function joinAround(before: string, after: string): string {
  const lineStart = Math.max(before.lastIndexOf("\n") + 1, before.startsWith("\uFEFF") ? 1 : 0);
  const lineEnd = /^[ \t]*(?:\r?\n|$)/.exec(after);
  if (!lineEnd) return before + after.replace(/^[ \t]+/, "");
  const line = before.slice(lineStart);
  const above = before.slice(0, lineStart);
  if (line.trim()) return above + line.trimEnd() + after;
  const below = after.slice(lineEnd[0].length);
  return above + (/\n\r?\n$/.test(above.slice(-3)) ? below.replace(/^\r?\n/, "") : below);
}

/** Paragraphs have the kind `sentence` until they are split. */
function blocksOf(text: string, offset: number): Block[] {
  const blocks: Block[] = [];
  let open: Block | undefined;
  let fence: string | undefined;
  let inTable = false;
  let previous = 0;

  for (const match of text.slice(offset).matchAll(/\S[^\n]*|\n\s*\n/g)) {
    const start = offset + match.index;
    const end = start + match[0].trimEnd().length;
    const line = match[0].trim().replace(/^(?:>\s*)+/, "");
    const begin = (kind: InstructionKind): Block => {
      const block = { start, end, kind };
      blocks.push(block);
      return block;
    };

    if (fence && open) {
      if (end > start) open.end = end;
      if (line.startsWith(fence) && /^(`+|~+)$/.test(line)) [open, fence] = [undefined, undefined];
    } else if (open?.kind === "sentence" && open.start === previous && UNDERLINE.test(line)) {
      Object.assign(open, { end, kind: "heading" });
      open = undefined;
    } else if (!line || RULE.test(line)) {
      [open, inTable] = [undefined, false];
    } else if (FENCE.test(line)) {
      [open, fence, inTable] = [begin("code"), FENCE.exec(line)?.[1], false];
    } else if (HEADING.test(line)) {
      begin("heading");
      [open, inTable] = [undefined, false];
    } else if (open && !inTable && open.start === previous && TABLE_RULE.test(line)) {
      Object.assign(open, { end, kind: "heading" });
      [open, inTable] = [undefined, true];
    } else if (ITEM.test(line)) {
      [open, inTable] = [begin("item"), false];
    } else if (line.startsWith("|") || (inTable && line.includes("|"))) {
      open = begin("row");
    } else if (open && open.kind !== "row") {
      open.end = end;
    } else {
      [open, inTable] = [begin("sentence"), false];
    }
    previous = start;
  }
  return blocks;
}

function sentencesOf(text: string, paragraph: Block): Block[] {
  const source = text.slice(paragraph.start, paragraph.end);
  const cuts: number[] = [];
  for (const match of source.matchAll(SENTENCE_END)) {
    if (match[2] === undefined) continue;
    const cut = match.index + match[0].length;
    const goesOn = /^[.!?]/.test(match[2]) && /^\s+\p{Ll}/u.test(source.slice(cut, cut + 20));
    if (!goesOn && !ABBREVIATION.test(source.slice(Math.max(0, cut - 9), cut))) cuts.push(cut);
  }

  const sentences: Block[] = [];
  let from = 0;
  for (const [index, cut] of [...cuts, source.length].entries()) {
    // A label such as "**1.**" belongs to the sentence that follows it.
    if (cut < source.length && !/\p{L}/u.test(source.slice(cuts[index - 1], cut))) continue;
    const piece = source.slice(from, cut);
    const start = paragraph.start + cut - piece.trimStart().length;
    if (piece.trim()) sentences.push({ start, end: start + piece.trim().length, kind: "sentence" });
    from = cut;
  }
  return sentences;
}
