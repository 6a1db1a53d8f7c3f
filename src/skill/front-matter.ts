import type { Finding } from "../core/finding.js";
import { isRecord } from "../parse/document.js";
import { splitFrontMatter } from "../parse/front-matter.js";
import { parseYaml } from "../parse/parse.js";
import { RatchetError } from "../util/errors.js";
import { oneLine } from "../util/text.js";

export interface FrontMatter {
  present: boolean;
  fields: Record<string, unknown>;
  body: string;
  findings: Finding[];
  lineOf(key: string): number;
}

const KEY = /^([\w-]+)[ \t]*:(?:[ \t\u00a0]+|$)/;

/** Splits a decoded SKILL.md. It never throws: agents load such files whatever YAML thinks of them. */
export function readFrontMatter(text: string, file: string): FrontMatter {
  const split = splitFrontMatter(text);
  if (!split) {
    const message = /^\s*---[ \t]*\n/.test(text)
      ? "The front matter has no closing `---` line."
      : "The file has no front matter.";
    const fix = "Start the file with `name` and `description` between two `---` lines.";
    const finding: Finding = { level: "warning", code: "no-front-matter", message, file, line: 1, fix };
    return { present: false, fields: {}, body: text, findings: [finding], lineOf: () => 1 };
  }
  const { source, firstLine, bodyStart } = split;
  const lines = source.split("\n");
  return {
    present: true,
    ...readFields(source, file, firstLine),
    body: text.slice(bodyStart),
    lineOf: (key) => firstLine + lines.findIndex((line) => KEY.exec(line)?.[1] === key),
  };
}

function readFields(source: string, file: string, firstLine: number): Pick<FrontMatter, "fields" | "findings"> {
  const plain = plainFields(source);
  if (plain) return { fields: plain, findings: [] };
  let line: number | undefined = firstLine;
  try {
    const { value, cuts } = parseYaml(source, file, { firstLine, asWrittenExcept: /^(?!(name|description)$)/ });
    if (value === null || isRecord(value)) {
      const findings = cuts
        .filter(({ key }) => key === "description")
        .map(
          (cut): Finding => ({
            level: "warning",
            code: "description-cut",
            message: `YAML ends the description after "${cut.kept.slice(-40)}" and drops "${oneLine(cut.lost, 80)}".`,
            file,
            line: cut.line,
            fix: "Put the description in quotes.",
          }),
        );
      return { fields: value ?? {}, findings };
    }
  } catch (error) {
    if (!(error instanceof RatchetError)) throw error;
    line = error.line;
  }
  const message =
    "The front matter is not valid YAML, so it was read line by line. A stricter agent may skip the skill.";
  const fix = "Give each key once, and quote values that hold `: ` or start with a symbol.";
  return { fields: recover(source), findings: [{ level: "warning", code: "invalid-yaml", message, file, line, fix }] };
}

/** Most front matter is only `key: some words`. Sparing it the YAML parser matters in a large library. */
function plainFields(source: string): Record<string, string> | null {
  const fields = new Map<string, string>();
  for (const line of source.replace(/\n$/, "").split("\n")) {
    const [, key, value] = /^([a-z][\w-]{0,63}): ([A-Za-z](?:[ -~]*[!-9;-~])?)$/.exec(line) ?? [];
    if (!key || !value || fields.has(key) || /: | #|^(true|false|null)$/i.test(value)) return null;
    fields.set(key, value);
  }
  return Object.fromEntries(fields);
}

/** Reads each top-level key apart, and takes as plain text the ones that YAML refuses. */
function recover(source: string): Record<string, unknown> {
  const fields = new Map<string, unknown>();
  for (const block of source.split(/^(?=[\w-]+[ \t]*:(?:\s|$))/m)) {
    const [head, key] = KEY.exec(block.split("\n", 1)[0] as string) ?? [];
    if (!head || !key) continue;
    const plain = block
      .slice(head.length)
      .replace(/^[>|][+-]?\n/, "")
      .trim()
      .split(/\s+/)
      .join(" ");
    let value: unknown = plain.replace(/^(["'])(.*)\1$/, "$2");
    try {
      const read = parseYaml(block, "").value;
      if (isRecord(read) && key in read) value = read[key];
    } catch {
      // The plain text stands.
    }
    fields.set(key, key === "description" && typeof value !== "string" ? plain : value);
  }
  return Object.fromEntries(fields);
}
