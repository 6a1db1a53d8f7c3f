import { listed } from "../../util/text.js";
import { keptLines } from "../activity.js";
import { clip, hang, type Line, line, type Part, paragraph, ruleOf, span, wrap } from "../text.js";
import { opinionsOf } from "./corrections.js";
import type { Prompt, Review, Work } from "./review.js";

const ARROWS: Record<string, string> = { left: "←", right: "→" };

/** What stays below the scrolling part: the work in hand, a question, or the keys. */
export function footerLines(review: Review): Line[] {
  const { work, prompt, message, size } = review;
  const width = size.columns;
  const said = message
    ? atMost(paragraph(message.text.trim(), width, message.style), Math.ceil(size.rows / 4), width)
    : [];
  const room = size.rows - said.length - 5;
  if (work?.spends) return workLines(work, width, Math.ceil(size.rows / 3));
  if (prompt) return promptLines(prompt, said, width, room);
  const last = work ? line(span(`${work.label}…`, "dim")) : keysOf(review);
  if (review.help) return [last];
  return review.opened ? [summaryLine(review), ...said, last] : [...said, last];
}

function workLines({ label, activity, controller }: Work, width: number, height: number): Line[] {
  return [
    edge(width, span(label, "bold")),
    ...activity.kept.flatMap((event) => keptLines(event, width)).slice(1 - height),
    ...activity.lines(width, 3),
    controller.signal.aborted ? line(span("Stopping…", "warn")) : keys(["Esc", "stop"]),
  ];
}

function promptLines({ title, lines, text, choices }: Prompt, said: Line[], width: number, room: number): Line[] {
  const usual = text === null ? { y: "yes", n: "no" } : { Enter: "confirm", Esc: "cancel" };
  const offered = choices ? { ...choices, Esc: "cancel" } : usual;
  const lead = line(span("Reason: ", "bold"));
  const field = text === null ? [] : hang(lead, wrap(line(text, span("█", "key")), width - 8).slice(-3));
  return [
    edge(width, span(title, "bold")),
    ...atMost(lines(width), Math.max(1, room - field.length), width),
    ...field,
    ...said,
    keys(...Object.entries(offered).map(([key, meaning]): [string, string] => [ARROWS[key] ?? key, meaning])),
  ];
}

/** It stands by the adopt key, however far the owner has scrolled. */
function summaryLine({ opened, size }: Review): Line {
  const account = opened?.proposal?.account;
  const stack = account?.comesWith[0] && `; comes with ${listed(account.comesWith, 2)}`;
  return edge(size.columns, account && span(account.summary, "bold"), stack);
}

function keysOf({ help, opened, filtering, filter }: Review): Line {
  if (help) return keys(["Any key", "back"]);
  if (filtering)
    return line(span("/", "key"), filter, span("█", "key"), "  ", ...keys(["Enter", "keep"], ["Esc", "clear"]));
  if (!opened) {
    return keys(
      ["Enter", "open"],
      ["Tab", "next list"],
      filter ? ["Esc", "clear filter"] : ["/", "filter"],
      ["?", "help"],
      ["q", "quit"],
    );
  }
  const candidate = opened.proposal;
  const undecided = candidate && !candidate.decision;
  return keys(
    candidate?.state === "queued" && ["a", "adopt"],
    candidate?.state === "offered" && ["T", "accept trade"],
    undecided && ["r", "reject"],
    undecided && candidate.version !== null && ["e", "edit"],
    undecided && candidate.account.commands.some(({ command }) => command.includes(" retest ")) && ["t", "retest"],
    candidate && opinionsOf(candidate).length > 0 && ["c", "correct judge"],
    opened.entry.draft && ["a", "accept"],
    opened.entry.draft && ["r", "discard"],
    ["↑↓", "scroll"],
    ["?", "help"],
    ["Esc", "back"],
  );
}

/** A heavier line than a section's, since what is below it does not scroll. */
function edge(width: number, ...title: Part[]): Line {
  return ruleOf("━", width, title);
}

function keys(...pairs: ([string, string] | false | undefined)[]): Line {
  return pairs.flatMap((pair) => (pair ? line(span(pair[0], "key"), ` ${pair[1]}  `) : []));
}

function atMost(lines: Line[], height: number, width: number): Line[] {
  if (lines.length <= height) return lines;
  return [...lines.slice(0, height - 1), clip(line(...(lines[height - 1] ?? []), " …"), width)];
}
