import { posix } from "node:path";
import type { Skill } from "../core/skill.js";
import type { CaseSet, Suite } from "../core/suite.js";
import { RatchetError } from "../util/errors.js";
import { textsIn } from "./copying.js";
import { textsOf } from "./prompt.js";
import { lengthOf, lineOf, runsOf, wordsOf } from "./words.js";

const QUOTE_WORDS = 4;

/** Joined words are taken apart, so that "other's" and "hidden sky" still match "other" and "hidden-sky". */
const partsOf = (text: string): string[] => wordsOf(text.replace(/['’_./-]/g, " "));

/**
 * Whether a text holds a held-out case's id, an expected value, or four words in a row of its input or files, that no
 * regression case holds too. Owners see held-out cases in the review, and may quote one when they reject.
 */
export function quotesHeldout(text: string, { cases }: Pick<Suite, "cases">): boolean {
  const textsOfSet = (set: CaseSet): string[] =>
    cases.filter((each) => each.set === set).flatMap((each) => [each.id, ...textsIn(each)]);
  const said = lineOf(partsOf(text));
  const quoted = textsOfSet("heldout")
    .map(partsOf)
    .filter((words) => words.length > 0)
    .flatMap((words) => runsOf(words, Math.min(lengthOf(words), QUOTE_WORDS)))
    .filter((phrase) => said.includes(phrase));
  const visible = quoted.length > 0 ? lineOf(partsOf(textsOfSet("regression").join(" "))) : "";
  return quoted.some((phrase) => !visible.includes(phrase));
}

/** An improver reads the whole skill, and a report that is saved beside a SKILL.md becomes a part of it. */
export function requireNoHeldoutCopy(skill: Skill, { cases }: Suite): void {
  const secrets = cases
    .filter((each) => each.set === "heldout")
    // Only the first line, since JSON and HTML each write a line break in their own way.
    .map(({ id, input }) => ({ id, name: partsOf(id), input: partsOf(input.trim().split("\n")[0] ?? "") }))
    .filter(({ name, input }) => lengthOf(input) >= 2 && lineOf(name) !== lineOf(input));
  if (secrets.length === 0) return;
  for (const [path, text] of Object.entries(textsOf(skill.files))) {
    if (path === skill.entry) continue;
    const line = lineOf(partsOf(text));
    const copied = secrets.find(({ name, input }) => line.includes(lineOf(name)) && line.includes(lineOf(input)));
    if (!copied) continue;
    const problem = `This file is part of ${skill.name} and holds the held-out case ${copied.id}, which an improver would read.`;
    throw new RatchetError("input", problem, {
      file: posix.join(skill.path, path),
      fix: "Move it out of the skill's folder, for example into .ratchet/.",
    });
  }
}
