import { readFileSync, statSync } from "node:fs";
import { posix } from "node:path";
import { decode } from "../parse/decode.js";
import { isRecord, MAX_DOCUMENT_BYTES } from "../parse/document.js";
import { parseData } from "../parse/parse-data.js";
import { codeOf, RatchetError } from "../util/errors.js";
import { isEvalFile, isFile } from "./reach.js";

export const DATA_FILE = /^[^.].*\.(ya?ml|jsonl?|csv)$/i;

const ASKS = "prompt|query|question|task|input|inputs|user_prompt|instruction|turns|messages|conversation|vars";
/** Keys that only a test has. */
const GRADES =
  "assert|assertions|expectations|expected_(?:output|behaviou?rs?|skills?)|ground_truth|should_trigger|graders|validators";
/** Keys that a skill's own data may have too, such as a quiz. They count only in a file that is named like a test. */
const MAY_GRADE = "expected\\w*|target|rubric|criteria|checks|must_\\w+";
const CASE_LIST = /^(evals|stimuli|should_(not_)?trigger\w*)$/;
const NAMED_LIKE_A_TEST = /(?<![a-z])(tests?|evals?|evaluations?|cases|triggers?|golden|answers|benchmarks?)(?![a-z])/i;
const NAMED_LIKE_PROMPTS = /^(test|eval)s?[-_.](prompts|cases)\./i;

/**
 * Whether a file holds test cases, in any tool's dialect. `path` starts from the skill or the repository, and `text` is
 * read only where the name allows it. A broken file counts if it has a case's keys.
 */
export function holdsCases(path: string, text: () => string): boolean {
  const name = posix.basename(path);
  if (isEvalFile(name)) return true;
  if (!DATA_FILE.test(name)) return false;
  const hinted = NAMED_LIKE_A_TEST.test(path);
  const grades = NAMED_LIKE_PROMPTS.test(name) ? ASKS : hinted ? `${GRADES}|${MAY_GRADE}` : GRADES;
  const content = text();
  if (/\.csv$/i.test(name)) {
    const header = content.slice(0, 5000).split("\n", 10);
    const column = (keys: string) => new RegExp(`(^|[,;\t|])[" ]*(${keys})[" ]*($|[,;\t|])`, "i");
    return header.some((line) => column(ASKS).test(line) && column(grades).test(line));
  }
  // Most data files have none of the keys, and are spared the parser.
  const has = (keys: string) => new RegExp(`\\b(${keys})["']?\\s*:`).test(content);
  if (!has(`${grades}|evals|stimuli|should_(not_)?trigger\\w*|tests|tasks`)) return false;
  try {
    return isCaseFile(parseData(content, path).value, new RegExp(`^(${grades})$`));
  } catch (error) {
    if (!(error instanceof RatchetError)) throw error;
    return has(ASKS) && has(grades);
  }
}

/** `holdsCases` for a file on disk, which is shown as `path`. One that cannot be read holds none. */
export function isCaseSource(file: string, path: string): boolean {
  if (/(^|\/)evals\/[^./]*trigger[^/]*\.jsonl?$/i.test(path)) return true;
  const isReadable = () => isFile(file) && statSync(file).size <= MAX_DOCUMENT_BYTES;
  try {
    return holdsCases(path, () => (isReadable() ? decode(readFileSync(file)) : ""));
  } catch (error) {
    if (codeOf(error)) return false;
    throw error;
  }
}

function isCaseFile(value: unknown, grades: RegExp): boolean {
  const asks = new RegExp(`^(${ASKS})$`);
  const keysOf = (item: unknown) => (isRecord(item) ? Object.keys(item) : []);
  // In a JSON Schema or an API's description, `prompt` names an object.
  const hasInput = (item: unknown) =>
    isRecord(item) &&
    keysOf(item).some((key) => asks.test(key) && (!isRecord(item[key]) || /^(vars|inputs)$/.test(key)));
  const holds = (part: unknown, key: string, depth: number): boolean => {
    if (hasInput(part) && keysOf(part).some((name) => grades.test(name))) return true;
    if (Array.isArray(part) && CASE_LIST.test(key) && part.some((item) => hasInput(item) || key.startsWith("should"))) {
      return true;
    }
    const parts = depth < 4 && typeof part === "object" ? Object.entries(part ?? {}) : [];
    return parts.some(([name, item]) => holds(item, name, depth + 1));
  };
  // These two only name the files that hold their cases.
  const has = (...keys: string[]) => keys.every((key) => keysOf(value).includes(key));
  return has("providers", "tests") || has("skill", "tasks") || holds(value, "", 0);
}
