import type { Output } from "../../ops/catalogue.js";
import { groupBy } from "../../util/group.js";
import { plural } from "../../util/text.js";
import { blocks, bold, bullets, lines, warn } from "../layout.js";

export function view({ preview, files }: Output<"import">): string {
  if (files.length === 0) {
    return "No eval file was found. Name one: `ratchet import <file>`.";
  }
  const written = files.reduce((sum, { cases }) => sum + cases.length, 0);
  const skipped = files.reduce((sum, file) => sum + file.skipped.length, 0);
  const prose = files.find(({ checks }) => checks.prose > 0);
  return blocks(
    ...files.map((file) => describe(file, preview)),
    lines(
      preview
        ? `${plural(written, "case")} would be imported. Nothing was written.`
        : `Imported ${plural(written, "case")}.`,
      skipped > 0 && warn(`${plural(skipped, "part")} could not be converted; see above.`),
      !preview &&
        prose &&
        `Prose checks need a judge. \`ratchet prepare ${prose.skill}\` sets one up, and turns some into scripted ones.`,
    ),
  );
}

function describe(
  { source, dialect, skill, file, cases, present, checks, skipped, doubts }: Output<"import">["files"][number],
  preview: boolean,
): string {
  const counts = `${plural(cases.length, "case")} with ${checks.scripted} scripted and ${plural(checks.prose, "prose check")}`;
  return lines(
    `${bold(source)}${dialect ? ` (${dialect}, for ${skill})` : ""}`,
    file && `  ${preview ? "Would write" : "Wrote"} ${file}: ${counts}.`,
    present.length > 0 && `  Already in the suite: ${plural(present.length, "case")}.`,
    skipped.length > 0 && `  ${warn("Not converted:")}`,
    list(skipped),
    doubts.length > 0 && `  ${warn("Converted, but check the meaning:")}`,
    list(doubts),
  );
}

/** One line for each cause, at the first place where it occurs. */
function list(parts: Output<"import">["files"][number]["skipped"]): string {
  const groups = groupBy(parts, ({ what, why }) => [`${what} ${why}`]);
  return bullets(
    [...groups.values()].flatMap((same) =>
      same.slice(0, 1).map(({ file, line, what, case: id, why }) => {
        const label = [
          what !== "doubt" && what,
          id && `(${id}${same.length > 1 ? ` and ${same.length - 1} more` : ""})`,
        ];
        return [`${file}:${line}`, label.filter(Boolean).join(" "), why].filter(Boolean).join(": ");
      }),
    ),
  );
}
