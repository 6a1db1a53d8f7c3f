import { diffWordsWithSpace, parsePatch } from "diff";
import { editsOf, type Proposal } from "../core/proposal.js";
import { hang, type Line, line, paragraph, span, wrap } from "./text.js";

const SIDES = {
  removed: { sign: "- ", style: "bad", marks: ["[-", "-]"] },
  added: { sign: "+ ", style: "good", marks: ["{+", "+}"] },
} as const;

/** Past this many changed words, two passages have nothing in common that is worth marking. */
const MOST_EDITS = 400;

const isChange = (text: string): boolean => /^[-+]/.test(text);

/** A unified diff with the changed words marked: by colour, or else by brackets. No changed line is ever cut. */
export function diffLines(patch: string, width: number, colour: boolean): Line[] {
  const isBinary = (text: string): boolean => text.startsWith("Binary files ");
  const texts = patch.split("\n");
  const files = parsePatch(texts.filter((text) => !isBinary(text)).join("\n"));
  return [
    ...files.flatMap(({ oldFileName, newFileName, hunks }) => {
      const fate = oldFileName === "/dev/null" ? " (new)" : newFileName === "/dev/null" ? " (removed)" : "";
      const file = (newFileName === "/dev/null" ? oldFileName : newFileName)?.slice(2);
      // An empty file comes or goes without a hunk.
      if (hunks.length === 0) return file ? paragraph(file + fate, width, "dim") : [];
      return hunks.flatMap(({ newStart, lines }) => {
        const body = lines.filter((text) => !text.startsWith("\\"));
        const place = fate || `:${newStart + body.findIndex(isChange)}`;
        return [...paragraph(file + place, width, "dim"), ...hunkLines(body, width, colour)];
      });
    }),
    ...texts.filter(isBinary).flatMap((text) => paragraph(text, width, "warn")),
  ];
}

/** An improver's proposal, as a diff with no context. */
export function proposalLines(proposal: Proposal, width: number, colour: boolean): Line[] {
  const signed = (sign: string, text: string): string[] => (text ? text.split(/\r?\n/).map((each) => sign + each) : []);
  return editsOf(proposal).flatMap(({ find, replace }) =>
    hunkLines([...signed("-", find), ...signed("+", replace)], width, colour),
  );
}

function hunkLines(body: string[], width: number, colour: boolean): Line[] {
  // Line ends are shown only where they may be what changed.
  const allCrlf = body.filter(isChange).every((text) => text.endsWith("\r"));
  const texts = body.map((text) => revealed(allCrlf || !isChange(text) ? text.replace(/\r$/, "") : text));

  const first = texts.findIndex(isChange);
  const last = texts.findLastIndex(isChange);
  // One line of context that says something, on each side.
  const from = texts.findLastIndex((text, index) => index < first && text.trim() !== "");
  const to = texts.findIndex((text, index) => index > last && text.trim() !== "");
  const shown = texts.slice(from < 0 ? first : from, (to < 0 ? last : to) + 1);

  const parts: Line[][] = [];
  let block: string[] = [];
  for (const text of [...shown, undefined]) {
    if (text !== undefined && isChange(text)) block.push(text);
    else {
      if (block.length > 0) parts.push(blockLines(block, width, colour));
      block = [];
      if (text?.trim()) parts.push(hang(line("  "), wrap(line(span(text.slice(1), "dim")), width - 2)));
    }
  }
  return parts.flat();
}

function blockLines(block: string[], width: number, colour: boolean): Line[] {
  const of = (sign: string): string[] => block.filter((text) => text[0] === sign).map((text) => text.slice(1));
  const texts = { removed: of("-"), added: of("+") };
  const words =
    texts.removed.length > 0 && texts.added.length > 0
      ? diffWordsWithSpace(texts.removed.join("\n"), texts.added.join("\n"), { maxEditLength: MOST_EDITS })
      : undefined;

  return (["removed", "added"] as const).flatMap((side) => {
    if (texts[side].length === 0) return [];
    const { sign, style, marks } = SIDES[side];
    const pieces = words
      ?.filter((word) => word[side] || !(word.added || word.removed))
      .map((word) => ({ text: word.value, changed: word[side] }));
    const lines: Line[] = [[]];
    for (const { text, changed } of joined(pieces ?? [{ text: texts[side].join("\n"), changed: false }])) {
      for (const [index, piece] of text.split("\n").entries()) {
        if (index > 0) lines.push([]);
        if (piece) lines.at(-1)?.push(changed ? span(colour ? piece : marks.join(piece), side) : span(piece, style));
      }
    }
    return lines.flatMap((each) => wrap(each, width - 2)).map((row) => [span(sign, style), ...row]);
  });
}

/** Changed words with only a space between them read better as one phrase. */
function joined(pieces: { text: string; changed: boolean }[]): typeof pieces {
  const phrases: typeof pieces = [];
  pieces.forEach((piece, index) => {
    const last = phrases.at(-1);
    const changed = piece.changed || (piece.text === " " && Boolean(last?.changed && pieces[index + 1]?.changed));
    if (last?.changed === changed) last.text += piece.text;
    else phrases.push({ text: piece.text, changed });
  });
  return phrases;
}

/** A model reads characters that have no shape, so the owner must see them too. */
function revealed(text: string): string {
  return text.replace(
    /[\r\p{Cf}\p{Zl}\p{Zp}]|[\u{e0100}-\u{e01ef}]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}
