import { lengthOf, lineOf, runsOf } from "../util/words.js";

export interface Found<T> {
  /** Places in the words that were searched. */
  start: number;
  end: number;
  owners: T[];
}

/** Runs of words, each with those it belongs to. A search takes time in line with the text, however many there are. */
export class Phrases<T> {
  readonly #owners = new Map<string, T[]>();
  /** By first word: how many words its phrases have. */
  readonly #sizes = new Map<string, Set<number>>();

  /** Adds every run of `size` words, or all the words if they are fewer. */
  add(words: string[], size: number, owner: T): void {
    if (words.length === 0) return;
    for (const run of lengthOf(words) < size ? [lineOf(words)] : runsOf(words, size)) {
      const [first = "", ...rest] = run.trim().split(" ");
      this.#sizes.set(first, (this.#sizes.get(first) ?? new Set<number>()).add(rest.length + 1));
      const owners = this.#owners.get(run);
      if (!owners) this.#owners.set(run, [owner]);
      else if (owners.at(-1) !== owner) owners.push(owner);
    }
  }

  find(words: string[]): Found<T>[] {
    return words.flatMap((word, start) =>
      [...(this.#sizes.get(word) ?? [])].flatMap((size) => {
        const owners = this.#owners.get(lineOf(words.slice(start, start + size)));
        return owners ? [{ start, end: start + size, owners }] : [];
      }),
    );
  }

  /** Drops the phrases that occur in these words. */
  forget(words: string[]): void {
    for (const { start, end } of this.find(words)) this.#owners.delete(lineOf(words.slice(start, end)));
  }
}
