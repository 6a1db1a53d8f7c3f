import { caseLabel, fails, inOrderOfInterest, isGraded, moveOf } from "../candidate/account/moves.js";
import { MOVE_WORDS } from "../candidate/account/statistics.js";
import type { CellCounts, CellName, ComparedCell, MeasuredCell } from "../core/evidence.js";
import { armLabel, score } from "../core/format.js";
import { groupBy } from "../util/group.js";
import { plural, shellWord } from "../util/text.js";
import type { CandidateReport } from "./data.js";
import { badge, type Content, type Html, html, note } from "./html.js";
import type { Transcripts } from "./transcript.js";

/** The rest are one click away. */
const FIRST_ROWS = 15;

const ran = (counts: CellCounts): boolean => isGraded(counts) || counts.errors + counts.ungraded > 0;
const differ = (all: CellCounts[]): boolean => new Set(all.filter(isGraded).map(fails)).size > 1;

/** Each case, with its arms side by side. Those that need a look come first. */
export function measuredGrid(cells: MeasuredCell[], run: string, transcripts: Transcripts): Html {
  const arms = [...new Set(cells.map(armLabel))];
  const cases = [...groupBy(cells, (cell) => [cell.case]).values()].map((own) => ({
    own,
    failure: own.some((cell) => cell.arm !== "without" && cell.failed > 0),
    error: own.some((cell) => cell.errors > 0),
    difference: differ(own),
  }));
  const urgency = ({ failure, error, difference }: (typeof cases)[number]): number =>
    2 * Number(failure || error) + Number(difference);
  const rows = cases
    .sort((a, b) => urgency(b) - urgency(a))
    .map(({ own, ...flags }) => {
      const first = own[0] as MeasuredCell;
      const columns = arms.map((arm) => own.filter((cell) => armLabel(cell) === arm).map(scoreView));
      const panes = own.map((counts) => ({ title: armLabel(counts), counts }));
      const classes = Object.entries(flags).flatMap(([flag, set]) => (set ? flag : []));
      return rowView(caseName(first), columns, transcripts(panes, run, commandFor(first, `--run ${run}`)), classes);
    });
  return html`<div class="cases">${headView(arms)}${rows}</div>`;
}

/** Each case that a candidate ran, before and after: those that moved, then the skill's own, then its neighbours'. */
export function comparedGrid(cells: ComparedCell[], candidate: CandidateReport, transcripts: Transcripts): Content {
  const { id, skill, run } = candidate;
  const tried = inOrderOfInterest(cells, skill);
  const telling = tried.filter((cell) => cell.skill === skill || moveOf(cell) !== "same" || cell.after.errors > 0);
  const rows = telling.map((cell) => {
    const [word, tone] = MOVE_WORDS[moveOf(cell)];
    const name = [cell.skill !== skill && `${cell.skill}: `, caseName(cell), word && badge(word, tone)];
    const columns = [html`<span class="dim">${armLabel(cell)}</span>`, scoreView(cell.before), scoreView(cell.after)];
    const panes = (["before", "after"] as const).map((title) => ({ title, counts: cell[title] }));
    return rowView(name, columns, transcripts(panes, run, commandFor(cell, `--candidate ${id}`)));
  });
  const moved = telling.filter((cell) => !["same", "failing"].includes(moveOf(cell))).length;
  const rest = rows.splice(Math.max(FIRST_ROWS, moved));
  const count = (some: ComparedCell[]): number => new Set(some.map((cell) => caseLabel(cell, skill))).size;
  const quiet = count(tried) - count(telling);
  return [
    rows.length > 0 &&
      html`<div class="cases">${headView(["arm", "before", "after"])}${rows}
        ${rest.length > 0 && html`<details class="more"><summary>${plural(rest.length, "more row")}, with no change</summary>${rest}</details>`}
      </div>`,
    note(quiet > 0 && `${plural(quiet, "more case")} of other skills passed with it.`),
  ];
}

function commandFor(cell: CellName, where: string): string {
  return `ratchet transcript ${shellWord(cell.case)} --skill ${shellWord(cell.skill)} ${where}`;
}

function headView(header: string[]): Html {
  return html`<div class="head"><span class="name">case: runs passed</span>${header.map((name) => html`<span>${name}</span>`)}</div>`;
}

/** The page's filters select by the classes. */
function rowView(name: Content, columns: Content[], body: Html, classes: string[] = []): Html {
  return html`<details class="${["case", ...classes].join(" ")}">
    <summary><span class="name">${name}</span>${columns.map((column) => html`<span>${column}</span>`)}</summary>
    <div class="body">${body}</div>
  </details>`;
}

function caseName(cell: CellName): Content {
  return [cell.case, cell.set === "heldout" && badge("held out"), !cell.applies && badge("should not apply")];
}

function scoreView(counts: CellCounts): Content {
  const tone = counts.failed === 0 ? "good" : fails(counts) ? "bad" : "warn";
  return [
    isGraded(counts) && html`<span class="score ${tone}">${score(counts)}</span>`,
    counts.errors > 0 && badge(plural(counts.errors, "error"), "warn"),
    !isGraded(counts) && counts.errors === 0 && html`<span class="dim">${ran(counts) ? "ungraded" : "not run"}</span>`,
  ];
}
