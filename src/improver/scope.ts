import { diffArrays } from "diff";
import { difference } from "../skill/edit.js";
import { type Instruction, instructionsOf } from "../skill/instructions.js";

/** Sentences in a short paragraph. */
export const SHORT = 4;
const MARKER = /^(?:[-*+•]|\d+[.)、])\s*/;

/** How many instructions a change touches. */
export type Scope = "none" | "one" | "several";

export function squeeze(text: string): string {
  return text
    .replace(/\p{Cf}/gu, "")
    .replace(/\s+/g, " ")
    .trim();
}

/** Compares instructions, not the proposal's `find`, so the text that a proposal quotes as context is not held against it. */
export function scopeOfProse(before: string, after: string): Scope {
  const { removed, added } = difference(
    instructionsOf(before, 0),
    instructionsOf(after, 0),
    (a, b) => keyOf(a) === keyOf(b),
  );
  if (removed.length + added.length === 0) return "none";
  if (isMove(removed.map(keyOf), added.map(keyOf))) return "one";

  const [old, fresh] = [removed, added].map((side) => side.filter(({ kind }) => kind !== "heading")) as [
    Instruction[],
    Instruction[],
  ];
  // A heading may come or go with its instruction, but rewording it is a change of its own.
  const headings = removed.length - old.length + added.length - fresh.length;
  if (old.length + fresh.length === 0) return removed.length <= 1 && added.length <= 1 ? "one" : "several";
  if (headings > 1) return "several";

  // Something that survives between two edits parts them.
  const kept = new Set(fresh.map(keyOf));
  if (old.length > 1 && old.some((instruction) => kept.has(keyOf(instruction)))) return "several";
  if (old.length > 1 && (isLineByLine(before, old) || sentencesIn(old) > SHORT)) return "several";
  if (!isOneBlock(before, old) || !isOneBlock(after, fresh)) return "several";
  if (sentencesIn(fresh) - Math.max(0, sentencesIn(old) - 1) > SHORT) return "several";

  const [oldCode, freshCode] = [old, fresh].map((side) => side.find(({ kind }) => kind === "code"));
  return oldCode && freshCode && scopeOfLines(oldCode.text, freshCode.text) === "several" ? "several" : "one";
}

/** For code and data, where one change is one run of lines. */
export function scopeOfLines(before: string, after: string): Scope {
  const linesOf = (text: string) => text.split("\n").map(squeeze).filter(Boolean);
  const { removed, added } = difference(linesOf(before), linesOf(after));
  if (removed.length + added.length === 0) return "none";
  const parts = diffArrays(removed, added, { maxEditLength: 500 });
  // A brace that happens to be in both versions does not part two edits.
  const parted = parts?.some((part) => !part.added && !part.removed && /[\p{L}\p{N}]/u.test(part.value.join("")));
  return parted === false ? "one" : "several";
}

/** Without a list's marker, since adding an item renumbers those after it. */
function keyOf({ text, kind }: Instruction): string {
  return squeeze(kind === "item" ? text.replace(MARKER, "") : text);
}

function isMove(before: string[], after: string[]): boolean {
  const firstToLast = (from: string[], to: string[]) => [...from.slice(1), from[0]].join("\n") === to.join("\n");
  return before.length > 1 && (firstToLast(before, after) || firstToLast(after, before));
}

function gapsOf(text: string, instructions: Instruction[]): string[] {
  return instructions.slice(1).map(({ start }, index) => text.slice(instructions[index]?.end, start));
}

/** Sentences that each have a line to themselves are separate rules to their author, whatever Markdown says. */
function isLineByLine(text: string, instructions: Instruction[]): boolean {
  return gapsOf(text, instructions).every((gap) => gap.includes("\n"));
}

/** One paragraph, item or row, with at most one code block after it as its example. */
function isOneBlock(text: string, instructions: Instruction[]): boolean {
  const prose = instructions.at(-1)?.kind === "code" ? instructions.slice(0, -1) : instructions;
  if (prose.length === 1) return prose[0]?.kind !== "code";
  return prose.every(({ kind }) => kind === "sentence") && !gapsOf(text, prose).some((gap) => /\n\s*\n/.test(gap));
}

function sentencesIn(instructions: Instruction[]): number {
  const count = ({ kind, text }: Instruction) =>
    kind === "item" ? instructionsOf(text.replace(MARKER, "")).length : Number(kind !== "code");
  return instructions.reduce((sum, instruction) => sum + count(instruction), 0);
}
