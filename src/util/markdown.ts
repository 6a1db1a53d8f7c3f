import { printable } from "./text.js";

/** Text for one line or one table cell, in which nothing acts as markup, HTML, a link or a mention. */
export function inline(text: string): string {
  return printable(text)
    .replace(/\s+/g, " ")
    .replace(/[\\`*_[\]|~#]/g, "\\$&")
    .replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/@(?=\w)|:(?=\/\/)/g, "$&&#8203;");
}

/** A code block whose fence the text cannot close. */
export function fenced(text: string, language = "text"): string {
  const longest = (text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${printable(text).trimEnd()}\n${fence}`;
}

export function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${inline(item)}`).join("\n");
}

export function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map(inline).join(" | ")} |`;
  return [line(header), `|${"---|".repeat(header.length)}`, ...rows.map(line)].join("\n");
}

/** Joins the blocks that are present. */
export function document(...blocks: (string | false | null | undefined)[]): string {
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
