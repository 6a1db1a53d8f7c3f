import type { MovedCases } from "../../cases/heldout.js";
import { listed, plural } from "../../util/text.js";
import { blocks, lines, section } from "../layout.js";

export function movedCases(where: string, { skill, moved, cases, written, deleted, notes }: MovedCases): string {
  return blocks(
    lines(
      moved.length > 0 ? `Moved ${plural(moved.length, "case")} ${where}: ${listed(moved, 20)}.` : "Nothing was moved.",
      `${skill} has ${plural(cases.regression, "regression case")} and ${cases.heldout} held out.`,
    ),
    section("Written", written),
    section("Deleted", deleted),
    section("Notes", notes),
    moved.length > 0 && "The suite has changed, so earlier evidence is stale. Nothing was committed.",
  );
}
