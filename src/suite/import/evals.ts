import { posix } from "node:path";
import { type Document, isRecord, itemsOf, partOf } from "../../parse/document.js";
import { flagOf } from "../schema.js";
import { type Draft, eachAt, keysOf, type Reader, tagsAt, textAt, unread } from "./draft.js";
import { skillUsed, typedCheck } from "./typed.js";

const LISTS = /^(evals|cases|tests|test_?cases|queries|prompts|triggers|trigger_(evals|tests)|eval_set)$/i;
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
const KNOWN = [...INPUTS, ...CRITERIA, ...ANSWERS].join(" ");
const ALSO_KNOWN =
  "id eval_id name eval_name description trap reason note notes category confidence tags files should_trigger expected_skill";

/** The items of an evals.json file or a trigger list, however they are wrapped. Null for any other shape. */
export function evalItems(document: Document): { item: Document; triggers?: boolean }[] | null {
  const lists = Array.isArray(document.value)
    ? [{ items: itemsOf(document), key: "" }]
    : keysOf(document)
        .filter(
          (key) =>
            (LISTS.test(key) || /^should_(not_)?trigger/.test(key)) && Array.isArray(partOf(document, key).value),
        )
        .map((key) => ({ items: itemsOf(document, key), key }));
  if (lists.length === 0) return null;
  return lists.flatMap(({ items, key }) =>
    items.map((item) => ({ item, triggers: key.startsWith("should_") ? !key.includes("_not_") : undefined })),
  );
}

export function evalDrafts(document: Document, reader: Reader): Draft[] {
  return (evalItems(document) ?? []).map(({ item, triggers }) => draftOf(item, triggers, reader));
}

function draftOf(at: Document, listed: boolean | undefined, reader: Reader): Draft {
  const written = partOf(at, "should_trigger").value;
  const wanted = partOf(at, "expected_skill").value;
  const triggers = flagOf(written) ?? listed;
  const answer = textAt(at, ...ANSWERS);
  const checks = CRITERIA.flatMap((key) => eachAt(at, key)).map(criterionOf);
  if (checks.length === 0 && answer && triggers === undefined) checks.push({ at, check: { judge: answer } });
  if (triggers) checks.push({ at, check: { "skill-used": true } });
  if (typeof wanted === "string" && wanted) checks.push({ at, check: skillUsed(wanted, reader) });

  const lost = unread(at, `${KNOWN} ${ALSO_KNOWN}`);
  if (written !== undefined && triggers === undefined)
    lost.push({ at, why: "`should_trigger` is neither true nor false." });
  for (const key of ANSWERS.filter(
    (name) => typeof partOf(at, name).value === "object" && eachAt(at, name).length > 0,
  )) {
    lost.push({ at: partOf(at, key), why: `\`${key}\` is not text.` });
  }
  const id = textAt(at, "id", "eval_id", "name", "eval_name");
  const notes = [...ANSWERS, "description", "trap", "reason", "note", "notes"].flatMap((key) => {
    const text = textAt(at, key);
    return text ? [key === "trap" ? `The trap: ${text}` : text] : [];
  });
  return {
    at,
    // A trigger list often numbers its items just as the evals beside it do.
    id: id && triggers !== undefined && /^\d+$/.test(id) ? `trigger-${id}` : id,
    input: textAt(at, ...INPUTS) ?? textAt(at) ?? "",
    note: notes.join("\n\n"),
    tags: [
      ...tagsAt(at),
      ...(textAt(at, "category") ? [textAt(at, "category") as string] : []),
      ...(triggers === undefined ? [] : ["trigger"]),
    ],
    applies: triggers ?? wanted !== null,
    checks,
    fixtures: eachAt(at, "files").flatMap(fixturesOf),
    lost,
  };
}

export function criterionOf(at: Document): Draft["checks"][number] {
  const prose = textAt(at) ?? textAt(at, "text", "description", "assertion", "criterion", "check", "name");
  const type = textAt(at, "type") ?? "";
  const hasOperand = textAt(at, "pattern", "regex", "phrase", "value", "path", "glob", "command") !== undefined;
  const isProse =
    !type || /semantic|llm|rubric|judge|manual|qualit|behavio/i.test(type) || (prose !== undefined && !hasOperand);
  if (!isProse) return { at, check: typedCheck(type, at, true), prose: textAt(at, "description", "text") };
  const criterion = prose ?? (type ? textAt(at, "value") : undefined);
  if (!criterion) return { at, check: { why: "It has neither a type nor any text." } };
  const negated = flagOf(partOf(at, "expected").value) === false;
  return { at, check: { [negated ? "not-judge" : "judge"]: criterion } };
}

/** A fixture keeps the path that the file gives it, since prompts name it by that path. */
function fixturesOf(at: Document): NonNullable<Draft["fixtures"]> {
  const path = textAt(at) ?? textAt(at, "path", "name", "filename");
  if (path === undefined && isRecord(at.value)) {
    return keysOf(at).map((key) => ({ at, path: key, source: { content: textAt(at, key) ?? "" } }));
  }
  const content = partOf(at, "content").value;
  const source = typeof content === "string" ? { content } : (textAt(at, "source", "src") ?? path ?? "(unnamed)");
  return [{ at, path: posix.normalize((path ?? "").replaceAll("\\", "/")).replace(/^(\.\.\/|\/)+/, ""), source }];
}
