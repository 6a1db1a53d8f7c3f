import { type Document, partOf } from "../../parse/document.js";
import { escapeRegex } from "../regex.js";
import { type Converted, flagAt, textAt } from "./draft.js";
import { commandCheck, quoted, searchFor } from "./scripts.js";

export const not = (check: Converted): Converted =>
  "why" in check
    ? check
    : Object.fromEntries(Object.entries(check).map(([key, value]) => [`not-${key}`.replace("not-not-", ""), value]));

export const unknownType = (type: string): Converted => ({ why: `The check \`${type}\` has no native form.` });

export const anyOf = (texts: string[], flags: string): Converted => ({
  regex: { pattern: texts.map(escapeRegex).join("|"), flags },
});

export const skillUsed = (name: string | undefined): Converted => ({ "skill-used": name });

/** Tools are named differently in every agent, so a check on another tool's names would fail for the wrong reason. */
export const foreignTool = (name: string | undefined): Converted => ({
  why: `It names a tool of another agent${name ? ` (${name})` : ""}. Write \`tool-called\` with your agent's name for it.`,
});

export function isNegated(at: Document): boolean {
  return flagAt(at, "expected") === false || flagAt(at, "negate") === true || flagAt(at, "negated") === true;
}

/**
 * A check of the kind `{type: "output_contains", pattern}`, which evals.json, dotnet and Vally share in many
 * spellings. `ignoreCase` is the dialect's default for text in the answer.
 */
export function typedCheck(type: string, at: Document, ignoreCase: boolean): Converted {
  const words = type
    .normalize("NFKC")
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .split(/[-_\s.]+/)
    .filter(Boolean);
  const isNegation = (word: string) => ["not", "no", "absent", "excludes"].includes(word);
  const name = words.filter((word) => word !== "does" && !isNegation(word)).join("_");
  const check = positive(name, at, ignoreCase) ?? unknownType(type);
  const negated = words.some(isNegation) !== isNegated(at);
  return negated ? not(check) : check;
}

function positive(name: string, at: Document, byDefault: boolean): Converted | undefined {
  const operand = textAt(at, "pattern", "regex", "phrase", "value", "substring", "content_pattern", "needle");
  const path = textAt(at, "path", "file", "glob");
  const sensitive = flagAt(at, "case_sensitive");
  const ignoreCase = sensitive === undefined ? byDefault : !sensitive;
  const pattern = { pattern: operand, flags: textAt(at, "flags") ?? (ignoreCase ? "i" : "") };
  // Under the key `pattern`, a "contains" check holds a regex as often as a phrase.
  const isRegex =
    textAt(at, "pattern", "regex", "content_pattern") !== undefined && /\||\.[*+?]|\\|^\(\?|^\^/.test(operand ?? "");

  if (/^(file|dir|directory)_(exists?|created)$|^file_matches_glob$/.test(name)) {
    const target = path ?? operand;
    const content = textAt(at, "content_pattern");
    if (!target) return { why: "It names no file." };
    return content ? fileContains(target, content, true) : fileExists(target, name.startsWith("dir"));
  }
  if (name === "max_file_count" && path && Number.isInteger(partOf(at, "max").value)) {
    return { run: `test "$(find ${quoted(`./${path}`)} -type f | wc -l)" -le ${textAt(at, "max")}` };
  }
  if (/^(command_succeeds|run_command(_and_assert)?|command)$/.test(name)) return commandCheck(at);
  if (/^(exit_success|completed)$/.test(name)) return { finished: true };

  const kind =
    /^(?:(?:output|response|content|text|file)_)?(contains?|includes?|match(?:es)?|regex|equals)(?:_(\w+))?$/.exec(
      name,
    );
  if (!kind || (kind[2] && !/^(pattern|regex|phrase|text|string)$/.test(kind[2]))) return undefined;
  if (operand === undefined) return { why: "It holds no text or pattern to look for." };
  const asRegex = isRegex || /match|regex|pattern/.test(name);
  // Text in a file counts in its letter case, unless the check itself says otherwise.
  const flags = textAt(at, "flags") ?? (sensitive === false ? "i" : "");
  if (path && flags) return fileContains(path, `(?${flags})${asRegex ? operand : escapeRegex(operand)}`, true);
  if (path) return fileContains(path, operand, asRegex);
  if (name.startsWith("file_")) return { why: "It names no file." };
  if (kind[1] === "equals") return { equals: operand };
  return asRegex ? { regex: pattern } : { contains: { text: operand, ignoreCase } };
}

const isGlob = (path: string) => /[*?{]/.test(path);

/** A shell pipeline that lists the workspace's paths that match a glob. */
function listing(glob: string, type: "f" | "d"): string {
  const pieces: Record<string, string> = { "**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
  const source = glob
    .replace(/^\.\/|\/$/g, "")
    .replace(/\*\*\/?|\{[^{}]*\}|./gs, (piece) =>
      /^\{.*\}$/.test(piece)
        ? `(${piece.slice(1, -1).split(",").map(escapeRegex).join("|")})`
        : (pieces[piece] ?? escapeRegex(piece)),
    );
  return `find . -type ${type} | grep -E ${quoted(`^\\./${source}$`)}`;
}

export function fileExists(path: string, isFolder = false): Converted {
  return isGlob(path) || isFolder ? { run: listing(path, isFolder ? "d" : "f") } : { "file-exists": path };
}

export function fileContains(path: string, text: string, isRegex: boolean): Converted {
  if (!isGlob(path)) return { "file-contains": { path, ...(isRegex ? { regex: { pattern: text } } : { text }) } };
  const search = searchFor(text, isRegex, '"$file"');
  if (typeof search !== "string") return search;
  return { run: `${listing(path, "f")} | while IFS= read -r file; do ${search}; done | grep .` };
}
