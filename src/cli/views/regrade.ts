import type { Counts } from "../../core/evidence.js";
import { score, spending } from "../../core/format.js";
import type { Output } from "../../ops/catalogue.js";
import { short } from "../../util/hash.js";
import { listed, plural } from "../../util/text.js";
import { bad, blocks, bold, section, table } from "../layout.js";

export function view({ run, skills, spent }: Output<"regrade">): string {
  const parts = skills.flatMap(({ name, arms, changed, skipped, failing, errors, trials }) => [
    `${bold(name)}  ${plural(trials, "trial")} graded again`,
    arms.length > 0 &&
      table(
        ["version", "arm", "then", "now", "judge's criteria"],
        arms.map((row) => [short(row.version ?? ""), row.arm, ...[row.before, row.after, row.judgments].map(tally)]),
      ),
    section(
      "Changed",
      changed.map((row) =>
        `${row.case} (${row.arm}, ${plural(row.trials, "trial")}): ${row.before} to ${row.after}. ${row.why}`.trim(),
      ),
    ),
    section(
      "Not graded",
      skipped.map((row) => `${row.case} (${plural(row.trials, "trial")}): ${row.why}`),
    ),
    section("Errors", errors),
    failing.length > 0 && bad(`Failing: ${listed(failing, 20)}.`),
  ]);
  return blocks(...parts, `The transcripts are those of the run ${run}. Spent: ${spending(spent)}.`);
}

function tally(counts: Counts): string {
  const { passed, failed, errors, ungraded } = counts;
  return [
    passed + failed > 0 && score(counts),
    errors > 0 && plural(errors, "error"),
    ungraded > 0 && `${ungraded} ungraded`,
  ]
    .filter(Boolean)
    .join(", ");
}
