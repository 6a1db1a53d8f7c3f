import { statusOf } from "../../candidate/account/account.js";
import { proposalRows } from "../../candidate/account/diff.js";
import { waits } from "../../core/candidate.js";
import { recordText } from "../../core/record-text.js";
import { oneLine } from "../../util/text.js";
import { styleOf } from "../account.js";
import { diffLines } from "../diff.js";
import { bullets, type Line, line, paragraph, span, table } from "../text.js";
import type { Draft, Listed, Listing, Logged } from "./data.js";
import type { Look, Section } from "./page.js";

export const TABS = ["Queue", "Trades", "Dropped", "History", "Drafts"] as const;
export type Tab = (typeof TABS)[number];

/** One row of a list. */
export interface Entry {
  /** What Enter opens: a candidate, or else the entry's own sections. */
  candidate?: string;
  draft?: Draft;
  title: string;
  row: Line;
  sections(look: Look): Section[];
}

type Unaligned = Omit<Entry, "row"> & { cells: Line[] };

const ROW_TEXT = 240;

export function entriesOf({ candidates, records, drafts }: Listing): Record<Tab, Entry[]> {
  const dropped = candidates.filter(({ state }) => state === "dropped");
  return {
    Queue: aligned(candidates.filter((each) => waits(each) && !each.trade).map(candidateEntry)),
    Trades: aligned(candidates.filter((each) => waits(each) && each.trade).map(candidateEntry)),
    Dropped: aligned(dropped.reverse().map(candidateEntry)),
    History: aligned(records.toReversed().map(recordEntry)),
    Drafts: aligned(drafts.map(draftEntry)),
  };
}

function aligned(entries: Unaligned[]): Entry[] {
  const rows = table(
    entries.map(({ cells }) => cells),
    [24, 24],
  );
  return entries.map(({ cells: _cells, ...entry }, index) => ({ ...entry, row: rows[index] ?? [] }));
}

function candidateEntry(candidate: Listed): Unaligned {
  const { id, skill, state, why, summary, reasons, moved, notes, parent, owners, proposal } = candidate;
  const [status, tone] = statusOf(candidate, state);
  const about = [`${id}: ${status}`, parent && `builds on ${parent}`, owners.length > 0 && `for ${owners.join(" ")}`];
  return {
    candidate: id,
    title: id,
    cells: [
      line(span(id, "dim")),
      line(skill),
      line(notes.length > 0 && span("!", "warn")),
      line(span(state === "stale" || candidate.guardedIn || !summary ? status : summary, styleOf(tone))),
      line(oneLine(why, ROW_TEXT)),
    ],
    sections: ({ width, colour }) => [
      {
        title: about.filter(Boolean).join(", "),
        lines: [
          ...bullets([...moved.map(({ message }) => message), ...notes], width, "warn"),
          ...(proposal ? diffLines(proposalRows(proposal), width, colour) : []),
          ...paragraph(`Why: ${oneLine(why, 2 * ROW_TEXT)}`, width),
          ...(summary ? [] : bullets(reasons, width)),
        ],
      },
    ],
  };
}

function recordEntry(record: Logged): Unaligned {
  const time = record.at.slice(0, 16).replace("T", " ");
  const decided = record.type === "adopt" || record.type === "reject" || record.type === "rollback";
  const handoff = record.type === "loop" ? record.handoff : null;
  return {
    candidate: record.type === "verdict" ? record.candidate : decided ? record.candidates.at(-1) : undefined,
    title: record.type,
    cells: [
      line(span(time, "dim")),
      line(span(record.type, decided ? "bold" : undefined)),
      line(oneLine(decided ? `${record.skill}: ${record.reason}` : recordText(record), ROW_TEXT)),
    ],
    sections: ({ width }) => [
      { title: `${time} UTC`, lines: paragraph(recordText(record), width) },
      {
        title: "Still failing",
        lines: bullets(handoff?.failing.map(({ cause, cases }) => `${cases.join(", ")}: ${cause}`) ?? [], width),
      },
      { title: "What might help", lines: bullets(handoff?.advice ?? [], width) },
    ],
  };
}

function draftEntry(draft: Draft): Unaligned {
  const { id, skill, set, input, applies, tags, checks, good, bad, origin, why } = draft;
  const kind = `${set === "heldout" ? "held out" : set}${applies ? "" : ", should not apply"}`;
  return {
    draft,
    title: `${id}  ${skill}  ${kind}`,
    cells: [line(span(id, "dim")), line(skill), line(span(kind, "dim")), line(oneLine(input, ROW_TEXT))],
    sections: ({ width }) => [
      { title: "Input", lines: paragraph(input, width) },
      {
        title: "Checks",
        lines: checks.length > 0 ? bullets(checks, width) : paragraph("None, so it would be ungraded.", width, "warn"),
      },
      { title: "An answer that should pass", lines: good === null ? [] : paragraph(good, width, "good") },
      { title: "An answer that should fail", lines: bad === null ? [] : paragraph(bad, width, "bad") },
      { title: "Why", lines: why ? paragraph(why, width) : [] },
      {
        title: "Origin",
        lines: paragraph(`${origin}${tags.length > 0 ? `; tagged ${tags.join(", ")}` : ""}`, width),
      },
    ],
  };
}
