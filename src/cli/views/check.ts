import { spending } from "../../core/format.js";
import type { Output } from "../../ops/catalogue.js";
import { short } from "../../util/hash.js";
import { bad, blocks, bold, bullets, good, lines, section, warn } from "../layout.js";

export function view({ base, mergeBase, skills, notes, spent }: Output<"check">): string {
  const since = `the merge base with ${base} (${short(mergeBase)})`;
  const entries = skills.map(({ name, change, verdict, passed, reasons, notes, limits }) => {
    const result = passed ? good("passed") : (verdict === "inconclusive" ? warn : bad)(verdict);
    return lines(
      `${bold(name)}  ${change}  ${result}`,
      bullets(reasons),
      section("For the reviewer", notes),
      section("What this does not show", limits),
    );
  });
  return blocks(
    skills.length === 0 && `No skill has changed since ${since}.`,
    ...entries,
    section("Also in this change", notes),
    skills.length > 0 && `Compared with ${since}. Spent: ${spending(spent)}.`,
  );
}
