import type { OutputOf } from "../../ops/operation.js";
import type { operation } from "../../ops/verify.js";
import { bad, blocks, good, lines } from "../layout.js";
import { allFindings, findingLines, tally } from "../parts/standing.js";

export function view(output: OutputOf<typeof operation>): string {
  return blocks(
    lines(...findingLines(allFindings(output))),
    `${output.ok ? good("Passed") : bad("Failed")}: ${tally(output)}`,
  );
}
