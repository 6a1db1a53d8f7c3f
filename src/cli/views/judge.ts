import type { Output } from "../../ops/catalogue.js";
import { short } from "../../util/hash.js";
import { lines } from "../layout.js";

export function view({ summary, record, outcome, said, agreement }: Output<"judge">): string {
  if (!said)
    return lines(summary, `Recorded as ${short(record)}, in mode manual. It never counts as scripted evidence.`);
  return lines(
    summary,
    said === outcome
      ? "The judge said the same."
      : "The judge said otherwise, and will be shown your ruling. Verdicts that rest on it need `ratchet retest`.",
    `It has agreed with you on ${agreement.agreed} of ${agreement.of}. Recorded as ${short(record)}.`,
  );
}
