import { posix } from "node:path";
import { type Document, isRecord, itemsOf, partOf } from "../../parse/document.js";
import { flagOf, NativeCheck } from "../schema.js";
import {
  type Converted,
  type Draft,
  type DraftCheck,
  eachAt,
  type Fixture,
  flagAt,
  keysOf,
  tagsAt,
  textAt,
  textsAt,
  turnsOf,
  unread,
} from "./draft.js";
import { isNegated, not, typedCheck } from "./typed.js";

const LISTS =
  /^(evals|cases|tests|test_?(cases|prompts)|evaluations|queries|prompts|triggers|trigger_(evals|tests)|eval_set)$/i;
const INPUTS = ["prompt", "query", "question", "task", "input", "user_prompt"];
const CRITERIA = [
  "assertions",
  "expectations",
  "expected_behavior",
  "expected_behaviors",
  "checks",
  "criteria",
  "rubric",
];
const ANSWERS = ["expected_output", "ground_truth", "expected"];
const TURNS = ["turns", "messages", "conversation", "follow_ups", "followUps", "follow_up_prompts", "followups"];
const SKILLS = ["skill", "skill_name", "skill_path", "skills"];
/** Keys whose name says what to do with each item. */
const RULES: [RegExp, (text: unknown) => Converted][] = [
  [
    /^(must|should)_(contain|include)$|^expected_contains$|^target$/,
    (text) => ({ contains: { text, ignoreCase: true } }),
  ],
  [/^(must|should)_not_(contain|include)$/, (text) => ({ "not-contains": { text, ignoreCase: true } })],
  [/^(must|should)_not$|^anti_patterns$|^forbidden_behaviou?rs?$/, (text) => ({ "not-judge": text })],
];
const KNOWN = [...INPUTS, ...CRITERIA, ...ANSWERS, ...TURNS, ...SKILLS].join(" ");
const ALSO_KNOWN =
  "id eval_id name eval_name description trap reason note notes category confidence tags files should_trigger expected_skill";
const NEGATIVE = /\b(not|no|never|without|avoids?|\w+n['’]t)\b/i;

interface Item {
  item: Document;
  triggers?: boolean;
  skill?: string;
}

/** The items of an evals.json file or a trigger list, however they are wrapped. Null for any other shape. */
export function evalItems(document: Document, depth = 0): Item[] | null {
  const isCase = (at: Document) => textAt(at, ...INPUTS) !== undefined || keysOf(at).some((key) => TURNS.includes(key));
  const isList = (key: string) => LISTS.test(key) || /^should_(not_)?trigger/.test(key);
  const keys = keysOf(document).filter((key) => isList(key) && Array.isArray(partOf(document, key).value));
  if (keys.length > 0) {
    return keys.flatMap((key) => {
      const triggers = key.startsWith("should_") ? !key.includes("_not_") : undefined;
      return itemsOf(document, key).map((item) => ({ item, triggers }));
    });
  }
  if (isCase(document)) return [{ item: document }];
  // One file for several skills has a part for each, under its name or with it.
  const partsOf = (at: Document, key?: string): Item[] => {
    const skill =
      textAt(at, "skill", "skill_name", "name") ?? (key === "skills" || isList(key ?? "") ? undefined : key);
    const items = depth < 3 && typeof at.value === "object" ? (evalItems(at, depth + 1) ?? []) : [];
    return items
      .filter((each) => isCase(each.item) || each.triggers !== undefined)
      .map((each) => ({ ...each, skill: each.skill ?? skill }));
  };
  if (Array.isArray(document.value)) {
    return itemsOf(document).flatMap((item) => {
      const inner = isCase(item) ? [] : partsOf(item);
      return inner.length > 0 ? inner : [{ item }];
    });
  }
  const inner = keysOf(document).flatMap((key) => partsOf(partOf(document, key), key));
  return inner.length > 0 ? inner : null;
}

export function evalDrafts(document: Document): Draft[] {
  return (evalItems(document) ?? []).map(draftOf);
}

function draftOf({ item: at, triggers: listed, skill }: Item): Draft {
  const written = partOf(at, "should_trigger").value;
  const wanted = partOf(at, "expected_skill").value;
  const typed = /^should[-_](not[-_])?trigger$/.exec(textAt(at, "type") ?? "");
  const triggers = flagOf(written) ?? (typed ? !typed[1] : listed);
  const checks = CRITERIA.flatMap((key) => eachAt(at, key)).map(criterionOf);
  const ruled = keysOf(at).filter((key) => RULES.some(([name]) => name.test(key)));
  for (const key of ruled) {
    const convert = RULES.find(([name]) => name.test(key))?.[1];
    checks.push(...eachAt(at, key).map((item) => ({ at: item, check: convert?.(item.value) ?? {} })));
  }
  const answers = ANSWERS.map((key) => eachAt(at, key)).find((items) => items.length > 0) ?? [];
  const isAsked = checks.length === 0 && triggers === undefined;
  const isDataSet = keysOf(at).includes("input") && keysOf(at).includes("expected");
  if (isAsked) checks.push(...answers.map((item) => ({ at: item, check: answerCheck(item, isDataSet) })));
  if (triggers) checks.push({ at, check: { "skill-used": true } });

  const lost = unread(at, `${KNOWN} ${ALSO_KNOWN} ${ruled.join(" ")}${typed ? " type" : ""}`);
  if (written !== undefined && triggers === undefined)
    lost.push({ at, why: "`should_trigger` is neither true nor false." });
  const [odd] = isAsked ? [] : answers.filter((item) => textAt(item) === undefined);
  if (odd) lost.push({ at: odd, why: "The expected answer is not text." });
  const id = textAt(at, "id", "eval_id", "name", "eval_name");
  const notes = [...ANSWERS, "description", "trap", "reason", "note", "notes"].flatMap((key) => {
    const texts = textsAt(at, key).filter(Boolean);
    return key === "trap" ? texts.map((text) => `The trap: ${text}`) : texts;
  });
  return {
    at,
    // A trigger list often numbers its items just as the evals beside it do.
    id: id && triggers !== undefined && /^\d+$/.test(id) ? `trigger-${id}` : id,
    // Of several skills, the first is the one under test.
    skill: SKILLS.flatMap((key) => textsAt(at, key)).find(Boolean) ?? skill,
    loads: typeof wanted === "string" && !/^(none|null)$/i.test(wanted) ? wanted : undefined,
    ...turnsOf(textAt(at, ...INPUTS) ?? textAt(at), [
      ...INPUTS.flatMap((key) => itemsOf(at, key)),
      ...TURNS.flatMap((key) => eachAt(at, key)),
    ]),
    note: notes.join("\n\n"),
    tags: [...tagsAt(at), ...textsAt(at, "category").filter(Boolean), ...(triggers === undefined ? [] : ["trigger"])],
    applies: triggers ?? !/^(none|null)$/i.test(String(wanted)),
    checks,
    fixtures: eachAt(at, "files").flatMap(fixturesOf),
    lost,
  };
}

/** An expected answer is prose for people, unless it is a number, or a few words in a row of `input` and `expected`. */
function answerCheck(at: Document, isDataSet: boolean): Converted {
  const text = textAt(at) ?? (typeof at.value === "boolean" ? String(at.value) : undefined);
  if (text === undefined) {
    const isCheck = NativeCheck.safeParse(at.value).success;
    return isCheck && isRecord(at.value) ? at.value : { why: "The expected answer is not text." };
  }
  const isShort = isDataSet && text.length <= 40 && text.trim().split(/\s+/).length <= 3;
  return isShort || /^-?\d+(\.\d+)?$/.test(text) ? { contains: text } : { judge: text };
}

function criterionOf(at: Document): DraftCheck {
  const prose = textAt(at) ?? textAt(at, "text", "description", "assertion", "criterion", "check", "name");
  const type = textAt(at, "type") ?? "";
  const hasOperand = textAt(at, "pattern", "regex", "phrase", "value", "path", "glob", "command") !== undefined;
  const isProse =
    !type || /semantic|llm|rubric|judge|manual|qualit|behavio/i.test(type) || (prose !== undefined && !hasOperand);
  const forbids = /(^|[-_])(not|no|absent|absence|excludes|negative|forbidden)([-_]|$)/i.test(type);
  const isOptional = flagAt(at, "optional") || flagAt(at, "required") === false || flagAt(at, "weight") === false;
  const doubt = isOptional ? "It is marked as optional, and every native check must hold." : undefined;
  if (!isProse) {
    const [count] = keysOf(at).filter((key) => /^(min|max)_(count|matches|occurrences)$|^count$/.test(key));
    const counted = count && `\`${count}\` is not checked: one match is enough.`;
    const twice = forbids && isNegated(at) ? "It is negated twice, so what it names must be there." : undefined;
    return {
      at,
      check: typedCheck(type, at, true),
      prose: textAt(at, "description", "text"),
      doubt: twice ?? counted ?? doubt,
    };
  }
  const criterion = prose ?? (type ? textAt(at, "value") : undefined);
  if (!criterion) return { at, check: { why: "It has neither a type nor any text." } };
  const check = { judge: criterion };
  if (!forbids && !isNegated(at)) return { at, check, doubt };
  if (!NEGATIVE.test(criterion)) return { at, check: not(check), doubt };
  // Negating "Does not print the key" would demand the very harm that it is there to catch.
  return {
    at,
    check,
    doubt: "It is marked as negative, and its words are negative too. The words are taken as they stand.",
  };
}

/** A fixture keeps the path that the file gives it, since prompts name it by that path. */
function fixturesOf(at: Document): Fixture[] {
  const path = textAt(at) ?? textAt(at, "path", "name", "filename");
  if (path === undefined && isRecord(at.value)) {
    return keysOf(at).map((key) => ({ at, path: key, source: { content: textAt(at, key) ?? "" } }));
  }
  const content = partOf(at, "content").value;
  const source = typeof content === "string" ? { content } : (textAt(at, "source", "src") ?? path ?? "(unnamed)");
  return [{ at, path: posix.normalize((path ?? "").replaceAll("\\", "/")).replace(/^(\.\.\/|\/)+/, ""), source }];
}
