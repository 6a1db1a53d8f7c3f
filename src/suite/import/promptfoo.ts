import { type Document, errorAt, isRecord, itemsOf, partOf } from "../../parse/document.js";
import { parseYaml } from "../../parse/parse.js";
import { escapeRegex } from "../regex.js";
import {
  type Converted,
  type Draft,
  eachAt,
  keysOf,
  problemOf,
  type Reader,
  requireFew,
  skip,
  textAt,
  turnsOf,
  unread,
} from "./draft.js";
import { linkedDocuments, linkedText } from "./linked.js";
import { codeCheck } from "./scripts.js";
import { anyOf, not, skillUsed, unknownType } from "./typed.js";

const MAX_TURNS = 50;
const ON_TEXT =
  /^(i?contains(-any|-all)?|equals|regex|starts-with|llm-rubric|g-eval|model-graded-closedqa|(model-graded-)?factuality)$/;

type Render = (template: string) => string;

/** A promptfoo config, or a bare list of its tests. Each test gives one case for each prompt. */
export function promptfooDrafts(document: Document, reader: Reader): Draft[] {
  const defaults = expand(reader, eachAt(document, "defaultTest"))[0] ?? partOf(document, "defaultTest");
  const tests = expand(reader, Array.isArray(document.value) ? eachAt(document) : eachAt(document, "tests"));
  const prompts = eachAt(document, "prompts");
  requireFew(document, tests.length * (prompts.length || 1), assertionsOf(defaults).length || 1);
  if (tests.length === 0) skip(reader, "file", document, "No test was read from it.");
  for (const at of eachAt(document, "scenarios")) skip(reader, "case", at, "Scenarios are not expanded.");

  // Tests with one `conversationId` follow each other, so each also sends the turns before it.
  const said = new Map<string, string[]>();
  const continued = (draft: Draft, index: number): Draft => {
    const id = textAt(partOf(draft.at, "metadata"), "conversationId");
    if (!id) return draft;
    const turns = [...(said.get(`${index} ${id}`) ?? []), draft.input, ...(draft.followUps ?? [])];
    if (turns.length > MAX_TURNS) throw errorAt(draft.at, `Its conversation has more than ${MAX_TURNS} turns.`);
    said.set(`${index} ${id}`, turns);
    return { ...draft, input: turns[0] as string, followUps: turns.slice(1) };
  };
  return tests.flatMap((test) =>
    (prompts.length > 0 ? prompts : [null]).flatMap((prompt, index) => {
      const name = textAt(test, "description");
      const id = name && prompts.length > 1 ? `prompt ${index + 1} ${name}` : name;
      try {
        return [{ ...continued(draftOf(test, defaults, prompt, reader), index), id }];
      } catch (error) {
        skip(reader, "case", test, problemOf(error), id);
        return [];
      }
    }),
  );
}

function expand(reader: Reader, items: Document[]): Document[] {
  return items.flatMap((item) => {
    const path = textAt(item)?.replace(/^file:\/\//, "");
    return path ? linkedDocuments(reader, path, item).flatMap((linked) => eachAt(linked)) : [item];
  });
}

function draftOf(test: Document, defaults: Document, prompt: Document | null, reader: Reader): Draft {
  const vars = new Map(
    [defaults, test].flatMap((at) => keysOf(partOf(at, "vars")).map((key) => [key, partOf(at, "vars", key)])),
  );
  const load = (text: string) => (text.startsWith("file://") ? linkedText(reader, text.slice(7), test) : text);
  const render: Render = (template) =>
    template.replace(/\{\{(.*?)\}\}|\{%/gs, (whole, inner?: string) => {
      const value = vars.get(inner?.trim() ?? "")?.value;
      if (value === undefined || typeof value === "object") {
        throw errorAt(test, `\`${whole}\` is not a variable that holds plain text.`);
      }
      return load(String(value));
    });

  const main = ["prompt", "input", "query", "question", "message"].find((key) => vars.has(key));
  const only = vars.size === 1 ? [...vars.keys()][0] : undefined;
  if (!prompt && !main && !only)
    throw errorAt(test, "Its prompt is not known.", "Import the config that names this file.");
  const written = prompt ? (textAt(prompt) ?? textAt(prompt, "raw", "id") ?? "") : `{{${main ?? only}}}`;
  const template = load(written);
  if (/^file:.*\.(py|[cm]?[jt]s)(:\w+)?$/.test(written)) throw errorAt(test, "Its prompt is a program.");
  const isChat = /^\s*(\[\s*\{\s*"(role|content)"|- (role|content):)/.test(template);
  const messages = isChat ? itemsOf({ ...parseYaml(template, test.file), lineOf: () => test.lineOf([]) }) : [];
  const turns = turnsOf(isChat ? undefined : template, messages);
  const metadata = partOf(test, "metadata");
  const draft: Draft = {
    at: test,
    skill: textAt(metadata, "skill") ?? textAt(partOf(test, "vars"), "skill_path", "skill"),
    input: render(turns.input),
    followUps: turns.followUps?.map(render),
    doubts: turns.doubts,
    note: textAt(test, "description"),
    checks: [],
    lost: [defaults, test].flatMap((at) => [
      ...unread(at, "description vars assert metadata options"),
      ...unread(partOf(at, "options"), "provider"),
    ]),
  };
  // A routing test asks a stand-in for the agent to print a skill's name. Here the agent itself chooses.
  const isRouting = /trigger|routing/.test(textAt(metadata, "type") ?? "");
  const values = Object.fromEntries([...vars].map(([key, at]) => [key, at.value]));
  for (const at of [defaults, test].flatMap(assertionsOf)) {
    const [, negated, type = ""] = /^(not-)?(.*)$/s.exec(textAt(at, "type") ?? "") ?? [];
    const value = textAt(at, "value");
    if (isRouting && /^(equals|i?contains)$/.test(type)) {
      if (negated) draft.checks.push({ at, check: not(skillUsed(value)) });
      else Object.assign(draft, { loads: value, loadsAlone: true });
    } else if (
      (type === "javascript" || type === "python") &&
      !textAt(at, "transform") &&
      textAt(at, "weight") !== "0"
    ) {
      const context = { vars: values, prompt: draft.input, config: partOf(at, "config").value };
      const code = codeCheck(at, type, context, reader);
      draft.checks.push(negated ? { ...code, check: not(code.check) } : code);
    } else draft.checks.push({ at, check: checkOf(at, render) });
  }
  // A provider may put any variable into the request by itself.
  const seen = JSON.stringify([template, partOf(defaults, "assert").value, partOf(test, "assert").value]);
  for (const [key, at] of [...vars].filter(([name]) => !seen.includes(name) && !/^skill(_path)?$/.test(name))) {
    draft.doubts?.push({ at, why: `The variable \`${key}\` is not in the prompt, so the agent does not get it.` });
  }
  return { ...draft, tags: isRouting ? ["trigger"] : [] };
}

function assertionsOf(at: Document): Document[] {
  return eachAt(at, "assert").flatMap((item) =>
    textAt(item, "type") === "assert-set" && !textAt(item, "threshold") ? assertionsOf(item) : [item],
  );
}

function checkOf(at: Document, render: Render): Converted {
  const type = textAt(at, "type") ?? "(no type)";
  if (textAt(at, "transform")) return { why: "It checks the answer after a `transform`." };
  if (partOf(at, "weight").value === 0) return { why: "Its weight is 0, so it never fails a test." };
  try {
    const check = positive(type.replace(/^not-/, ""), at, render) ?? unknownType(type);
    return type.startsWith("not-") ? not(check) : check;
  } catch (error) {
    return { why: problemOf(error) };
  }
}

function positive(type: string, at: Document, render: Render): Converted | undefined {
  const { value } = partOf(at, "value");
  if (typeof value === "string" && value.startsWith("file://")) {
    return type === "is-json"
      ? { "json-schema": value.slice(7) }
      : { why: `\`${type}\` takes its value from ${value}.` };
  }
  if (type === "is-json") return { "json-schema": value ?? true };
  if (type === "equals" && isRecord(value)) return { json: { path: "$", equals: value } };
  if (!ON_TEXT.test(type)) return undefined;
  const texts = eachAt(at, "value").map((item) => render(textAt(item) ?? ""));
  const [text = ""] = texts;
  const ignoreCase = type.startsWith("icontains");
  const items = Array.isArray(value) ? texts : text.split(",").map((item) => item.trim());
  if (type.endsWith("-any")) return anyOf(items, ignoreCase ? "i" : "");
  if (type.endsWith("-all") && textAt(at, "type")?.startsWith("not-")) {
    const pattern = `^${items.map((item) => `(?=[\\s\\S]*${escapeRegex(item)})`).join("")}`;
    return { regex: { pattern, flags: ignoreCase ? "i" : "" } };
  }
  if (type.endsWith("-all")) return { contains: items.map((item) => ({ text: item, ignoreCase })) };
  if (type.endsWith("contains")) return { contains: { text, ignoreCase } };
  if (type === "equals") return { equals: text };
  if (type === "regex") return { regex: { pattern: text } };
  if (type === "starts-with") return { regex: { pattern: `^${escapeRegex(text)}` } };
  return { judge: type.endsWith("factuality") ? `The answer agrees with these facts: ${text}` : texts };
}
