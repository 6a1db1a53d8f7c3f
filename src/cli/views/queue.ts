import type { OutputOf } from "../../ops/operation.js";
import type { operation } from "../../ops/queue.js";
import { blocks, section } from "../layout.js";
import { candidateTable } from "../parts/candidate.js";

export function view({ candidates }: OutputOf<typeof operation>): string {
  if (candidates.length === 0) return "Nothing waits.";
  const stale = candidates.filter((candidate) => candidate.state === "stale");
  return blocks(
    candidateTable(candidates),
    section(
      "Stale; `ratchet retest <id>` gates one again",
      stale.map(({ id, moved }) => `${id}: ${moved.map(({ message }) => message).join(" ")}`),
    ),
    "See one with: ratchet show <id>",
  );
}
