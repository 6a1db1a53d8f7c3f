import { type Line, line, rule, span, table } from "../text.js";

const HELP: Record<string, [string, string][]> = {
  "In a list": [
    ["Enter", "open the entry"],
    ["Tab ← → 1-5", "go to Queue, Trades, Dropped, History or Drafts"],
    ["/  u  q", "filter; update the lists; quit"],
  ],
  "In a proposal": [
    ["a", "adopt this exact version, with a reason"],
    ["T", "accept a trade, and give up the cases that it breaks"],
    ["r", "reject it, with a reason that the improver is told"],
    ["e", "edit it in $EDITOR, and gate the edit as a new candidate"],
    ["t", "retest a stale or dropped one. e and t ask before spending"],
    ["c", "go through the judge's opinions, and give your own on one"],
    ["Tab ← → Esc", "next section; previous or next entry; back"],
  ],
  "In a draft": [["a  r", "accept it as a case; discard it"]],
  Moving: [["↑ ↓ j k", "a row. Space, b: a screen. g, G: the start, the end"]],
  Marks: [["!  stale", "there is a note for you; it needs a new test"]],
};

export function helpLines(width: number): Line[] {
  return Object.entries(HELP).flatMap(([title, rows]) => [
    rule(width, span(title, "bold")),
    ...table(rows.map(([keys, meaning]) => [line(span(` ${keys}`.padEnd(13), "key")), line(meaning)])),
  ]);
}
