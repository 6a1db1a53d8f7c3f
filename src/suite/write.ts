import { posix } from "node:path";
import { stringify } from "yaml";
import type { Case, Check } from "../core/suite.js";
import { type Files, hashFile } from "../util/files.js";
import { short } from "../util/hash.js";
import type { NativeCase } from "./schema.js";

const MAX_INLINE = 2000;

/**
 * A native case file that loads back as these cases. `fixtures` are the files that it names, by their paths in the
 * suite's folder. Those paths hold a hash of the content, so writing them never replaces another fixture.
 */
export function casesToYaml(cases: Case[]): { text: string; fixtures: Files } {
  const fixtures: Files = {};
  const written = cases.map((item) => toNative(item, fixtures));
  // The library loses white space in some block scalars, so text with any at the edge of a line is quoted.
  const blockQuote = !/ \\n|\\t|"( |\\n)/.test(JSON.stringify(written).replace(/\\[\\"]|"[,:}\]]/g, "_"));
  const options = { lineWidth: 0, aliasDuplicateObjects: false, doubleQuotedAsJSON: true, blockQuote };
  return { text: stringify({ cases: written }, options), fixtures };
}

function toNative(item: Case, fixtures: Files): NativeCase {
  return {
    id: item.id,
    input: item.input,
    followUps: item.followUps,
    files: fixtureMap(item.files, fixtures),
    checkFiles: fixtureMap(item.checkFiles, fixtures),
    tags: item.tags.length > 0 ? item.tags : undefined,
    applies: item.applies ? undefined : false,
    expected: item.checks.length > 0 ? (item.checks.map(nativeCheck) as NativeCase["expected"]) : undefined,
    note: item.note,
    reference: item.reference,
  };
}

function fixtureMap(files: Files, fixtures: Files): NativeCase["files"] {
  const entries = Object.entries(files).map(([path, file]) => {
    const { encoding, content, executable } = file;
    if (encoding === "utf8" && !executable && content.length <= MAX_INLINE) return [path, { content }];
    const stored = `fixtures/${short(hashFile(file))}${executable ? "x" : ""}/${posix.basename(path)}`;
    fixtures[stored] = file;
    return [path, stored];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function nativeCheck(check: Check): Record<string, unknown> {
  return { [`${check.negated ? "not-" : ""}${check.kind}`]: operandOf(check), by: check.by };
}

function operandOf(check: Check): unknown {
  switch (check.kind) {
    case "contains":
    case "equals":
      return check.ignoreCase ? { text: check.text, ignoreCase: true } : check.text;
    case "regex":
      return patternOf(check);
    case "json-schema":
      return check.schema;
    case "json":
      return { path: check.path, equals: check.equals, set: check.set };
    case "run":
      return check.minScore === undefined ? check.command : { command: check.command, minScore: check.minScore };
    case "file-exists":
      return check.path;
    case "file-contains":
      return { path: check.path, text: check.text, regex: check.regex && patternOf(check.regex) };
    case "max-words":
    case "max-tool-calls":
      return check.limit;
    case "tool-called": {
      const calls = check.calls.map((call) => (call.args || call.refused !== undefined ? call : call.name));
      return calls.length === 1 ? calls[0] : calls;
    }
    case "skill-used":
      return check.name ?? true;
    case "module":
      return check.options === undefined ? check.path : { path: check.path, options: check.options };
    case "judge":
      return check.criterion;
    default:
      return true;
  }
}

function patternOf({ source, flags }: { source: string; flags: string }): unknown {
  if (source.startsWith("/") || flags.includes("u")) return { pattern: source, flags };
  return flags ? `(?${flags})${source}` : source;
}
