import type { Case, Check } from "../core/suite.js";
import { oneLine } from "../util/text.js";
import { lengthOf, lineOf, runsOf, wordsOf } from "../util/words.js";
import { textsOf } from "./material.js";

/** This many words in a row are a copy. So is a whole input of at least `WHOLE_INPUT` words. */
const RUN = 8;
const WHOLE_INPUT = 5;

/** A skill's text before a change, and the changed files' text on each side of it. */
export interface ChangedText {
  held: string;
  before: string;
  after: string;
}

/** What the change takes from the cases. Text that the skill already held is not a copy. */
export function copiesFrom(cases: Case[], { held, after }: ChangedText): string[] {
  const [heldWords, afterWords] = [wordsOf(held), wordsOf(after)];
  const [heldLine, afterLine] = [lineOf(heldWords), lineOf(afterWords)];
  const runs = new Set(runsOf(afterWords, RUN));
  const problems = new Map<string, string>();

  for (const item of cases) {
    const add = (kind: string, what: string) => {
      if (!problems.has(kind))
        problems.set(kind, `It copies ${what} from the case ${item.id}. State the general rule.`);
    };
    const input = wordsOf(item.input);
    const run = textsIn(item)
      .flatMap((text) => runsOf(wordsOf(text), RUN))
      .find((words) => runs.has(words) && !heldLine.includes(words));
    if (run) add("words", `eight words in a row ("${run.trim()}")`);
    else if (lengthOf(input) >= WHOLE_INPUT && afterLine.includes(lineOf(input)) && !heldLine.includes(lineOf(input))) {
      add("words", `the whole input ("${oneLine(item.input, 80)}")`);
    }
    const source = item.checks
      .flatMap(regexesOf)
      .find((regex) => !isPlain(regex) && after.includes(regex) && !held.includes(regex));
    if (source) add("regex", `a regex's source (${oneLine(source, 80)})`);
  }
  return [...problems.values()];
}

/** A note for each term that a check requires and that the change brings in. */
export function termsFrom(cases: Case[], { before, after }: ChangedText): string[] {
  const [beforeLine, afterLine] = [lineOf(wordsOf(before)), lineOf(wordsOf(after))];
  const notes = new Map<string, string>();
  for (const item of cases) {
    for (const term of item.checks.filter(({ negated }) => !negated).flatMap(termsOf)) {
      const words = wordsOf(term);
      // A term may have no letters at all, such as an emoji.
      const [key, from, to] = words.length > 0 ? [lineOf(words), beforeLine, afterLine] : [term.trim(), before, after];
      if (key && !notes.has(key) && to.split(key).length > from.split(key).length) {
        notes.set(key, `It names "${oneLine(term, 80)}", a term that a check of the case ${item.id} requires.`);
      }
    }
  }
  return [...notes.values()];
}

/** The texts that a case is made of. */
export function textsIn({
  input,
  followUps = [],
  note = "",
  reference = "",
  files,
  checkFiles,
  checks,
}: Case): string[] {
  const criteria = checks.flatMap((check) => (check.kind === "judge" ? [check.criterion] : termsOf(check)));
  const contents = [files, checkFiles].flatMap((some) => Object.values(textsOf(some)));
  return [input, ...followUps, note, reference, ...contents, ...criteria];
}

function regexesOf(check: Check): string[] {
  if (check.kind === "regex") return [check.source];
  return check.kind === "file-contains" && check.regex ? [check.regex.source] : [];
}

/** A term or two with no syntax, or too short to tell from ordinary text. */
function isPlain(source: string): boolean {
  return source.length < 4 || (!/[\\[\](){}*+?^$]/.test(source) && source.split("|").length <= 2);
}

export function termsOf(check: Check): string[] {
  if (check.kind === "tool-called") return check.calls.map(({ name }) => name);
  if (check.kind === "file-exists") return [check.path];
  if (check.kind === "json") return [check.equals, ...(check.set ?? [])].filter((value) => typeof value === "string");
  return [...("text" in check && check.text ? [check.text] : []), ...regexesOf(check).flatMap(literalsOf)];
}

/** The stretches of a regex that stand for themselves. */
function literalsOf(source: string): string[] {
  return source
    .replace(/\\s[+*]?/g, " ")
    .replace(
      /\\([^a-z\d])|\\[pP]\{[^}]*\}|\\.|\[(?:\\.|[^\]])*\]|\{[\d,]*\}|\(\?(?:<\w+>|<?[:=!])|[()|*+?^$]/gi,
      (_, escaped) => escaped ?? "\n",
    )
    .split("\n")
    .map((literal) => literal.trim())
    .filter((literal) => lengthOf(wordsOf(literal)) >= 1 && literal.length >= 2);
}
