import type { Finding } from "../../core/finding.js";
import { groupBy } from "../../util/group.js";
import { oneLine, plural } from "../../util/text.js";
import { bad, dim, findingLine, rowsOf, WIDTH, warn } from "../layout.js";

/** The errors that come after those of a file that cannot be read. The last two block no verdict. */
const LATER = ["untested", "failing", "missing-skill", "unused"];
const INDENT = " ".repeat("warning  ".length);

/** The findings of each cause: errors before warnings, then what blocks a verdict, then the commonest. */
function byCause(findings: Finding[]): [Finding, ...Finding[]][] {
  const rank = ({ level, code }: Finding): number => (level === "error" ? LATER.indexOf(code) : LATER.length);
  const causes = [...groupBy(findings, ({ level, code }) => [`${level} ${code}`]).values()] as [
    Finding,
    ...Finding[],
  ][];
  return causes.sort((a, b) => rank(a[0]) - rank(b[0]) || b.length - a.length);
}

/** At most `room` lines. Where the findings do not all fit, each cause is told once, with its first finding. */
export function findingLines(findings: Finding[], room: number): string[] {
  const causes = byCause(findings);
  const all = causes.flat();
  if (all.length <= room && rowsOf(all.map(findingLine)) <= room) return all.map(findingLine);

  const shown: string[] = [];
  for (const [index, cause] of causes.entries()) {
    const told = causeLines(cause);
    if (shown.length + told.length > room - (index < causes.length - 1 ? 1 : 0)) {
      const rest = causes.slice(index).map((each) => `${each[0].code} (${each.length})`);
      return [...shown, dim(oneLine(`And ${plural(rest.length, "more cause")}: ${rest.join(", ")}`, WIDTH))];
    }
    shown.push(...told);
  }
  return shown;
}

function causeLines([first, ...others]: [Finding, ...Finding[]]): string[] {
  const { level, file, line, message, fix } = first;
  const label = level === "error" ? bad("error    ") : warn("warning  ");
  const more = others.length > 0 ? `  (and ${others.length} more like it)` : "";
  const room = WIDTH - INDENT.length;
  const place = file ? `${file}${line ? `:${line}` : ""}` : "";
  const advice = [place, fix].filter(Boolean).join(": ");
  return [
    `${label}${oneLine(message, room - more.length)}${dim(more)}`,
    ...(advice ? [`${INDENT}${dim(oneLine(advice, room))}`] : []),
  ];
}
