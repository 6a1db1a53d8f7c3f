import { spending } from "../../core/format.js";
import type { OutputOf } from "../../ops/operation.js";
import type { operation } from "../../ops/propose.js";
import { blocks, lines, section } from "../layout.js";
import { candidateHeading, nextStep } from "../parts/candidate.js";

export function view(candidate: OutputOf<typeof operation>): string {
  return blocks(
    candidateHeading(candidate),
    section("What this does not show", candidate.limits),
    lines(`Spent: ${spending(candidate.spent)}.`, nextStep(candidate)),
  );
}
