import { styleOf } from "../account.js";
import { clip, fit, type Line, line, paragraph, rule, span, spread } from "../text.js";
import { TABS, type Tab } from "./entries.js";
import { footerLines } from "./footer.js";
import { helpLines } from "./help.js";
import { pageOf } from "./page.js";
import type { Review } from "./review.js";

const SMALLEST = { columns: 50, rows: 14 };

const EMPTY: Record<Tab, string> = {
  Queue: "Nothing waits. `ratchet improve <skill>` and `ratchet sweep` make proposals.",
  Trades: "No trade is offered. A trade mends many cases and breaks a few.",
  Dropped: "No change has been dropped.",
  History: "The ledger is empty.",
  Drafts: "No drafted case waits. `ratchet cases draft <skill>` writes some.",
};

export function isTooSmall({ size }: Review): boolean {
  return size.columns < SMALLEST.columns || size.rows < SMALLEST.rows;
}

/** The whole screen: exactly as many rows as the terminal has, none wider than it. */
export function frameOf(review: Review): Line[] {
  const { columns, rows } = review.size;
  const filled = (lines: Line[], height: number): Line[] =>
    Array.from({ length: height }, (_, row) => lines[row] ?? []);
  if (isTooSmall(review)) {
    return filled(paragraph(`The review needs ${SMALLEST.columns} by ${SMALLEST.rows}. Ctrl-C quits.`, columns), rows);
  }
  const height = bodyHeight(review);
  const scroll = review.opened ? Math.min(review.scroll, scrollLimit(review)) : 0;
  const night = review.tab === "Queue" && review.night ? paragraph(review.night, columns, "dim").slice(0, 3) : [];
  const [header, body] = review.help
    ? [line(span("Help", "bold")), helpLines(columns)]
    : review.opened
      ? [pageHeader(review, scroll + height), review.page().lines.slice(scroll, scroll + height)]
      : [listHeader(review), [...night, ...listLines(review, height - night.length)]];
  return filled([header, ...filled(body, height), ...footerLines(review)], rows).map((row) => clip(row, columns));
}

export function bodyHeight(review: Review): number {
  return Math.max(0, review.size.rows - 1 - footerLines(review).length);
}

export function scrollLimit(review: Review): number {
  return Math.max(0, review.page().lines.length - bodyHeight(review));
}

function listHeader(review: Review): Line {
  const tabs = TABS.flatMap((tab) => {
    const label = `${tab} ${review.entries(tab).length}`;
    return line(tab === review.tab ? span(`[${label}]`, "chosen") : ` ${label} `, " ");
  });
  const { owner, skill } = review.options.flags;
  const scope = [owner && `for ${owner}`, skill, review.filter && `/${review.filter}`].filter(Boolean).join("  ");
  return line(...tabs, span(` ${scope}`, "dim"));
}

function pageHeader(review: Review, seen: number): Line {
  const account = review.opened?.proposal?.account;
  const title = account
    ? line(span(`${account.skill} ${account.id}: `, "bold"), span(account.status, styleOf(account.tone)))
    : line(span(review.opened?.entry.title ?? "", "bold"));
  const below = review.page().lines.length - seen;
  const place = `${review.cursor + 1} of ${review.entries().length}`;
  return spread(title, line(below > 0 && span(`↓ ${below} more  `, "key"), span(place, "dim")), review.size.columns);
}

/** A screen of entries, and below it the start of the chosen one. */
function listLines(review: Review, height: number): Line[] {
  const width = review.size.columns;
  const { cursor } = review;
  const entries = review.entries();
  const chosen = entries[cursor];
  if (!chosen) return [rule(width), ...paragraph(review.filter ? "Nothing matches." : EMPTY[review.tab], width, "dim")];
  const room = Math.max(1, Math.min(entries.length, height - 1 - Math.floor(height / 3)));
  const top = Math.max(0, Math.min(cursor - Math.floor(room / 2), entries.length - room));
  const rows = entries.slice(top, top + room).map((entry) => {
    if (entry !== chosen) return line("  ", ...entry.row);
    return fit(line("> ", ...entry.row), width).map(({ text }) => span(text, "chosen"));
  });
  const place = entries.length > room && span(`${cursor + 1} of ${entries.length}`, "dim");
  return [rule(width, place), ...rows, ...pageOf(chosen.sections(review.look), review.look).lines];
}
