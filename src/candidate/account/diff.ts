// Reads a change for a person: the page and the terminal only draw what comes from here.
import { diffWordsWithSpace, parsePatch } from "diff";
import { editsOf, type Proposal } from "../../core/proposal.js";

interface Piece {
  text: string;
  changed: boolean;
}

/** One line, in pieces so that the changed words can be marked. */
export interface DiffRow {
  kind: "place" | "binary" | "same" | "removed" | "added";
  pieces: Piece[];
}

/** Past this many changed words, two passages have nothing in common that is worth marking. */
const MOST_EDITS = 400;

const isChange = (text: string): boolean => /^[-+]/.test(text);
const isBinary = (text: string): boolean => text.startsWith("Binary files ");
const plain = (kind: DiffRow["kind"], text: string): DiffRow => ({ kind, pieces: [{ text, changed: false }] });

export function patchRows(patch: string): DiffRow[] {
  const texts = patch.split("\n");
  const files = parsePatch(texts.filter((text) => !isBinary(text)).join("\n"));
  return [
    ...files.flatMap(({ oldFileName, newFileName, hunks }) => {
      const fate = oldFileName === "/dev/null" ? " (new)" : newFileName === "/dev/null" ? " (removed)" : "";
      const file = (newFileName === "/dev/null" ? oldFileName : newFileName)?.slice(2);
      // An empty file comes or goes without a hunk.
      if (hunks.length === 0) return file ? plain("place", file + fate) : [];
      return hunks.flatMap(({ newStart, lines }) => {
        const body = lines.filter((text) => !text.startsWith("\\"));
        return [plain("place", file + (fate || `:${newStart + body.findIndex(isChange)}`)), ...hunkRows(body)];
      });
    }),
    ...texts.filter(isBinary).map((text) => plain("binary", text)),
  ];
}

/** An improver's proposal, as a diff with no context. */
export function proposalRows(proposal: Proposal): DiffRow[] {
  const signed = (sign: string, text: string): string[] => (text ? text.split(/\r?\n/).map((each) => sign + each) : []);
  return editsOf(proposal).flatMap(({ find, replace }) => hunkRows([...signed("-", find), ...signed("+", replace)]));
}

function hunkRows(body: string[]): DiffRow[] {
  // Line ends are shown only where they may be what changed.
  const allCrlf = body.filter(isChange).every((text) => text.endsWith("\r"));
  const texts = body.map((text) => revealed(allCrlf || !isChange(text) ? text.replace(/\r$/, "") : text));

  const first = texts.findIndex(isChange);
  const last = texts.findLastIndex(isChange);
  // One line of context that says something, on each side.
  const from = texts.findLastIndex((text, index) => index < first && text.trim() !== "");
  const to = texts.findIndex((text, index) => index > last && text.trim() !== "");

  const parts: DiffRow[][] = [];
  const block: string[] = [];
  for (const text of [...texts.slice(from < 0 ? first : from, (to < 0 ? last : to) + 1), ""]) {
    if (isChange(text)) block.push(text);
    else parts.push(changedRows(block.splice(0)), text.trim() ? [plain("same", text.slice(1))] : []);
  }
  return parts.flat();
}

function changedRows(block: string[]): DiffRow[] {
  const of = (sign: string): string[] => block.filter((text) => text[0] === sign).map((text) => text.slice(1));
  const texts = { removed: of("-"), added: of("+") };
  const words =
    texts.removed.length > 0 && texts.added.length > 0
      ? diffWordsWithSpace(texts.removed.join("\n"), texts.added.join("\n"), { maxEditLength: MOST_EDITS })
      : undefined;

  return (["removed", "added"] as const).flatMap((kind) => {
    if (!words) return texts[kind].map((text) => plain(kind, text));
    const pieces = words
      .filter((word) => word[kind] || !(word.added || word.removed))
      .map((word) => ({ text: word.value, changed: word[kind] }));
    const rows: DiffRow[] = [{ kind, pieces: [] }];
    for (const { text, changed } of joined(pieces)) {
      for (const [index, piece] of text.split("\n").entries()) {
        if (index > 0) rows.push({ kind, pieces: [] });
        if (piece) rows.at(-1)?.pieces.push({ text: piece, changed });
      }
    }
    return rows;
  });
}

/** Changed words with only a space between them read better as one phrase. */
function joined(pieces: Piece[]): Piece[] {
  const phrases: Piece[] = [];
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
