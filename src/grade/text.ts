import type { SuiteSettings } from "../core/suite.js";
import { plural } from "../util/text.js";
import { bounded, isQuick } from "./bounded.js";
import { describeRegex } from "./describe.js";
import { holdsNumber, isBareNumber } from "./numbers.js";
import { holds, lacks, type Observation, shown, ungraded } from "./observation.js";

type Wanted = { text: string; ignoreCase?: boolean };

/** Scripts that put no spaces between words count one word for each character. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[^\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]+/gu;

function folded(text: string, ignoreCase = false): string {
  const plain = text.replaceAll("\r\n", "\n").normalize();
  return ignoreCase ? plain.toLowerCase() : plain;
}

export function contains(subject: string, actual: string, { text, ignoreCase }: Wanted): Observation {
  if (isBareNumber(text)) {
    return holdsNumber(actual, text)
      ? holds(`${subject} contains the number ${text}, which it must not.`)
      : lacks(`${subject} must contain the number ${text}, and does not.`);
  }
  return folded(actual, ignoreCase).includes(folded(text, ignoreCase))
    ? holds(`${subject} contains ${shown(text)}, which it must not.`)
    : lacks(`${subject} must contain ${shown(text)}, and does not.`);
}

export function equals(output: string, { text, ignoreCase }: Wanted): Observation {
  return folded(output.trim(), ignoreCase) === folded(text.trim(), ignoreCase)
    ? holds(`The answer is exactly ${shown(text)}, which it must not be.`)
    : lacks(`The answer must be exactly ${shown(text)} and nothing else, but is ${shown(output)}.`);
}

export function matches(subject: string, actual: string, regex: { source: string; flags: string }): Observation {
  const search = () => new RegExp(regex.source, regex.flags).exec(actual);
  const match = isQuick(regex.source, actual) ? search() : bounded(search);
  return match
    ? holds(`${subject} contains ${shown(match[0])}, but must have nothing that matches ${describeRegex(regex)}.`)
    : lacks(`${subject} must match ${describeRegex(regex)}, and does not.`);
}

export function maxWords(output: string, limit: number): Observation {
  const count = (output.match(WORD) ?? []).filter((word) => /[\p{L}\p{N}]/u.test(word)).length;
  const has = `The answer has ${plural(count, "word")}`;
  return count <= limit
    ? holds(`${has}, but must have more than ${limit}.`)
    : lacks(`${has}, but may have at most ${limit}.`);
}

export function citesVersion(output: string, product: SuiteSettings["product"]): Observation {
  if (!product) return ungraded("The suite names no product, so there is no version to cite.");
  const { name, version } = product;
  const literal = version.replace(/^v(?=\d)/, "").replace(/[^\w\s]/g, "\\$&");
  // 2.1 is not cited by 12.1, 2.10, 2.1.3 or 2.1-beta.
  const cited = new RegExp(`(?<![A-Za-z0-9]|\\d[.,])[vV]?${literal}(?![A-Za-z0-9]|[.,]\\d|[-+][A-Za-z0-9])`);
  return cited.test(output)
    ? holds(`The answer cites version ${version} of ${name}, which it must not.`)
    : lacks(`The answer must cite the version of ${name} that it used, ${version}, and does not.`);
}
