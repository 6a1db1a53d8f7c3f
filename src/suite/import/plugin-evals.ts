import { posix, resolve } from "node:path";
import { namesIn } from "../../core/reach.js";
import { type Document, partOf } from "../../parse/document.js";
import { splitFrontMatter } from "../../parse/front-matter.js";
import { parseYaml } from "../../parse/parse.js";
import { readDocument } from "../case-file.js";
import { locateFile, wholeFile } from "../place.js";
import { type Converted, type Draft, eachAt, problemOf, type Reader, skip, tagsAt, textAt, unread } from "./draft.js";
import { linkedText } from "./linked.js";
import { fileContains, fileExists, not, skillUsed, unknownType } from "./typed.js";

const KEYS =
  "schema_version name description tags plugins runs model max_turns timeout_seconds allowed_tools expected_outcome execution context graders prompt";

/** The folders at or below this one that hold one of Claude Code's plugin evals. */
export function caseFolders(root: string, folder: string, depth = 0): string[] {
  const names = namesIn(resolve(root, folder));
  if (names.includes("prompt.md") || names.includes("case.yaml")) return [folder];
  const below = depth < 4 ? names.filter((name) => !/^(\.|node_modules$|results$)/.test(name)) : [];
  return below.flatMap((name) => caseFolders(root, posix.join(folder, name), depth + 1));
}

export function pluginDrafts(folders: string[], reader: Reader): Draft[] {
  return folders.flatMap((folder) => {
    try {
      return [draftOf(folder, { ...reader, place: { ...reader.place, bases: [] } })];
    } catch (error) {
      skip(reader, "case", wholeFile(folder), problemOf(error), posix.basename(folder));
      return [];
    }
  });
}

function draftOf(folder: string, reader: Reader): Draft {
  const { place } = reader;
  const names = namesIn(resolve(place.root, folder));
  const prompt = names.includes("prompt.md") ? readMarkdown(reader, `${folder}/prompt.md`) : undefined;
  const parts = prompt ? [prompt.head] : [];
  if (names.includes("case.yaml")) {
    locateFile(place, `${folder}/case.yaml`, wholeFile(folder));
    const written = readDocument(place, `${folder}/case.yaml`);
    parts.push(written, partOf(written, "execution"));
  }
  const first = (...keys: string[]) => parts.map((part) => textAt(part, ...keys)).find(Boolean);
  const graders = [
    ...parts.flatMap((part) => eachAt(part, "graders")).map((head) => ({ head, body: "" })),
    ...namesIn(resolve(place.root, folder, "graders"))
      .filter((name) => name.endsWith(".md"))
      .map((name) => readMarkdown(reader, `${folder}/graders/${name}`)),
  ];
  return {
    at: parts[0] as Document,
    id: first("name") ?? posix.basename(folder),
    input: prompt?.body || (first("prompt") ?? ""),
    note: first("expected_outcome", "description"),
    tags: parts.flatMap(tagsAt),
    checks: graders.map(({ head, body }) => ({ at: head, check: checkOf(head, body) })),
    lost: parts.flatMap((part) => [...unread(part, KEYS), ...unread(partOf(part, "context"), "")]),
  };
}

function readMarkdown(reader: Reader, file: string): { head: Document; body: string } {
  const text = linkedText(reader, file, wholeFile(file));
  const { source = "", firstLine = 1, bodyStart = 0 } = splitFrontMatter(text) ?? {};
  return { head: parseYaml(source, file, { firstLine }), body: text.slice(bodyStart).trim() };
}

function checkOf(grader: Document, body: string): Converted {
  const type = textAt(grader, "type") ?? "(no type)";
  switch (type) {
    case "regex":
      return regexCheck(grader, body);
    case "llm": {
      const path = textAt(partOf(grader, "focus"), "path");
      return { judge: `${path ? `In the file ${path}: ` : ""}${textAt(grader, "criteria") ?? body}` };
    }
    case "file_exists": {
      const check = fileExists(textAt(grader, "path") ?? "");
      return partOf(grader, "exists").value === false ? not(check) : check;
    }
    case "tool_used":
      return toolCheck(grader);
    case "tool_order": {
      const order = [textAt(grader, "before"), textAt(grader, "after")];
      if (order.every((name) => name && name !== "Skill")) return { "tool-called": order };
      return { why: "It orders calls by their input, or by the loading of a skill." };
    }
    default:
      return unknownType(type);
  }
}

function regexCheck(grader: Document, body: string): Converted {
  const pattern = textAt(grader, "pattern") ?? body;
  const flags = textAt(grader, "flags") ?? "";
  const match = textAt(grader, "match") ?? "contains";
  const path = textAt(partOf(grader, "target"), "path");
  const target = textAt(grader, "target") ?? "last_message";
  if (target !== "last_message") return { why: `It searches the ${target}, and \`regex\` reads only the answer.` };
  if (match !== "contains" && match !== "not_contains") return { why: `\`match: ${match}\` has no native form.` };
  const check = path
    ? fileContains(path, flags ? `(?${flags})${pattern}` : pattern, true)
    : { regex: { pattern, flags } };
  return match === "contains" ? check : not(check);
}

/** Tools keep Claude Code's names, since that is the agent that these evals were written for. */
function toolCheck(grader: Document): Converted {
  const tool = textAt(grader, "tool");
  const input = textAt(grader, "input_match");
  const [min, max] = [textAt(grader, "min") ?? "1", textAt(grader, "max")];
  if (max !== "0" && (min !== "1" || max !== undefined)) return { why: "It counts the calls of one tool." };
  let check: Converted = input ? { why: "It matches a tool's input with a regex." } : { "tool-called": tool ?? "" };
  if (tool === "Skill") {
    const name =
      input && !input.includes("|") ? /(?<![\w-])([\w-]+)"?$/.exec(input.replace(/\\b$/, ""))?.[1] : undefined;
    check = !input ? { "skill-used": true } : name ? skillUsed(name) : check;
  }
  return max === "0" ? not(check) : check;
}
