import { recordText } from "../../core/record-text.js";
import { short } from "../../util/hash.js";
import { beside, bullets, half, hang, type Line, line, paragraph, span } from "../text.js";
import type { Proposal, Shown } from "./data.js";
import { diffLines } from "./diff.js";
import { factLines, intervalLines } from "./figures.js";
import { gridLines } from "./grid.js";
import { type Look, type Page, pageOf, type Section } from "./page.js";
import { transcriptSections } from "./transcripts.js";

const TWO_COLUMNS = 140;

/** In the order in which an owner needs it: warnings, the change, the figures, then the detail. */
export function proposalPage({ candidate, ancestors }: Proposal, look: Look): Page {
  const { width, colour } = look;
  const { evidence, skill } = candidate;
  const wide = width >= TWO_COLUMNS && evidence !== null;
  const column = wide ? half(width) : width;
  const change = (title: string, { patch, why, author }: Shown): Section => {
    // "agent" alone would read as the agent under test.
    const label = `${author === "agent" ? "proposing agent" : author}: `;
    const reason = hang(line(span(label, "bold")), paragraph(why, column - label.length));
    return { title, lines: [...diffLines(patch, column, colour), ...reason] };
  };
  const summary: Section[] = [
    { title: "Decided", lines: candidate.decision ? paragraph(recordText(candidate.decision), column) : [] },
    {
      title: "Stale",
      lines: bullets(
        candidate.moved.map(({ message }) => message),
        column,
        "warn",
      ),
    },
    {
      title: "Look at this",
      lines: bullets([...new Set([...ancestors, candidate].flatMap(({ notes }) => notes))], column, "warn"),
    },
    ...ancestors.map((ancestor) => change(`Adopted with it: ${ancestor.id}, ${ancestor.verdict}`, ancestor)),
    change("Change", candidate),
    { title: `Verdict: ${candidate.verdict}`, lines: paragraph(candidate.reasons.join(" "), column) },
  ];
  const rates: Section = {
    title: `Pass rate from 0 to 100%, with 95% intervals${candidate.parent ? `; before is ${candidate.parent}` : ""}`,
    lines: evidence ? [...intervalLines(evidence, column), ...factLines(evidence, column)] : [],
  };
  const grid: Section = {
    title: "Cases: trials passed, before → after",
    lines: evidence ? gridLines(evidence.cells, skill, column) : [],
  };
  const detail: Section[] = [
    ...transcriptSections(candidate, width),
    // A queued candidate has these beside its adopt key.
    {
      title: "What the verdict does not show",
      lines: candidate.state === "queued" ? [] : bullets(candidate.limits, width),
    },
    { title: "Bound to", lines: boundLines(candidate, width) },
  ];
  if (!wide) return pageOf([...summary, rates, grid, ...detail], look);
  const linesOf = (sections: Section[]): Line[] => pageOf(sections, { ...look, width: column }).lines;
  return pageOf(detail, look, beside(linesOf(summary), linesOf([rates, grid]), width));
}

function boundLines(candidate: Shown, width: number): Line[] {
  const { base, version, trials, sandbox, branch, at, bindings } = candidate;
  const model = bindings.answered.join(", ") || bindings.model || "not named";
  const facts = [
    `Version ${short(base)} to ${short(version ?? "none")}${branch ? `, on the branch ${branch}` : ""}.`,
    `${trials} trials on ${at.slice(0, 10)}; model ${model}; sandbox ${sandbox}.`,
  ];
  return paragraph(facts.join("\n"), width, "dim");
}
