import type { Case, CaseSet, Suite } from "../core/suite.js";

const QUOTE_WORDS = 4;

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
const phraseOf = (words: string[]): string => ` ${words.join(" ")} `;

/**
 * Whether a text holds a held-out case's id, an expected value, or four words in a row of its input, that no
 * regression case holds too. Owners see held-out cases in the review, and may quote one when they reject.
 */
export function quotesHeldout(text: string, suite: Suite): boolean {
  const textsOf = (set: CaseSet): string[] => suite.cases.filter((each) => each.set === set).flatMap(textsOfCase);
  const visible = phraseOf(wordsOf(textsOf("regression").join(" ")));
  const said = phraseOf(wordsOf(text));
  return textsOf("heldout").some((secret) => {
    const words = wordsOf(secret);
    const length = Math.min(words.length, QUOTE_WORDS);
    return words.slice(0, words.length - length + 1).some((_word, at) => {
      const phrase = phraseOf(words.slice(at, at + length));
      return said.includes(phrase) && !visible.includes(phrase);
    });
  });
}

function textsOfCase({ id, input, note, checks }: Case): string[] {
  const operands = checks.flatMap((check) => {
    if (check.kind === "regex") return check.source;
    if (check.kind === "judge") return check.criterion;
    return "text" in check ? (check.text ?? []) : [];
  });
  return [id, input, note ?? "", ...operands];
}
