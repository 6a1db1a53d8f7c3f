import { posix } from "node:path";
import { type Edit, editsOf, type Proposal } from "../core/proposal.js";
import type { Skill } from "../core/skill.js";
import { decode, encode, encodingOf, textOf, tidy, WESTERN } from "../parse/decode.js";
import { bytesOf, type StoredFile, storeBytes } from "../util/files.js";
import { listed, oneLine } from "../util/text.js";
import { type Instruction, withoutInstructions } from "./instructions.js";
import { withFiles } from "./load.js";

export type Applied = { skill: Skill } | { problem: string };

/** Makes each edit in turn, or none. */
export function applyProposal(skill: Skill, proposal: Proposal): Applied {
  return applyEdits(skill, editsOf(proposal));
}

/** For a skill that has changed since, and may hold some of the edits: text that is only added would apply twice. */
export function reapplyProposal(skill: Skill, proposal: Proposal): Applied {
  const isThere = ({ file, find, replace }: Edit): boolean => {
    const target = skill.files[file];
    return target !== undefined && replace.includes(find) && textOf(target).includes(replace.trim());
  };
  const missing = editsOf(proposal).filter((edit) => !isThere(edit));
  return applyEdits(skill, missing);
}

function applyEdits(skill: Skill, edits: Edit[]): Applied {
  return edits.reduce<Applied>((made, edit) => ("skill" in made ? applyEdit(made.skill, edit) : made), { skill });
}

/** Makes one replacement, and keeps every other byte. New text takes the file's encoding and line ends. */
export function applyEdit(skill: Skill, edit: Edit): Applied {
  const shown = oneLine(edit.file, 100);
  const asked = posix.normalize(edit.file.replaceAll("\\", "/"));
  if (/^(?:\/|[a-z]:|\.\.(?:\/|$))/i.test(asked)) return { problem: `The path ${shown} leaves the skill's folder.` };
  const path = pathIn(skill, asked);
  const file = path === undefined ? undefined : skill.files[path];
  if (path === undefined || !file) {
    return { problem: `The skill has no file "${shown}". It has ${listed(Object.keys(skill.files))}.` };
  }
  const text = textOf(file);
  if (text.includes("\0")) return { problem: `${path} is not a text file.` };

  const [find, replace] = [tidy(edit.find), tidy(edit.replace)];
  const at = text.indexOf(find);
  const quoted = `The text to find, "${oneLine(find, 80)}",`;
  if (at < 0) return { problem: `${quoted} does not occur in ${path}. Copy it exactly, with its line breaks.` };
  if (find && at !== text.lastIndexOf(find)) {
    return { problem: `${quoted} occurs more than once in ${path}. Include enough around it to make it unique.` };
  }
  const after = find ? text.slice(0, at) + replace + text.slice(at + find.length) : appended(text, replace);
  const edited = after.includes("\0") ? null : rewritten(file, after);
  if (!edited) return { problem: `The new text holds a character that ${path} cannot store in its encoding.` };
  return { skill: withFiles(skill, { ...skill.files, [path]: edited }) };
}

/** `instructions` come from `instructionsOf(textOf(entry))`. */
export function withoutEntryInstructions(skill: Skill, instructions: readonly Instruction[]): Skill {
  let file = skill.files[skill.entry] ?? null;
  // One at a time and from the end, so that the bytes between two of them are kept.
  for (const instruction of new Map(
    instructions.toSorted((a, b) => b.start - a.start).map((i) => [i.start, i]),
  ).values()) {
    const text = file ? textOf(file) : "";
    const isThere = text.slice(instruction.start, instruction.end) === instruction.text;
    file = file && isThere ? rewritten(file, withoutInstructions(text, [instruction])) : null;
    if (!file) throw new Error(`Cannot remove "${oneLine(instruction.text, 60)}" from ${skill.name}.`);
  }
  return file ? withFiles(skill, { ...skill.files, [skill.entry]: file }) : skill;
}

/** What is left of two texts or lists without the start and the end that they share. */
export function difference<T>(before: readonly T[], after: readonly T[], same: (a: T, b: T) => boolean = Object.is) {
  const most = Math.min(before.length, after.length);
  let start = 0;
  while (start < most && same(before[start] as T, after[start] as T)) start++;
  let end = 0;
  while (start + end < most && same(before.at(-1 - end) as T, after.at(-1 - end) as T)) end++;
  return { start, removed: before.slice(start, before.length - end), added: after.slice(start, after.length - end) };
}

/** Models also write the path from the repository's root, or the entry in its usual letter case. */
function pathIn(skill: Skill, asked: string): string | undefined {
  const inner = asked.startsWith(`${skill.path}/`) ? asked.slice(skill.path.length + 1) : asked;
  const known = [asked, inner].find((path) => Object.hasOwn(skill.files, path));
  return known ?? (inner.toLowerCase() === skill.entry.toLowerCase() ? skill.entry : undefined);
}

function appended(text: string, line: string): string {
  const ended = (part: string) => (!part || part.endsWith("\n") ? part : `${part}\n`);
  return line ? ended(text) + ended(line) : text;
}

/** The file with `after` as its text. Null unless the result reads back as `after`. */
function rewritten(file: StoredFile, after: string): StoredFile | null {
  const bytes = bytesOf(file);
  const before = [...textOf(file)];
  const { start, removed, added } = difference(before, [...after]);
  const next = before.indexOf("\n", start);
  const newline = next < 0 ? before.lastIndexOf("\n") : next;

  const encoding = encodingOf(bytes).name;
  const offsets = byteOffsets(bytes, before, encoding);
  if (!offsets) return null;
  const lineEnd = newline < 0 ? "\n" : lineEndOf(bytes.subarray(offsets[newline], offsets[newline + 1]));
  const middle = encode(added.join("").replaceAll("\n", lineEnd), encoding);
  if (!middle) return null;
  const result = Buffer.concat([
    bytes.subarray(0, offsets[start]),
    middle,
    bytes.subarray(offsets[start + removed.length]),
  ]);
  return decode(result) === after ? storeBytes(result, file.executable) : null;
}

function lineEndOf(bytes: Buffer): string {
  return bytes.toString("latin1").replaceAll("\0", "");
}

/** Where each character starts, and where the last one ends. Null if the bytes are in another encoding. */
function byteOffsets(bytes: Buffer, characters: string[], encoding: string): number[] | null {
  const spellings = new Map<string, Buffer[]>();
  let at = 0;
  const skip = (character: string): boolean => {
    let known = spellings.get(character);
    if (!known) {
      const forms = character === "\n" ? ["\r\r\n", "\r\n", "\r", "\n"] : [character];
      // A Windows-1252 file may have parts in UTF-8.
      const encodings = encoding === WESTERN ? ["utf-8", WESTERN] : [encoding];
      known = encodings.flatMap((each) => forms.flatMap((form) => encode(form, each) ?? []));
      spellings.set(character, known);
    }
    const spelling = known.find((form) => form.every((byte, index) => bytes[at + index] === byte));
    at += spelling?.length ?? 0;
    return spelling !== undefined;
  };

  while (skip("\uFEFF"));
  const offsets = [at];
  for (const character of characters) {
    if (!skip(character)) return null;
    offsets.push(at);
  }
  return offsets;
}
