import type { CellCounts, ComparedCell } from "../../core/evidence.js";
import { armLabel, score } from "../../core/format.js";
import { plural } from "../../util/text.js";
import { type Line, line, type Style, span, table, widthOf } from "../text.js";

const rate = ({ passed, failed }: CellCounts): number => passed / (passed + failed);

/** What the owner should look at first has the lowest rank. */
export function rankOf({ mark, before, after }: ComparedCell): number {
  if (mark === "broke") return 0;
  if (mark === "improved") return 1;
  if (rate(after) < rate(before)) return 2;
  return after.failed > 0 ? 3 : rate(after) > rate(before) ? 4 : 5;
}

export function caseLabel(cell: ComparedCell, skill: string): string {
  return cell.skill === skill ? cell.case : `${cell.skill}: ${cell.case}`;
}

/** A row for each case and a column for each arm. A neighbour's case is listed only if something happened to it. */
export function gridLines(cells: ComparedCell[], skill: string, width: number): Line[] {
  const shown = cells.filter((cell) => cell.skill === skill || rankOf(cell) < 3 || cell.mark === "retried");
  const arms = [...new Set(shown.map(armLabel))];
  const cases = new Map<string, ComparedCell[]>();
  for (const cell of shown.toSorted((a, b) => rankOf(a) - rankOf(b))) {
    const label = caseLabel(cell, skill);
    cases.set(label, [...(cases.get(label) ?? []), cell]);
  }
  // Arms that do not fit beside each other go into further tables.
  const across = Math.max(1, Math.floor((width - 40) / 18));
  const tables = Array.from({ length: Math.ceil(arms.length / across) }, (_, index) => {
    const columns = arms.slice(index * across, (index + 1) * across);
    const rows = [...cases]
      .map(([label, own]) => ({ label, own: own.filter((cell) => columns.includes(armLabel(cell))) }))
      .filter(({ own }) => own.length > 0)
      .map(({ label, own }) => [
        line(label),
        ...columns.map((arm) => cellLine(own.find((cell) => armLabel(cell) === arm))),
        noteLine(own),
      ]);
    const all = [["case", ...columns.map((arm) => `  ${arm}`), ""].map((name) => line(span(name, "dim"))), ...rows];
    const rest = table(all.map((row) => row.slice(1))).reduce((most, row) => Math.max(most, widthOf(row)), 0);
    return table(all, [Math.max(12, width - rest - 2)]);
  });
  const quiet = cells.filter((cell) => !shown.includes(cell) && cell.after.passed + cell.after.failed > 0).length;
  const footnote = `No loss in ${plural(quiet, "more cell")}, of co-deployed skills.`;
  return [...tables.flat(), ...(quiet > 0 ? [line(span(footnote, "dim"))] : [])];
}

function cellLine(cell: ComparedCell | undefined): Line {
  if (!cell) return [];
  const text = (counts: CellCounts): string => (counts.passed + counts.failed > 0 ? score(counts) : "-");
  const styles: (Style | undefined)[] = ["bad", "good", "warn", "warn", "good"];
  const errors = cell.before.errors + cell.after.errors;
  return line(
    span(`${text(cell.before).padStart(5)} → ${text(cell.after)}`, styles[rankOf(cell)]),
    errors > 0 && span(` ${errors} err`, "bad"),
  );
}

function noteLine(cells: ComparedCell[]): Line {
  const { set, applies } = cells[0] as ComparedCell;
  const mark = cells.find((cell) => cell.mark)?.mark;
  const kind = [set === "heldout" && "held out", !applies && "should not apply"].filter(Boolean).join(", ");
  return line(
    mark && span(mark, mark === "broke" ? "bad" : mark === "improved" ? "good" : "dim"),
    kind && span(`${mark ? ", " : ""}${kind}`, "dim"),
  );
}
