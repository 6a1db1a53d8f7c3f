import type { Block, Section } from "../candidate/account/types.js";
import { CANDIDATES } from "../util/layout.js";
import { oneLine } from "../util/text.js";
import { comparedGrid } from "./cases.js";
import type { CandidateReport } from "./data.js";
import { diffView } from "./diff.js";
import { badge, type Content, command, type Html, html, table } from "./html.js";
import type { Transcripts } from "./transcript.js";

/** The account, with its commands beside the summary. What is in the right column fits a first screen. */
export function candidateView(candidate: CandidateReport, transcripts: Transcripts, open: boolean): Html {
  const { id, skill, state, account, evidence } = candidate;
  const sections = (...topics: Section["topic"][]): Html[] =>
    [...account.sections, ...account.statistics]
      .filter(({ topic }) => topics.includes(topic))
      .map(
        ({ topic, title, blocks }) =>
          html`<div class="told ${topic}"><h4>${title}</h4>${blocks.map((block) => blockView(block, id))}</div>`,
      );
  return html`<details class="candidate ${state}" id="candidate-${id}"${open && html` open`}>
    <summary><span><b>${skill}</b> <code>${id}</code>${badge(account.status, account.tone)}
      <span class="summary">${account.summary}</span><span class="why">${oneLine(account.why, 200)}</span>
    </span></summary>
    <div class="body">
      <div class="commands">${account.commands.map((each) => command(each.label, each.command))}</div>
      ${sections("warning")}
      <div class="columns"><div>${sections("change")}</div><div>${sections("better", "worse", "cost")}</div></div>
      ${sections("untested")}
      ${evidence && comparedGrid(evidence.cells, candidate, transcripts)}
      <details class="more"><summary>The figures behind it</summary>${sections("figures")}</details>
    </div>
  </details>`;
}

function blockView(block: Block, id: string): Content {
  switch (block.kind) {
    case "text":
      return html`<p class="is-${block.tone}">${block.text}</p>`;
    case "list":
      return html`<ul class="is-${block.tone}">${block.items.map((item) => html`<li>${item}</li>`)}</ul>`;
    case "diff":
      return diffView(block.patch, `${CANDIDATES}/${id}/change.patch`);
    case "answers": {
      const side = (name: "before" | "after"): Html =>
        html`<dt class="is-${name === block.failed ? "bad" : "good"}">${name}</dt>
          <dd>${block[name]}${name === block.failed && html`<div class="dim">${block.why}</div>`}</dd>`;
      return html`<dl class="answers"><dt>asked</dt><dd>${block.input}</dd>${side("before")}${side("after")}</dl>`;
    }
    case "table":
      return table(
        block.header,
        block.rows.map(({ cells }) => cells),
      );
  }
}
