import { posix } from "node:path";
import type { Attempt, Brief, Example } from "../core/proposal.js";
import type { Skill } from "../core/skill.js";
import type { Case } from "../core/suite.js";
import { textOf } from "../parse/decode.js";
import { RatchetError } from "../util/errors.js";
import { type Files, hashFile, type StoredFile } from "../util/files.js";
import { lengthOf, lineOf, runsOf, wordsOf } from "../util/words.js";
import { textsIn } from "./copying.js";
import { textsOf } from "./material.js";
import { Phrases } from "./phrases.js";

/** Words in a row. A person's remark is held to less, since it is short and they have just read the cases. */
const [QUOTE, COPY] = [4, 8];
const WITHHELD = "(withheld)";
const REASON_WITHHELD = "(the reason is withheld)";

/** What stands between the held-out cases of every skill and an improver. */
export interface HeldoutScreen {
  /** The brief as an improver may see it. Its proposals apply to the real skill. */
  brief(brief: Brief): Brief;
  /** The skill without the files and lines that hold a part of a held-out case. */
  skill(skill: Skill): Skill;
  /** A person's words, or a notice in their place if they quote a held-out case. */
  text(text: string): string;
  /** Whether a text holds an id, an expected value, or four words in a row of a held-out case or of an answer to one. */
  quotes(text: string): boolean;
  /** The held-out cases whose input or files are copied in a file. */
  copiedIn(file: StoredFile): Case[];
  /** The held-out case that a text names and shows, as a saved report does. */
  reportedIn(text: string): Case | undefined;
}

/**
 * `cases` are both sets of every skill: what a regression case holds too is no secret.
 * `answers` gives what agents said on held-out cases, and is called only if there is a person's remark to screen.
 */
export function heldoutScreen(cases: Case[], answers: () => string[] = () => []): HeldoutScreen {
  const visible = cases.filter(({ set }) => set === "regression");
  const hidden = cases.filter(({ set }) => set === "heldout");
  const visibleIds = new Set(visible.map(({ id }) => id));
  const known = visible.flatMap((each) => [each.id, ...textsIn(each)]).map(partsOf);

  // Expected values and answers are left out: they come from the skill, which the improver must be able to read.
  const [copies, ids] = [new Phrases<Case>(), new Phrases<Case>()];
  const fixtures = new Map<string, Case>();
  for (const each of hidden) {
    const files = [each.files, each.checkFiles];
    const given = [each.input, ...(each.followUps ?? []), ...files.flatMap((some) => Object.values(textsOf(some)))];
    for (const words of given.map(partsOf)) if (lengthOf(words) >= QUOTE) copies.add(words, COPY, each);
    for (const file of files.flatMap(Object.values)) if (file.content.trim()) fixtures.set(hashFile(file), each);
    ids.add(partsOf(each.id), Number.POSITIVE_INFINITY, each);
  }
  for (const words of known) copies.forget(words);
  for (const { files } of visible) for (const file of Object.values(files)) fixtures.delete(hashFile(file));
  // An id such as "refund" or "7" is an ordinary word too.
  const isCoined = (id: string): boolean => !visibleIds.has(id) && /\p{L}/u.test(id) && /[\d_./-]/.test(id);
  const idsIn = (words: string[]): Case[] => [...new Set(ids.find(words).flatMap(({ owners }) => owners))];

  function reportedIn(text: string): Case | undefined {
    const words = partsOf(text);
    const line = lineOf(words);
    return idsIn(words).find(({ id, input }) => {
      // Only the start, since reports cut long inputs.
      const start = partsOf(input.trim().split("\n")[0] ?? "").slice(0, COPY);
      const shown = lengthOf(start) >= 2 && lineOf(start) !== lineOf(partsOf(id)) && line.includes(lineOf(start));
      return shown || (isCoined(id) && text.includes(id) && / held ?out /.test(line));
    });
  }

  /** Without the lines that hold a part of a copy, or an id. */
  function masked(text: string, byId: boolean): string {
    const lines = text.split("\n");
    const words = lines.map(partsOf);
    const lineAt = words.flatMap((some, line) => some.map(() => line));
    const secret = new Set(copies.find(words.flat()).flatMap(({ start, end }) => lineAt.slice(start, end)));
    const names = (line: string) => byId && idsIn(partsOf(line)).some(({ id }) => isCoined(id) && line.includes(id));
    return lines.map((line, index) => (secret.has(index) || names(line) ? WITHHELD : line)).join("\n");
  }

  /** A report also holds answers and scores, which no index knows, so all of it goes. */
  const material = (text: string): string => (reportedIn(text) ? WITHHELD : masked(text, true));

  // An id is often the name of the rule that its case tests, so a skill's entry keeps those.
  const own = (text: string): string => masked(text, false);

  function filesOf(all: Files, entry?: string): Files {
    const files: Files = {};
    for (const [path, file] of Object.entries(all)) {
      const text = textOf(file);
      if (path !== entry && (fixtures.has(hashFile(file)) || material(path) !== path)) continue;
      const content = text.includes("\0") ? text : path === entry ? own(text) : material(text);
      if (content !== WITHHELD) files[path] = content === text ? file : { ...file, encoding: "utf8", content };
    }
    return files;
  }

  const skillOf = ({ description, body, frontMatter, files, shared, ...rest }: Skill): Skill => ({
    ...rest,
    ...everyText({ description, body, frontMatter }, own),
    files: filesOf(files, rest.entry),
    ...(shared && { shared: filesOf(shared) }),
    findings: [],
  });

  let remarks: { hidden: string; short: string[]; visible: string } | undefined;
  function quotes(text: string): boolean {
    if (!remarks) {
      const texts = [...hidden.flatMap((each) => [each.id, ...textsIn(each)]), ...answers()].map(partsOf);
      const short = texts.filter((words) => words.length > 0 && lengthOf(words) < QUOTE).map(lineOf);
      remarks = { hidden: texts.map(lineOf).join("|"), short, visible: known.map(lineOf).join("|") };
    }
    const { hidden: all, short, visible: open } = remarks;
    const words = partsOf(text);
    const said = lineOf(words);
    return [
      ...runsOf(words, QUOTE).filter((run) => all.includes(run)),
      ...short.filter((phrase) => said.includes(phrase)),
    ].some((phrase) => !open.includes(phrase));
  }
  const text = (said: string): string => (said !== REASON_WITHHELD && quotes(said) ? REASON_WITHHELD : said);

  const named = (some: string[]) => some.filter((id) => visibleIds.has(id));
  const examplesOf = (examples: Example[]): Example[] =>
    examples
      .filter((example) => example.case.set === "regression")
      .map(({ transcript, feedback, ...rest }) => ({ ...rest, ...everyText({ transcript, feedback }, material) }));
  const attemptOf = ({ proposal, patch, reason, byOwner, mended, broke }: Attempt): Attempt => ({
    proposal: everyText(proposal, material),
    // A person may have written their change while looking at held-out cases.
    patch: proposal ? material(patch) : "",
    reason: byOwner || !proposal ? text(reason) : material(reason),
    byOwner,
    ...(mended && { mended: named(mended) }),
    ...(broke && { broke: named(broke) }),
  });

  return {
    text,
    quotes,
    reportedIn,
    skill: skillOf,
    copiedIn: (file) => [
      ...new Set([
        ...[fixtures.get(hashFile(file)) ?? []].flat(),
        ...copies.find(partsOf(textOf(file))).flatMap(({ owners }) => owners),
      ]),
    ],
    brief: ({ skill, failures, passing, rejected, repair, ...settings }) => ({
      ...settings,
      skill: skillOf(skill),
      failures: examplesOf(failures),
      passing: examplesOf(passing),
      rejected: rejected.map(attemptOf),
      ...(repair && {
        repair: {
          proposal: everyText(repair.proposal, material),
          mended: named(repair.mended),
          broke: examplesOf(repair.broke),
        },
      }),
    }),
  };
}

/**
 * Refuses a person's change that brings a held-out case into the skill, before it is stored where agents read it.
 * With no base it refuses only a saved report, which would hand the agent the answers too.
 */
export function requireNoHeldoutCopy(base: Skill | null, candidate: Skill, screen: HeldoutScreen): void {
  for (const [path, file] of Object.entries(candidate.files)) {
    const before = base?.files[path];
    if (before?.content === file.content) continue;
    const had = before ? screen.copiedIn(before) : [];
    const copied =
      (path === candidate.entry ? undefined : screen.reportedIn(textOf(file))) ??
      (base && screen.copiedIn(file).find((each) => !had.includes(each)));
    if (!copied) continue;
    const problem = `This file is part of ${candidate.name} and holds the held-out case ${copied.id}, which an improver would read.`;
    throw new RatchetError("input", problem, {
      file: posix.join(candidate.path, path),
      fix:
        path === candidate.entry
          ? "State the general rule, without the case's words."
          : "Move it out of the skill's folder, for example into .ratchet/.",
    });
  }
}

/** Escapes go and joined words are taken apart, so that a text matches as JSON, HTML or a terminal wrote it. */
function partsOf(text: string): string[] {
  return wordsOf(text.replace(/\\[nrt]|&#?\w+;|\p{Cc}\[[\d;]*m|['’_./-]/gu, " "));
}

function everyText<T>(value: T, change: (text: string) => string): T {
  return JSON.parse(JSON.stringify(value), (_, each) => (typeof each === "string" ? change(each) : each));
}
