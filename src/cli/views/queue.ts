import { statusOf } from "../../candidate/account/account.js";
import type { Output } from "../../ops/catalogue.js";
import { oneLine } from "../../util/text.js";
import { blocks, bold, bullets, dim, lines } from "../layout.js";
import { toned } from "../parts/account.js";

export function view({ candidates, offered }: Output<"queue">): string {
  if (candidates.length + offered.length === 0) return "Nothing waits.";
  return blocks(
    lines(...candidates.map(entryText)),
    offered.length > 0 && lines(bold("Trades, which mend some cases and break others"), ...offered.map(entryText)),
    "Next: ratchet review, or ratchet show <id>",
  );
}

function entryText(candidate: Output<"queue">["candidates"][number]): string {
  const { id, skill, state, summary, parent, owners, why, moved, notes } = candidate;
  const about = [summary, parent && `builds on ${parent}`, owners.length > 0 && `for ${owners.join(" ")}`];
  const stale = moved.map(({ message }) => `${message} Run: ratchet retest ${id}`);
  return lines(
    [`${bold(id)} ${skill}: ${toned(...statusOf(candidate, state))}`, ...about].filter(Boolean).join("; "),
    `  ${dim(oneLine(why, 110))}`,
    summary && bullets([...stale, ...notes]),
  );
}
