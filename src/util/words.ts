const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
const LETTERS = `(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+`;
const WORD = new RegExp(`[${UNSPACED}]|${LETTERS}(?:['’_./-]${LETTERS})*`, "gu");
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, "u");

/** In lower case. By default a word keeps its inner marks, as `save.ts` does. */
export function wordsOf(text: string, word = WORD): string[] {
  return text.normalize("NFKC").toLowerCase().replaceAll("’", "'").match(word) ?? [];
}

/** Words in a form in which `includes` finds only whole ones. */
export function lineOf(words: string[]): string {
  return ` ${words.join(" ")} `;
}

/** In scripts without spaces, two characters count as a word. */
export function lengthOf(words: string[]): number {
  return words.reduce((sum, word) => sum + (IS_UNSPACED.test(word) ? 0.5 : 1), 0);
}

/** Every stretch of `size` words, as a line. */
export function runsOf(words: string[], size: number): string[] {
  const lengths = words.map((word) => lengthOf([word]));
  return words.flatMap((_, start) => {
    let [end, length] = [start, 0];
    while (length < size && end < words.length) length += lengths[end++] ?? 0;
    return length < size ? [] : [lineOf(words.slice(start, end))];
  });
}
