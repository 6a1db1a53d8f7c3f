import { styleText } from "node:util";
import stringWidth from "string-width";
import type { Finding } from "../core/finding.js";

const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
const COLOURED =
  !NO_COLOR && (Boolean(FORCE_COLOR && FORCE_COLOR !== "0") || (process.stdout.isTTY && TERM !== "dumb"));

/** The lines and columns that a summary keeps within. */
export const SCREEN = 45;
export const WIDTH = 120;

/** What a view gets besides the output. `all` asks an abridged one for the rest. */
export interface Shown {
  all: boolean;
}

const painter =
  (style: "bold" | "dim" | "green" | "red" | "yellow") =>
  (text: string): string =>
    COLOURED && text ? styleText(style, text, { validateStream: false }) : text;

export const bold = painter("bold");
export const dim = painter("dim");
export const good = painter("green");
export const bad = painter("red");
export const warn = painter("yellow");

/** Columns that line up, whatever their colours and scripts. The first row is the header. */
export function table(header: string[], rows: string[][]): string {
  const all = [header.map(dim), ...rows].map((row) => row.map((cell) => cell.replace(/[\n\t]+/g, " ")));
  const widths = header.map((_name, column) =>
    all.reduce((most, row) => Math.max(most, stringWidth(row[column] ?? "")), 0),
  );
  return all
    .map((row) =>
      row
        .map((cell, column) => cell + " ".repeat((widths[column] ?? 0) - stringWidth(cell)))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

export function bullets(items: readonly string[]): string {
  return items.map((item) => `  - ${item.replaceAll("\n", "\n    ")}`).join("\n");
}

/** A heading and its list, or nothing if the list is empty. */
export function section(heading: string, items: readonly string[]): string {
  return items.length > 0 ? `${bold(heading)}\n${bullets(items)}` : "";
}

type Part = string | false | null | undefined;

/** Joins the parts that are present, with an empty line between them. */
export function blocks(...parts: Part[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function lines(...parts: Part[]): string {
  return parts.filter(Boolean).join("\n");
}

export function findingLine({ level, file, line, message, fix }: Finding): string {
  const place = file ? `${file}${line ? `:${line}` : ""}: ` : "";
  return `${level === "error" ? bad("error") : warn("warning")}  ${place}${message}${fix ? ` ${dim(fix)}` : ""}`;
}

/** The rows that lines take on a screen, which wraps them. */
export function rowsOf(texts: string[]): number {
  const rows = texts.flatMap((text) => text.split("\n"));
  return rows.reduce((sum, row) => sum + Math.max(1, Math.ceil(stringWidth(row) / WIDTH)), 0);
}

/** The line that a summary ends with. */
export function nextStep(command: string, why?: string): string {
  return `${bold("Next:")} ${command}${why ? dim(`    # ${why}`) : ""}`;
}
