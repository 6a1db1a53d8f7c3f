import { printable } from "../util/text.js";
import type { SkillReport } from "./data.js";

const HEADER =
  "skill,version,model,measured,stale,case,set,applies,arm,deployment,passed,failed,errors,ungraded,loaded,why";

/** One row for each cell of each skill's latest measurement. The mark at its start tells Excel that it is UTF-8. */
export function cellsCsv(skills: SkillReport[]): string {
  const rows = skills.flatMap(({ name, latest }) => {
    if (!latest) return [];
    const { bindings, at, moved } = latest;
    const about = [name, bindings.skill, bindings.answered.join(", ") || bindings.model, at, moved.length > 0];
    return latest.detail.cells.map((cell) => {
      const counts = [cell.passed, cell.failed, cell.errors, cell.ungraded, cell.loaded];
      const place = [cell.case, cell.set, cell.applies, cell.arm, cell.deployment];
      return [...about, ...place, ...counts, cell.why.join(" ")].map(field).join(",");
    });
  });
  return `\ufeff${[HEADER, ...rows].join("\r\n")}\r\n`;
}

function field(value: string | number | boolean | null): string {
  if (typeof value !== "string") return String(value ?? "");
  // A spreadsheet runs a cell that starts with one of these, quoted or not. Some locales also split cells at semicolons.
  const text = printable(value)
    .replace(/[\n\t]+/g, " ")
    .replace(/(^|;)(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'");
  return `"${text.replaceAll('"', '""')}"`;
}
