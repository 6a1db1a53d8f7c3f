import { patchRows } from "../candidate/account/diff.js";
import type { Block, Tone } from "../candidate/account/types.js";
import { oneLine } from "../util/text.js";
import { diffLines } from "./diff.js";
import { bullets, clip, type Line, line, paragraph, type Style, span, table, widthOf } from "./text.js";
import { quoted } from "./transcript.js";

export const styleOf = (tone: Tone): Style | undefined => (tone === "plain" ? undefined : tone);

/** One piece of an account as rows, for the review and for `show` alike. */
export function blockLines(block: Block, width: number, colour: boolean): Line[] {
  switch (block.kind) {
    case "text":
      return paragraph(block.text, width, styleOf(block.tone));
    case "list":
      return bullets(block.items, width, styleOf(block.tone));
    case "diff":
      return diffLines(patchRows(block.patch), width, colour);
    case "answers": {
      const quote = (label: string, text: string, style: Style): Line[] =>
        quoted(label, oneLine(text, 2 * Math.min(width, 120) - 32), width, style);
      const side = (name: "before" | "after"): Line[] =>
        quote(name, block[name], name === block.failed ? "bad" : "good");
      const alike = oneLine(block.before, 60) === oneLine(block.after, 60);
      return [
        ...quote("asked", block.input, "dim"),
        ...side("before"),
        ...side("after"),
        ...(alike && block.why ? quote("failed", `${block.failed}: ${block.why}`, "dim") : []),
      ];
    }
    case "table": {
      const rows = [
        block.header.map((name) => line(span(name, "dim"))),
        ...block.rows.map(({ cells, tone }) => cells.map((cell) => line(span(cell, styleOf(tone))))),
      ];
      const rest = table(rows.map((row) => row.slice(1))).reduce((most, row) => Math.max(most, widthOf(row)), 0);
      return table(rows, [Math.max(22, width - rest - 2)]).map((row) => clip(row, width));
    }
  }
}
