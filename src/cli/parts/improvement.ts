import type { z } from "zod";
import type { Handoff } from "../../core/record.js";
import type { Improvement } from "../../ops/improve.js";
import { listed, oneLine } from "../../util/text.js";
import { blocks, bold, bullets, good, lines, section, warn } from "../layout.js";
import { candidateTable } from "./candidate.js";

const OUTCOMES = {
  queued: good("a change is queued"),
  handoff: warn("handed off to you"),
  "nothing-to-fix": "nothing to fix",
};

export function improvementText({ skill, outcome, candidates, handoff, notes }: z.output<typeof Improvement>): string {
  const queued = candidates.filter((candidate) => candidate.state !== "dropped");
  return blocks(
    lines(`${bold(skill)}: ${OUTCOMES[outcome]}`, bullets(notes)),
    candidates.length > 0 && candidateTable(candidates),
    ...queued.map(({ id, reasons }) => section(id, reasons)),
    handoff && handoffText(handoff),
  );
}

function handoffText({ reason, tried, failing, advice }: Handoff): string {
  const dropped = tried.filter(({ verdict }) => verdict !== "improved" && verdict !== "leaner");
  return blocks(
    reason,
    section(
      "Tried",
      dropped.map(({ id, verdict, reason }) => `${id} ${verdict}: ${oneLine(reason, 240)}`),
    ),
    section(
      "Still failing",
      failing.map(({ cause, cases }) => `${listed(cases)}: ${oneLine(cause, 200)}`),
    ),
    section("What might help", advice),
  );
}
