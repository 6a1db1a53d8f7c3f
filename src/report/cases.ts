import type { CellCounts, CellName, ComparedCell, MeasuredCell } from "../core/evidence.js";
import { armLabel, score } from "../core/format.js";
import { plural } from "../util/text.js";
import { badge, type Content, type Html, html, note } from "./html.js";
import type { Pane, Transcripts } from "./transcript.js";

/** One line of a grid. The page's filters select by the three flags. */
interface Row {
  name: Content;
  columns: Content[];
  panes: Pane[];
  failure: boolean;
  error: boolean;
  difference: boolean;
}

const MOST_MEASURED = 300;
const MOST_COMPARED = 40;
const MARKS = { improved: "good", broke: "bad", retried: "warn", skipped: "plain" } as const;

const graded = ({ passed, failed }: CellCounts): boolean => passed + failed > 0;
const ran = (counts: CellCounts): boolean => graded(counts) || counts.errors + counts.ungraded > 0;
const fails = ({ passed, failed }: CellCounts): boolean => failed > passed;
const differ = (all: CellCounts[]): boolean => new Set(all.filter(graded).map(fails)).size > 1;

/** Each case, with its arms side by side. */
export function measuredGrid(cells: MeasuredCell[], run: string, transcripts: Transcripts): Html {
  const arms = [...new Set(cells.map(armLabel))];
  const byCase = new Map<string, MeasuredCell[]>();
  for (const cell of cells) byCase.set(cell.case, [...(byCase.get(cell.case) ?? []), cell]);
  const rows = [...byCase.values()].map(
    (own): Row => ({
      name: caseName(own[0] as MeasuredCell),
      columns: arms.map((arm) => own.filter((cell) => armLabel(cell) === arm).map(scoreView)),
      panes: own.map((counts) => ({ title: armLabel(counts), counts })),
      failure: own.some((cell) => cell.arm !== "without" && cell.failed > 0),
      error: own.some((cell) => cell.errors > 0),
      difference: differ(own),
    }),
  );
  return grid(arms, rows, MOST_MEASURED, (panes) => transcripts(panes, run));
}

/** Each cell that a candidate ran in, before and after. A neighbour's is shown only if something happened in it. */
export function comparedGrid(cells: ComparedCell[], skill: string, run: string, transcripts: Transcripts): Content {
  const tried = cells.filter(({ after }) => ran(after));
  const rows = tried.flatMap((cell): Row[] => {
    const { before, after, mark } = cell;
    const flags = {
      failure: after.failed > 0,
      error: before.errors + after.errors > 0,
      difference: mark === "improved" || mark === "broke" || differ([before, after]),
    };
    if (cell.skill !== skill && !mark && !isFlagged(flags)) return [];
    const name = [cell.skill !== skill && `${cell.skill}: `, caseName(cell), mark && badge(mark, MARKS[mark])];
    const columns = [html`<span class="dim">${armLabel(cell)}</span>`, scoreView(before), scoreView(after)];
    const panes = [
      { title: "before", counts: before },
      { title: "after", counts: after },
    ];
    return [{ name, columns, panes, ...flags }];
  });
  const quiet = tried.length - rows.length;
  return [
    rows.length > 0 && grid(["arm", "before", "after"], rows, MOST_COMPARED, (panes) => transcripts(panes, run)),
    note(quiet > 0 && `It also ran in ${plural(quiet, "cell")} of co-deployed skills, with no failure.`),
  ];
}

function isFlagged({ failure, error, difference }: Pick<Row, "failure" | "error" | "difference">): boolean {
  return failure || error || difference;
}

/** Rows that need a look come first, so they are the last to lose their place or their transcripts. */
function grid(header: string[], rows: Row[], most: number, draw: (panes: Pane[]) => Html): Html {
  const urgency = (row: Row): number => 2 * Number(row.failure || row.error) + Number(row.difference);
  const shown = rows.toSorted((a, b) => urgency(b) - urgency(a)).slice(0, most);
  const lines = shown.map((row) => {
    const flags = (["failure", "error", "difference"] as const).filter((flag) => row[flag]);
    return html`<details class="${["case", ...flags].join(" ")}">
      <summary><span class="name">${row.name}</span>${row.columns.map((column) => html`<span>${column}</span>`)}</summary>
      <div class="body">${draw(row.panes)}</div>
    </details>`;
  });
  return html`<div class="cases">
    <div class="head"><span class="name">case</span>${header.map((name) => html`<span>${name}</span>`)}</div>${lines}
  </div>${note(rows.length > most && `Left out, for size: ${plural(rows.length - most, "more row")}.`)}`;
}

function caseName(cell: CellName): Content {
  return [cell.case, cell.set === "heldout" && badge("held out"), !cell.applies && badge("should not apply")];
}

function scoreView(counts: CellCounts): Content {
  const tone = counts.failed === 0 ? "good" : fails(counts) ? "bad" : "warn";
  return [
    graded(counts) && html`<span class="score ${tone}">${score(counts)}</span>`,
    counts.errors > 0 && badge(plural(counts.errors, "error"), "warn"),
    !graded(counts) && counts.errors === 0 && html`<span class="dim">${ran(counts) ? "ungraded" : "not run"}</span>`,
  ];
}
