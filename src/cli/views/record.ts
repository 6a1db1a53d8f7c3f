import type { Output } from "../../ops/catalogue.js";
import { bad, blocks, findingLine, lines, table } from "../layout.js";

export function view({ records, findings }: Output<"record">): string {
  const rows = records.map(({ skill, file, passed, failed, skipped }) => [
    skill,
    file,
    String(passed),
    failed > 0 ? bad(String(failed)) : "0",
    String(skipped),
  ]);
  return blocks(
    table(["skill", "test file", "passed", "failed", "skipped"], rows),
    lines(...findings.map(findingLine)),
    lines(
      records.some(({ skipped }) => skipped > 0) && "A file with skipped tests does not count as a pass.",
      records.some(({ commit }) => commit === null) && "There are uncommitted files, so this run cannot be `proven`.",
      "Recorded. Commit ledger/ to share it.",
    ),
  );
}
