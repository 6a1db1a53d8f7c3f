import { distance } from "fastest-levenshtein";

/** The known word that `word` is most likely a slip for. */
export function closest(word: string, known: readonly string[]): string | undefined {
  const plain = (text: string) => text.toLowerCase().replace(/[-_ ]/g, "");
  let best: string | undefined;
  let least = Math.max(2, Math.floor(word.length / 3)) + 1;
  for (const option of known) {
    const steps = distance(plain(word).slice(0, 100), plain(option));
    if (steps < least && steps < option.length) [best, least] = [option, steps];
  }
  return best;
}

export function didYouMean(word: string, known: readonly string[]): string | undefined {
  const near = closest(word, known);
  return near && `Did you mean "${near}"?`;
}
