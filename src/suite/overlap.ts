import type { Case } from "../core/suite.js";
import { RatchetError } from "../util/errors.js";
import { hashFiles } from "../util/files.js";
import { groupBy } from "../util/group.js";
import { wordsOf } from "../util/words.js";

const LONG_WORDS = 25;
const MOST_CHANGED = 0.1;

// Signs and operators change what is asked, so they count as words and not as punctuation.
const WORD = /\d+(?:[.,]\d+)*|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{M}]+|(?!`)\p{S}|%|[-*/](?=\s*\d)/gu;

function askedIn({ input, followUps = [] }: Case): string[] {
  const turns = [input, ...followUps].join("\n");
  const words = wordsOf(turns, WORD);
  return words.length > 0 ? words : [turns.trim()];
}

/** Equal for two cases that ask the same thing, whatever their letter case, spacing and punctuation. */
export function questionOf(item: Case): string {
  const words = askedIn(item).map((word) => (/^\d/.test(word) ? ` ${word} ` : word));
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
  const holders = groupBy(visible, (item) => marksOf(own.get(item) ?? []));
  return (item) => {
    const words = own.get(item) ?? [];
    if (words.length < LONG_WORDS) return undefined;
    const ours = new Set(words);
    return [...new Set(marksOf(words).flatMap((mark) => holders.get(mark) ?? []))].find((other) => {
      const theirs = own.get(other) ?? [];
      const shared = theirs.filter((word) => ours.has(word)).length;
      const isClose = shared >= Math.max(words.length, theirs.length) * (1 - MOST_CHANGED);
      return isClose && hashFiles(other.files) === hashFiles(item.files);
    });
  };
}

/**
 * Twins share a mark, which spares comparing every pair. The words are dealt into more heaps than twins can have
 * differences, so one heap is the same in both. Each is dealt for two sizes, since its twin may be a little longer.
 */
function marksOf(words: number[]): string[] {
  if (words.length === 0) return [];
  const step = 1.01 / (1 - MOST_CHANGED);
  const level = Math.ceil(Math.log(words.length) / Math.log(step));
  const counts = new Set([level, level + 1].map((size) => Math.floor(2 * MOST_CHANGED * step ** size) + 1));
  return [...counts].flatMap((count) => {
    const heaps = new Array<number>(count).fill(0);
    for (const word of words) {
      const mixed = Math.imul(word + 1, 0x9e3779b1) >>> 0;
      const heap = Math.floor((mixed / 2 ** 32) * count);
      heaps[heap] = (heaps[heap] as number) + (Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 0);
    }
    return heaps.map((sum, heap) => `${count} ${heap} ${sum}`);
  });
}

/**
 * Each long case's words as numbers, a new one for each repeat. Wording that three or more cases share is a template,
 * and is left out: such cases are told apart by what is filled in.
 */
function ownWords(cases: Case[]): Map<Case, number[]> {
  const [phraseNumber, wordNumber] = [numbering(), numbering()];
  const uses: number[] = [];
  const all = cases.flatMap((item) => {
    const words = askedIn(item);
    if (words.length < LONG_WORDS - 3) return [];
    const phrases = words.map((_, index) => phraseNumber(words.slice(Math.max(0, index - 3), index + 1).join(" ")));
    for (const phrase of new Set(phrases)) uses[phrase] = (uses[phrase] ?? 0) + 1;
    return { item, words, phrases };
  });
  return new Map(
    all.map(({ item, words, phrases }) => {
      const counts = new Map<string, number>();
      const kept = words.filter((_, index) => (uses[phrases[index] as number] ?? 0) < 3);
      return [
        item,
        kept.map((word) => wordNumber(`${word} ${counts.set(word, (counts.get(word) ?? 0) + 1).get(word)}`)),
      ];
    }),
  );
}

function numbering(): (text: string) => number {
  const numbers = new Map<string, number>();
  return (text) => numbers.get(text) ?? numbers.set(text, numbers.size).size - 1;
}
