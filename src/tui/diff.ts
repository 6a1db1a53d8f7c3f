import type { DiffRow } from "../candidate/account/diff.js";
import { type Line, span, wrap } from "./text.js";

const LOOKS = {
  place: { sign: "", style: "dim" },
  binary: { sign: "", style: "warn" },
  same: { sign: "  ", style: "dim" },
  removed: { sign: "- ", style: "bad" },
  added: { sign: "+ ", style: "good" },
} as const;
const MARKS = { removed: ["[-", "-]"], added: ["{+", "+}"] };

/** The changed words are marked by colour, or else by brackets. No changed line is ever cut. */
export function diffLines(rows: DiffRow[], width: number, colour: boolean): Line[] {
  return rows.flatMap(({ kind, pieces }) => {
    const { sign, style } = LOOKS[kind];
    const side = kind === "added" ? kind : "removed";
    const spans = pieces.map(({ text, changed }) =>
      changed ? span(colour ? text : MARKS[side].join(text), side) : span(text, style),
    );
    return wrap(spans, width - sign.length).map((row) => [span(sign, style), ...row]);
  });
}
