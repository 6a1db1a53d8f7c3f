import { posix } from "node:path";
import { isEvalFile } from "../../core/reach.js";
import type { Case, Check } from "../../core/suite.js";
import { validate } from "../../parse/validate.js";
import type { Files, StoredFile } from "../../util/files.js";
import { hashOf, short } from "../../util/hash.js";
import { caseHash, readFixtures } from "../case.js";
import { toChecks } from "../checks.js";
import { NativeCheck } from "../schema.js";
import { type Draft, type Fixture, flagAt, nameIn, problemOf, type Reader, skip } from "./draft.js";

/** The skill that the cases are for. */
export interface Owner {
  isCalled(written: string, file: string): boolean;
  /** The name of another skill, where the repository has it. */
  other?(written: string, file: string): string | undefined;
}

/** Checks every part of each draft as a native case is checked, and lists the parts that do not pass. */
export async function finish(drafts: Draft[], reader: Reader, owner: Owner): Promise<Case[]> {
  const cases = new Map<string, Case>();
  for (const draft of drafts.map((each) => routed(each, owner))) {
    const name = slug(draft.id ?? "") || `case-${short(hashOf(draft.input))}`;
    const isOff = flagAt(draft.at, "enabled") === false || flagAt(draft.at, "skip") || flagAt(draft.at, "disabled");
    if (isOff || !draft.input.trim()) {
      const why = isOff ? "It is switched off." : "It has no prompt in plain text.";
      skip(reader, "case", draft.at, why, draft.id && name);
      continue;
    }
    const own: Reader = { ...reader, skipped: [] };
    const files = filesOf(draft.fixtures ?? [], own, draft.bases);
    // A command also names the files that the agent works on, and those must stay as it left them.
    const named = draft.checks.flatMap((check) => check.files ?? []);
    const scripts = Object.entries(filesOf(named, own));
    const content = {
      input: draft.input,
      ...(draft.followUps?.length && { followUps: draft.followUps }),
      files,
      checkFiles: Object.fromEntries(scripts.filter(([path]) => !Object.hasOwn(files, path))),
      applies: draft.applies ?? true,
      checks: await checksOf(draft, own, owner),
    };
    const hash = caseHash(content);
    const id = cases.has(name) ? `${name}-${short(hash)}` : name;
    if (cases.get(name)?.hash === hash || cases.has(id)) {
      skip(reader, "case", draft.at, "It repeats an earlier case.", name);
      continue;
    }
    for (const { at, why } of draft.lost ?? []) skip(own, "field", at, why);
    for (const { at, why } of draft.doubts ?? []) skip(own, "doubt", at, why);
    reader.skipped.push(...own.skipped.map((item) => ({ ...item, case: id })));
    const place = { file: draft.at.file, line: draft.at.lineOf([]) || 1 };
    const note = draft.note?.trim() && { note: draft.note.trim() };
    cases.set(id, { id, set: "regression", ...content, tags: draft.tags ?? [], ...note, hash, ...place });
  }
  return [...cases.values()];
}

function routed(draft: Draft, owner: Owner): Draft {
  const { at, loads, loadsAlone } = draft;
  // With `should_trigger: false`, the name only says whose test this is.
  if (!loads || (draft.applies === false && owner.isCalled(loads, at.file))) return draft;
  const staysOut = loadsAlone && !owner.isCalled(loads, at.file);
  // A routing test may also expect a word such as "none".
  const checks = staysOut && !owner.other?.(loads, at.file) ? [] : [{ at, check: { "skill-used": loads } }];
  return { ...draft, checks: [...draft.checks, ...checks], ...(staysOut && { applies: false }) };
}

async function checksOf(draft: Draft, reader: Reader, owner: Owner): Promise<Check[]> {
  const { file } = draft.at;
  const nameOf = (written: string) =>
    owner.isCalled(written, file) ? null : (owner.other?.(written, file) ?? nameIn(written));
  const checks = new Map<string, Check>();
  const add = (read: Check) => {
    const check = read.kind === "skill-used" && read.name ? { ...read, name: nameOf(read.name) } : read;
    checks.set(hashOf(check), check);
  };
  for (const { at, check, prose, doubt } of draft.checks) {
    let why = "why" in check ? String(check.why) : "";
    try {
      const here = { file: at.file, value: check, lineOf: () => at.lineOf([]) };
      if (!why) (await toChecks(validate(NativeCheck, here), here, reader.place)).forEach(add);
    } catch (error) {
      why = problemOf(error);
    }
    if (why && prose) add({ kind: "judge", criterion: prose, negated: false });
    if (why) skip(reader, "check", at, prose ? `${why} Its description goes to the judge instead.` : why);
    else if (doubt) skip(reader, "doubt", at, doubt);
  }
  return [...checks.values()];
}

function filesOf(fixtures: Fixture[], reader: Reader, bases = reader.place.bases): Files {
  const place = { ...reader.place, bases };
  const files = new Map<string, StoredFile>();
  for (const { at, path, source } of fixtures) {
    try {
      const found = Object.entries(readFixtures({ [path]: source }, at, place));
      // A fixture folder may hold the eval file itself, and with it the answers.
      const isSource = (name: string) =>
        isEvalFile(posix.basename(name)) || posix.basename(name) === posix.basename(at.file);
      const kept = found.filter(([name]) => name === path || !isSource(name));
      if (kept.length === 0) skip(reader, "fixture", at, "The folder holds no files to copy.");
      for (const [name, file] of kept) files.set(name, file);
    } catch (error) {
      skip(reader, "fixture", at, problemOf(error));
    }
  }
  return Object.fromEntries(files);
}

function slug(text: string): string {
  const words = text.match(/[\p{L}\p{M}\p{N}_.]+/gu) ?? [];
  const name = [...words.join("-").toLowerCase()]
    .slice(0, 80)
    .join("")
    .replace(/[-.]+$/, "");
  return /^[\d.]+$/.test(name) ? `eval-${name}` : name;
}
