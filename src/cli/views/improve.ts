import { statusOf } from "../../candidate/account/account.js";
import type { Output } from "../../ops/catalogue.js";
import { spentText } from "../../ops/digest.js";
import { listed, oneLine } from "../../util/text.js";
import { blocks, bold, bullets, good, lines, section, warn } from "../layout.js";
import { accountText } from "../parts/account.js";

const OUTCOMES = {
  queued: good("a change is queued"),
  handoff: warn("handed off to you"),
  "nothing-to-fix": "nothing to fix",
};

export function view(improvement: Output<"improve">): string {
  const { skill, outcome, summary, candidates, accounts, handoff, notes, spent, stopped } = improvement;
  const tried = (isOpen: boolean): string[] =>
    candidates
      .filter(({ state, verdict }) => state === "dropped" && (verdict === "inconclusive") === isOpen)
      .map((each) => `${each.id}, ${statusOf(each)[0]}. ${oneLine(each.reasons.join(" "), 240)}`);
  const failing = handoff?.failing.map(({ cause, cases }) => `${listed(cases)}: ${oneLine(cause, 200)}`);
  return blocks(
    lines(
      `${bold(skill)}: ${stopped && outcome === "handoff" ? warn("not finished") : OUTCOMES[outcome]}`,
      summary,
      handoff?.reason,
      bullets(notes),
      spentText(spent, stopped, summary),
    ),
    section("Tried, and not kept", tried(false)),
    section("Kept for the next run", tried(true)),
    section("Still failing", failing ?? []),
    section("What might help", handoff?.advice ?? []),
    ...accounts.map(accountText),
  );
}
