import type { OutputOf } from "../../ops/operation.js";
import type { operation } from "../../ops/status.js";
import { bad, blocks, dim, lines, table } from "../layout.js";
import { allFindings, factText, findingLines, tally, testedText } from "../parts/standing.js";

export function view(output: OutputOf<typeof operation>): string {
  const rows = output.skills.map((skill) => {
    const shared = skill.findings.some(({ code }) => code === "name-clash");
    const note = !skill.valid ? bad(" (invalid)") : skill.status === "active" ? "" : dim(` (${skill.status})`);
    return [
      `${shared ? skill.path : skill.name}${note}`,
      testedText(skill),
      ...[skill.documented, skill.enforced, skill.used].map(factText),
      String(skill.cases.regression),
      String(skill.cases.heldout),
    ];
  });
  return blocks(
    rows.length > 0 && table(["skill", "tested", "documented", "enforced", "used", "cases", "held out"], rows),
    lines(...findingLines(allFindings(output))),
    `${tally(output)}${rows.length > 0 ? " See the evidence with: ratchet explain <skill>" : ""}`,
  );
}
