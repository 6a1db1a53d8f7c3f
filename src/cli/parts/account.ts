import type { Account, Section, Tone } from "../../candidate/account/types.js";
import { blockLines, styleOf } from "../../tui/account.js";
import { type Line, type Style, span } from "../../tui/text.js";
import { bad, blocks, bold, dim, good, lines, warn } from "../layout.js";

const PAINTS: Partial<Record<Style, (text: string) => string>> = {
  bold,
  dim,
  good,
  bad,
  warn,
  key: bold,
  added: (text) => bold(good(text)),
  removed: (text) => bold(bad(text)),
};

/** In a pipe nothing is wrapped, so that a search finds a whole sentence. */
export const WIDTH = process.stdout.isTTY ? Math.max(40, process.stdout.columns) : Number.MAX_SAFE_INTEGER;

export function painted(rows: Line[]): string {
  const paint = ({ text, style }: Line[number]): string => (style && PAINTS[style]?.(text)) ?? text;
  return rows.map((row) => row.map(paint).join("").trimEnd()).join("\n");
}

export function toned(text: string, tone: Tone): string {
  return painted([[span(text, styleOf(tone))]]);
}

export function sectionText({ title, blocks: parts }: Section): string {
  const coloured = bold("x") !== "x";
  return lines(bold(title), painted(parts.flatMap((block) => blockLines(block, WIDTH, coloured))));
}

function headingText({ skill, id, status, tone, summary }: Account): string {
  return lines(`${bold(`${skill} ${id}`)}: ${toned(status, tone)}`, summary);
}

/** Each command has its own line and is never wrapped, so that it can be copied. */
function commandsText({ commands }: Account): string {
  return lines(...commands.map(({ label, command }) => `${label}:  ${bold(command)}`));
}

export function accountText(account: Account): string {
  return blocks(headingText(account), ...account.sections.map(sectionText), commandsText(account));
}
