import { wordsOf } from "../util/words.js";

const SHARED = 0.7;

export function vocabularyOf(text: string): Set<string> {
  return new Set(wordsOf(text.replace(/['’_./-]/g, " ")));
}

/** Whether two inputs share most of their words. Wider than the loader's test, since a draft is cheap to lose. */
export function isSimilar(one: string, other: string): boolean {
  const [ours, theirs] = [vocabularyOf(one), vocabularyOf(other)];
  const shared = [...ours].filter((word) => theirs.has(word)).length;
  return one === other || shared / (ours.size + theirs.size - shared) >= SHARED;
}
