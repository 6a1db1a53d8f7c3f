import { posix } from "node:path";
import { type Document, isRecord, partOf } from "../../parse/document.js";
import { flagOf } from "../schema.js";
import {
  type Converted,
  type Draft,
  eachAt,
  flagAt,
  keysOf,
  problemOf,
  type Reader,
  requireFew,
  skip,
  tagsAt,
  textAt,
  textsAt,
  turnsOf,
  unread,
} from "./draft.js";
import { linkedDocuments, linkedText } from "./linked.js";
import { commandLine, scriptCheck } from "./scripts.js";
import { anyOf, fileContains, fileExists, foreignTool, not, skillUsed, unknownType } from "./typed.js";

type Checks = Draft["checks"];

const TASK_KEYS = "id name description tags inputs prompt expected graders validators timeout_seconds context_dir";

/** An eval.yaml with the task files that it names, or one task file. */
export function wazaDrafts(document: Document, reader: Reader): Draft[] {
  if (!keysOf(document).includes("tasks")) return [draftOf(document, [], reader)];
  const shared = eachAt(document, "graders");
  const tasks = eachAt(document, "tasks").flatMap((task) =>
    typeof task.value === "string" ? linkedDocuments(reader, task.value, task) : [task],
  );
  requireFew(document, tasks.length, shared.length);
  return tasks.map((task) => draftOf(task, shared, reader));
}

function draftOf(task: Document, shared: Document[], reader: Reader): Draft {
  const inputs = partOf(task, "inputs");
  const expected = partOf(task, "expected");
  const graders = [...shared, ...eachAt(task, "graders"), ...eachAt(task, "validators")];
  const folders = [posix.dirname(task.file), posix.dirname(posix.dirname(task.file)), ...reader.place.bases];
  const promptFile = textAt(inputs, "prompt_file");
  const fixture = textAt(partOf(inputs, "context"), "fixture");
  const own = textAt(task, "context_dir");
  // In place of rules, `expected` may hold a sentence.
  const sentence = textAt(expected);
  const said = /^should (not )?(activate|trigger)\b/i.exec(sentence ?? "");
  return {
    at: task,
    id: textAt(task, "id", "name"),
    ...turnsOf(
      textAt(inputs, "prompt") ?? textAt(task, "prompt") ?? (promptFile && promptIn(promptFile, task, reader)),
      eachAt(inputs, "follow_up_prompts"),
    ),
    note: textAt(task, "expected", "description"),
    tags: tagsAt(task),
    applies: said ? !said[1] : flagAt(expected, "should_trigger"),
    checks: [
      ...rules(expected),
      ...graders.flatMap((grader) => graderChecks(grader, reader)),
      ...(said && !said[1] ? [{ at: expected, check: { "skill-used": true } }] : []),
      ...(sentence && !said ? [{ at: expected, check: { judge: sentence } }] : []),
    ],
    bases: [...new Set(folders.flatMap((folder) => [posix.join(folder, own ?? "fixtures"), folder]))],
    fixtures: [
      ...(fixture
        ? [{ at: inputs, path: posix.extname(fixture) ? posix.basename(fixture) : ".", source: fixture }]
        : []),
      ...eachAt(inputs, "files").map((at) => {
        const path = textAt(at, "path") ?? textAt(at) ?? "(unnamed)";
        const content = textAt(at, "content");
        return { at, path, source: content === undefined ? path : { content } };
      }),
    ],
    lost: [
      ...unread(task, TASK_KEYS),
      ...unread(inputs, "prompt prompt_file follow_up_prompts files context"),
      ...unread(partOf(inputs, "context"), "fixture")
        .slice(0, 1)
        .map(({ at }) => ({ at, why: "`context` is not sent to the agent." })),
    ],
  };
}

function promptIn(path: string, task: Document, reader: Reader): string {
  try {
    return linkedText({ ...reader, place: { ...reader.place, bases: [posix.dirname(task.file)] } }, path, task);
  } catch (error) {
    skip(reader, "file", task, problemOf(error));
    return "";
  }
}

function graderChecks(grader: Document, reader: Reader): Checks {
  const type = textAt(grader, "type") ?? "(no type)";
  const config = isRecord(partOf(grader, "config").value) ? partOf(grader, "config") : grader;
  const one = (check: Converted) => [{ at: grader, check }];
  if (/^(text|regex|keyword|file|code|behavior|skill_invocation)$/.test(type)) return rules(config);
  if (/^(prompt|llm)$/.test(type)) return one({ judge: textAt(config, "prompt", "rubric") ?? "" });
  if (type === "program") {
    return [scriptCheck(grader, `WAZA_WORKSPACE_DIR="$PWD" ${commandLine(config)} < "$RATCHET_ANSWER"`, reader)];
  }
  if (type === "json_schema")
    return one({ "json-schema": partOf(config, "schema").value ?? textAt(config, "schema_file") ?? "" });
  return one(/^(action_sequence|tool_)/.test(type) ? foreignTool(undefined) : unknownType(type));
}

/** waza's graders and its `expected` are maps in which each key is a rule, and no two share a key's name. */
function rules(config: Document): Checks {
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
        return each((name) => skillUsed(name));
      case "tools":
        return each(foreignTool);
      case "max_tool_calls":
        return [{ at, check: { "max-tool-calls": at.value } }];
      case "outcomes":
        return each((_, item) => (textAt(item, "type") === "task_completed" ? { finished: true } : unknownType(key)));
      case "behavior":
        return rules(at);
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
