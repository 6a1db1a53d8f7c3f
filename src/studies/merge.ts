import { diffArrays } from "diff";

/** The lines from `start` up to `end` become `lines`. */
interface Edit {
  start: number;
  end: number;
  lines: string[];
}

const linesOf = (bytes: Buffer): string[] => bytes.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];

/**
 * A three-way merge by lines, or null on a conflict. Unlike git's, it takes edits to neighbouring lines: those are
 * usually two items of one list, and the result goes through the gate.
 */
export function mergeLines(base: Buffer, ours: Buffer, theirs: Buffer): Buffer | null {
  if ([base, ours, theirs].some((bytes) => bytes.includes(0))) return null;
  const original = linesOf(base);
  const edits = [...editsOf(original, linesOf(ours)), ...editsOf(original, linesOf(theirs))];
  const distinct = [...new Map(edits.map((edit) => [JSON.stringify(edit), edit])).values()];
  const merged: string[][] = [];
  let at = 0;
  for (const { start, end, lines } of distinct.sort((a, b) => a.start - b.start || a.end - b.end)) {
    if (start < at) return null;
    merged.push(original.slice(at, start), lines);
    at = end;
  }
  const lines = [...merged, original.slice(at)].flat();
  // One side may have left its last line open, and the other added lines after it.
  const closed = lines.map((line, index) => (index === lines.length - 1 || line.endsWith("\n") ? line : `${line}\n`));
  return Buffer.from(closed.join(""), "latin1");
}

function editsOf(before: string[], after: string[]): Edit[] {
  const edits: Edit[] = [];
  let open: Edit | undefined;
  let at = 0;
  for (const { added, removed, value } of diffArrays(before, after)) {
    if (!added && !removed) open = undefined;
    else if (!open) {
      open = { start: at, end: at, lines: [] };
      edits.push(open);
    }
    if (!added) at += value.length;
    if (open) open.end = at;
    if (open && added) open.lines = [...open.lines, ...value];
  }
  return edits;
}
