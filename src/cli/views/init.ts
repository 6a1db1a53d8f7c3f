import type { operation } from "../../ops/init.js";
import type { OutputOf } from "../../ops/operation.js";
import { plural } from "../../util/text.js";
import { bad, blocks, lines, section, table } from "../layout.js";

export function view({ written, kept, skills, next }: OutputOf<typeof operation>): string {
  const rows = skills.map(({ name, cases, lacks, problem }) => [
    name,
    ...[cases.regression, cases.heldout, cases.scripted].map(String),
    problem ? bad("cannot be read") : lacks.join(", "),
  ]);
  return blocks(
    lines(
      written.length > 0 && `Wrote ${written.join(", ")}.`,
      kept.length > 0 && `Left as it was: ${kept.join(", ")}.`,
      `Found ${plural(skills.length, "skill")}.`,
    ),
    rows.length > 0 && table(["skill", "cases", "held out", "scripted", "lacks"], rows),
    section(
      "To mend",
      skills.flatMap(({ problem }) => problem ?? []),
    ),
    section("Next", next),
  );
}
