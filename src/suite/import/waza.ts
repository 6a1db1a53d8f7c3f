import { posix } from "node:path";
import { type Document, isRecord, partOf } from "../../parse/document.js";
import { flagOf } from "../schema.js";
import { type Converted, type Draft, eachAt, keysOf, type Reader, tagsAt, textAt, textsAt, unread } from "./draft.js";
import { linkedDocuments } from "./linked.js";
import { anyOf, fileContains, fileExists, foreignTool, not, skillUsed, unknownType } from "./typed.js";

type Checks = Draft["checks"];

const TASK_KEYS = "id name description tags inputs prompt expected graders validators timeout_seconds";

/** An eval.yaml with the task files that it names, or one task file. */
export function wazaDrafts(document: Document, reader: Reader): Draft[] {
  if (!keysOf(document).includes("tasks")) return [draftOf(document, [], reader)];
  const shared = eachAt(document, "graders");
  return eachAt(document, "tasks")
    .flatMap((task) => (typeof task.value === "string" ? linkedDocuments(reader, task.value, task) : [task]))
    .map((task) => draftOf(task, shared, reader));
}

function draftOf(task: Document, shared: Document[], reader: Reader): Draft {
  const inputs = partOf(task, "inputs");
  const expected = partOf(task, "expected");
  const graders = [...shared, ...eachAt(task, "graders"), ...eachAt(task, "validators")];
  const folders = [posix.dirname(task.file), posix.dirname(posix.dirname(task.file)), ...reader.place.bases];
  return {
    at: task,
    id: textAt(task, "id", "name"),
    input: textAt(inputs, "prompt") ?? textAt(task, "prompt") ?? "",
    note: textAt(task, "expected", "description"),
    tags: tagsAt(task),
    applies: flagOf(partOf(expected, "should_trigger").value),
    checks: [...rules(expected, reader), ...graders.flatMap((grader) => graderChecks(grader, reader))],
    bases: [...new Set(folders.flatMap((folder) => [posix.join(folder, "fixtures"), folder]))],
    fixtures: eachAt(inputs, "files").map((at) => {
      const path = textAt(at, "path") ?? textAt(at) ?? "(unnamed)";
      const content = textAt(at, "content");
      return { at, path, source: content === undefined ? path : { content } };
    }),
    lost: [...unread(task, TASK_KEYS), ...unread(inputs, "prompt files")],
  };
}

function graderChecks(grader: Document, reader: Reader): Checks {
  const type = textAt(grader, "type") ?? "(no type)";
  const config = isRecord(partOf(grader, "config").value) ? partOf(grader, "config") : grader;
  const one = (check: Converted) => [{ at: grader, check }];
  if (/^(text|regex|keyword|file|code|behavior|skill_invocation)$/.test(type)) return rules(config, reader);
  if (/^(prompt|llm)$/.test(type)) return one({ judge: textAt(config, "prompt", "rubric") ?? "" });
  if (type === "json_schema")
    return one({ "json-schema": partOf(config, "schema").value ?? textAt(config, "schema_file") ?? "" });
  return one(/^(action_sequence|tool_)/.test(type) ? foreignTool(undefined) : unknownType(type));
}

/** waza's graders and its `expected` are maps in which each key is a rule, and no two share a key's name. */
function rules(config: Document, reader: Reader): Checks {
  return keysOf(config).flatMap((key): Checks => {
    const at = partOf(config, key);
    const each = (convert: (text: string, item: Document) => Converted) =>
      eachAt(at).map((item) => {
        const check = convert(textAt(item) ?? "", item);
        return { at: item, check: /(^|_)not_|^forbidden_/.test(key) ? not(check) : check };
      });
    switch (key.replace(/not_|forbidden_|required_/, "")) {
      case "type":
      case "name":
      case "weight":
      case "language":
        return [];
      case "mode":
        return at.value === "any_order"
          ? []
          : [{ at, check: { why: "The order in which skills load is not checked." } }];
      case "allow_extra":
        return flagOf(at.value) ? [] : [{ at, check: { why: "Other skills cannot be forbidden as a whole." } }];
      case "should_trigger":
        return flagOf(at.value) ? [{ at, check: { "skill-used": true } }] : [];
      case "contains":
      case "must_contain":
      case "output_contains":
        return each((text) => ({ contains: { text, ignoreCase: true } }));
      case "contains_cs":
        return each((text) => ({ contains: text }));
      case "output_contains_any":
        return [{ at, check: anyOf(textsAt(at), "i") }];
      case "regex_match":
      case "must_match":
        return each((pattern) => ({ regex: { pattern } }));
      case "must_exist":
        return each((path) => fileExists(path));
      case "content_patterns":
        return eachAt(at).flatMap(contentChecks);
      case "assertions":
        return each(pythonCheck);
      case "skills":
        return each((name) => skillUsed(name, reader));
      case "tools":
        return each(foreignTool);
      case "max_tool_calls":
        return [{ at, check: { "max-tool-calls": at.value } }];
      case "outcomes":
        return each((_, item) => (textAt(item, "type") === "task_completed" ? { finished: true } : unknownType(key)));
      case "behavior":
        return rules(at, reader);
      default:
        return [{ at, check: unknownType(key) }];
    }
  });
}

function contentChecks(entry: Document): Checks {
  const inFile = (at: Document) => fileContains(textAt(entry, "path") ?? "", textAt(at) ?? "", true);
  return [
    ...eachAt(entry, "must_match").map((at) => ({ at, check: inFile(at) })),
    ...eachAt(entry, "must_not_match").map((at) => ({ at, check: not(inFile(at)) })),
  ];
}

/** The few Python expressions whose meaning is plain. None is ever run. */
function pythonCheck(code: string): Converted {
  const [, split, sign, number] = /^len\(output(\.split\(\))?\) *([<>]=?) *(\d+)$/.exec(code.trim()) ?? [];
  if (sign) {
    const most = Number(number) - (sign === "<" || sign === ">=" ? 1 : 0);
    const within = split ? { "max-words": most } : { "not-regex": `^[\\s\\S]{${most + 1}}` };
    return sign.startsWith("<") ? within : not(within);
  }
  const [, , text, negated, lower] = /^(['"])([^'"\\]+)\1 (not )?in output(\.lower\(\))?$/.exec(code.trim()) ?? [];
  if (text) return { [negated ? "not-contains" : "contains"]: { text, ignoreCase: Boolean(lower) } };
  return { why: `The Python expression \`${code}\` has no native form.` };
}
