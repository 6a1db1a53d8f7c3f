import type { Drafted, Drop } from "../../cases/drafter.js";
import { spending } from "../../core/format.js";
import type { Output } from "../../ops/catalogue.js";
import { groupBy } from "../../util/group.js";
import { plural } from "../../util/text.js";
import { blocks, lines, section, table, warn } from "../layout.js";

const DROPS: Record<Drop, string> = {
  unreadable: "the reply was cut off, or not in the form asked for",
  "bad-check": "a check was missing or not valid",
  "good-fails": "the checks failed their own good answer",
  "bad-passes": "the checks passed their own bad answer",
  "empty-passes": "the checks passed an empty answer",
  "paste-passes": "the checks passed an answer that only pasted its files",
  duplicate: "too like another case, draft or check",
  "stays-prose": "no criterion could be checked by a script",
};

export function view(output: Output<"cases draft">): string {
  const reasons = Object.entries(DROPS).flatMap(([why, text]) => {
    const { length } = output.dropped.filter((drop) => drop.why === why);
    return length > 0 ? `${length}: ${text}` : [];
  });
  return blocks(draftTable(output.drafts), section("Dropped", reasons), ending(output));
}

export function draftTable(drafts: Drafted["drafts"]): string {
  const groups = groupBy(drafts, ({ skill, origin }) => [`${skill}\n${origin}`]);
  const rows = [...groups.keys()].sort().map((key) => {
    const group = groups.get(key) ?? [];
    return [...key.split("\n"), String(group.length), String(group.filter(({ set }) => set === "heldout").length)];
  });
  return rows.length > 0 ? table(["skill", "origin", "drafts", "of them held out"], rows) : "No draft was made.";
}

export function ending({
  drafts,
  unanswered,
  spent,
  stopped,
}: Omit<Output<"cases draft">, "skill" | "dropped">): string {
  return lines(
    spent.calls > 0 && `Spent ${spending(spent).replace(/^0 trials, /, "")}.`,
    unanswered > 0 &&
      warn(
        `${plural(unanswered, "question")} got no answer (${stopped ?? "outage"}). Run the command again with --resume.`,
      ),
    drafts.length > 0 &&
      "No draft counts until you accept it. Read them with `ratchet cases list`, or in `ratchet review`.",
  );
}
