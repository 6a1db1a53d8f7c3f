import type { Case } from "../core/suite.js";
import { RatchetError } from "../util/errors.js";
import { hashFiles } from "../util/files.js";

const LONG_WORDS = 25;
const MOST_CHANGED = 0.1;

// Signs and operators change what is asked, so they count as words and not as punctuation.
const WORD = /\d+(?:[.,]\d+)*|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{M}]+|(?!`)\p{S}|%|[-*/](?=\s*\d)/gu;

function wordsOf(input: string): string[] {
  return input.normalize("NFKC").toLowerCase().match(WORD) ?? [input.trim()];
}

const turnsOf = ({ input, followUps = [] }: Case) => [input, ...followUps].join("\n");

/** Equal for two cases that ask the same thing, whatever their letter case, spacing and punctuation. */
export function questionOf(item: Case): string {
  const words = wordsOf(turnsOf(item)).map((word) => (/^\d/.test(word) ? ` ${word} ` : word));
  return `${hashFiles(item.files)}${words.join("")}`;
}

/** A held-out case that the improver can see under another id proves nothing. */
export function refuseOverlap(cases: Case[]): void {
  const visible = cases.filter(({ set }) => set === "regression");
  const hidden = cases.filter(({ set }) => set === "heldout");
  if (visible.length === 0 || hidden.length === 0) return;
  const byQuestion = new Map(visible.map((item) => [questionOf(item), item]));
  const nearTwin = nearTwinFinder(cases, visible);
  for (const item of hidden) {
    const same = byQuestion.get(questionOf(item));
    const twin = same ?? nearTwin(item);
    if (!twin) continue;
    const problem = `The held-out case "${item.id}" has ${same ? "" : "almost "}the same input as "${twin.id}" (${twin.file}:${twin.line}), which the improver can see.`;
    throw new RatchetError("input", problem, { file: item.file, line: item.line, fix: "Keep it in one set only." });
  }
}

function nearTwinFinder(cases: Case[], visible: Case[]): (item: Case) => Case | undefined {
  const own = ownWords(cases);
  const holders = new Map<string, Case[]>();
  for (const item of visible) {
    for (const word of own.get(item) ?? []) {
      if (!holders.get(word)?.push(item)) holders.set(word, [item]);
    }
  }
  return (item) => {
    const words = [...(own.get(item) ?? [])];
    if (words.length < LONG_WORDS) return undefined;
    // A twin lacks few of these words, so it must hold one of the rarest. That spares comparing every pair.
    words.sort((a, b) => (holders.get(a)?.length ?? 0) - (holders.get(b)?.length ?? 0));
    const rare = words.slice(0, Math.floor(words.length * MOST_CHANGED) + 1);
    return [...new Set(rare.flatMap((word) => holders.get(word) ?? []))].find((other) => {
      const theirs = own.get(other) as Set<string>;
      let spare = words.length - Math.max(words.length, theirs.size) * (1 - MOST_CHANGED);
      const isClose = spare >= 0 && words.every((word) => theirs.has(word) || --spare >= 0);
      return isClose && hashFiles(other.files) === hashFiles(item.files);
    });
  };
}

/**
 * Each case's words, with repeats numbered. Wording that three or more cases share is a template, and is left out:
 * such cases are told apart by what is filled in.
 */
function ownWords(cases: Case[]): Map<Case, Set<string>> {
  const phrasesOf = (words: string[]) =>
    words.map((_, index) => words.slice(Math.max(0, index - 3), index + 1).join(" "));
  const all = cases
    .map((item) => ({ item, words: wordsOf(turnsOf(item)) }))
    .filter(({ words }) => words.length >= LONG_WORDS - 3);
  const uses = new Map<string, number>();
  for (const { words } of all) {
    for (const phrase of new Set(phrasesOf(words))) uses.set(phrase, (uses.get(phrase) ?? 0) + 1);
  }
  return new Map(
    all.map(({ item, words }) => {
      const phrases = phrasesOf(words);
      const counts = new Map<string, number>();
      const kept = words.filter((_, index) => (uses.get(phrases[index] as string) ?? 0) < 3);
      return [item, new Set(kept.map((word) => `${word} ${counts.set(word, (counts.get(word) ?? 0) + 1).get(word)}`))];
    }),
  );
}
