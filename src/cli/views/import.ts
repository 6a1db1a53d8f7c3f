import type { Output } from "../../ops/catalogue.js";
import { plural } from "../../util/text.js";
import { blocks, bold, bullets, lines, warn } from "../layout.js";

export function view({ preview, files }: Output<"import">): string {
  if (files.length === 0) {
    return "No skill has an eval file in its own folder. `ratchet import . --preview` searches the whole repository.";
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
        `Prose checks need a judge. \`ratchet cases draft ${prose.skill}\` turns some into scripted ones.`,
    ),
  );
}

function describe(
  { source, dialect, file, cases, present, checks, skipped }: Output<"import">["files"][number],
  preview: boolean,
): string {
  const counts = `${plural(cases.length, "case")} with ${checks.scripted} scripted and ${plural(checks.prose, "prose check")}`;
  return lines(
    `${bold(source)}${dialect ? ` (${dialect})` : ""}`,
    file && `  ${preview ? "Would write" : "Wrote"} ${file}: ${counts}.`,
    present.length > 0 && `  Already in the suite: ${plural(present.length, "case")}.`,
    skipped.length > 0 && `  ${warn("Not converted:")}`,
    bullets(
      skipped.map(
        (each) => `${each.file}:${each.line}: ${each.what}${each.case ? ` (${each.case})` : ""}: ${each.why}`,
      ),
    ),
  );
}
