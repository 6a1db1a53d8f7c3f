import { type Line, line, rule, span, table } from "../text.js";

const HELP: Record<string, [string, string][]> = {
  "In a list": [
    ["Enter", "open the entry"],
    ["Tab ← → 1-4", "go to Queue, Dropped, History or Drafts"],
    ["/  u  q", "filter; update the lists; quit"],
  ],
  "In a proposal": [
    ["a", "adopt this exact version, with a reason"],
    ["r", "reject it, with a reason that the improver is told"],
    ["e", "edit it in $EDITOR, and gate the edit as a new candidate"],
    ["t", "retest a stale or dropped one. e and t ask before spending"],
    ["Tab ← → Esc", "next section; previous or next entry; back"],
  ],
  "In a draft": [["a  r", "accept it as a case; discard it"]],
  Moving: [["↑ ↓ j k", "a row. Space, b: a screen. g, G: the start, the end"]],
  Marks: [
    ["0/6 → 6/6", "trials passed before the change, and after it"],
    ["├──●──┤", "a pass rate and its 95% interval"],
    ["!", "there is a note for the reviewer"],
    ["stale", "something that the verdict rests on has changed"],
    ["retried", "suspected of a loss, tried again and cleared"],
  ],
};

export function helpLines(width: number): Line[] {
  return Object.entries(HELP).flatMap(([title, rows]) => [
    rule(width, span(title, "bold")),
    ...table(rows.map(([keys, meaning]) => [line(span(` ${keys}`.padEnd(13), "key")), line(meaning)])),
  ]);
}
