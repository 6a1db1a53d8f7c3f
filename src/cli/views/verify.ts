import type { Output } from "../../ops/catalogue.js";
import { bad, blocks, good, lines, type Shown } from "../layout.js";
import { findingLines } from "../parts/findings.js";
import { allFindings, tally } from "../parts/standing.js";

const WARNING_LINES = 20;

/** A CI log is read from its end, and must name every failure. */
export function view(output: Output<"verify">, { all }: Shown): string {
  const of = (level: string) => allFindings(output).filter((finding) => finding.level === level);
  return blocks(
    lines(...findingLines(of("warning"), all ? Infinity : WARNING_LINES), ...findingLines(of("error"), Infinity)),
    `${output.ok ? good("Passed") : bad("Failed")}: ${tally(output)}`,
  );
}
