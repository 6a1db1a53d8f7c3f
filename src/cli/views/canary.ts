import { armLabel, score, spending } from "../../core/format.js";
import type { Output } from "../../ops/catalogue.js";
import { bad, blocks, bold, bullets, good, lines, section, table, warn } from "../layout.js";

export function view({ skills, spent }: Output<"canary">): string {
  const parts = skills.flatMap(({ name, verdict, reasons, reference, moved, cells }) => {
    const word = { held: good, regressed: bad, inconclusive: warn }[verdict](verdict);
    const against = reference ? `, against the ${reference.source} of ${reference.at.slice(0, 10)}` : "";
    const rows = cells.map((cell) => [cell.case, armLabel(cell), score(cell.before), score(cell.now), cell.mark ?? ""]);
    return [
      lines(`${bold(name)}  ${word}${against}`, bullets(reasons)),
      rows.length > 0 && table(["case", "arm", "then", "now", ""], rows),
      section(
        "What has changed",
        moved.map(({ message }) => message),
      ),
    ];
  });
  return blocks(...parts, `Spent: ${spending(spent)}.`);
}
