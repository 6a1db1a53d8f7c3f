import { spending } from "../../core/format.js";
import type { operation } from "../../ops/improve.js";
import type { OutputOf } from "../../ops/operation.js";
import { blocks, lines } from "../layout.js";
import { improvementText } from "../parts/improvement.js";

export function view(improvement: OutputOf<typeof operation>): string {
  const top = improvement.candidates.findLast((candidate) => candidate.state === "queued");
  return blocks(
    improvementText(improvement),
    lines(`Spent: ${spending(improvement.spent)}.`, top && `Next: ratchet review, or ratchet show ${top.id}`),
  );
}
