import { isQueued } from "../core/candidate.js";
import { ARMS, type Evidence } from "../core/evidence.js";
import { dollars, points, whole } from "../core/format.js";
import { recordText } from "../core/record-text.js";
import { short } from "../util/hash.js";
import { CANDIDATES } from "../util/layout.js";
import { cutMiddle, listed, oneLine, plural } from "../util/text.js";
import { comparedGrid } from "./cases.js";
import { armKey, rateBar } from "./chart.js";
import { type CandidateReport, modelOf } from "./data.js";
import { diffView } from "./diff.js";
import { badge, bullets, type Content, type Html, html, note, table, time } from "./html.js";
import { judgeView } from "./measurement.js";
import type { Transcripts } from "./transcript.js";

export function candidateView(candidate: CandidateReport, transcripts: Transcripts): Html {
  const { id, skill, verdict, state, why, evidence, parent } = candidate;
  const waits = state === "queued" || state === "stale";
  const moved = candidate.moved.map(({ message }) => message);
  const facts = [
    `${short(candidate.base)} to ${short(candidate.version ?? "none")}`,
    parent && `builds on ${parent}`,
    plural(candidate.trials, "trial"),
    modelOf(candidate.bindings),
    time(candidate.at),
  ];
  return html`<details class="candidate ${state}" id="candidate-${id}"${waits && html` open`}>
    <summary><code>${id}</code>
      ${badge(verdict, isQueued(verdict) ? "good" : verdict === "regressed" ? "bad" : "warn")}
      ${badge(state, state === "stale" ? "warn" : "plain")}<span class="why">${oneLine(why, 200)}</span>
    </summary>
    <div class="body">
      <div class="unfiltered">
        ${bullets("Stale, because", moved, "alert")}
        ${diffView(candidate.patch, `${CANDIDATES}/${id}/change.patch`)}
        <div class="columns">
          <div>
            ${bullets(`The ${candidate.author === "agent" ? "proposing agent" : candidate.author}'s reason`, [cutMiddle(why, 2000)])}
            ${bullets("The gate's reasons", candidate.reasons)}
            ${bullets("For the reviewer", candidate.notes)}
          </div>
          <div>${evidence && evidenceView(evidence)}</div>
        </div>
        ${bullets("What this does not show", candidate.limits, "limits")}
      </div>
      ${evidence && comparedGrid(evidence.cells, skill, candidate.run, transcripts)}
      ${note(facts.filter(Boolean).join(" · "))}${nextStep(candidate)}
    </div>
  </details>`;
}

function evidenceView({ before, after, gain, heldout, cost, triggers }: Evidence): Content {
  // A candidate that ended early ran only where the base fails, so its means say nothing.
  if (gain === null) return null;
  const rows = ARMS.filter((arm) => before[arm]).map((arm) => [
    armKey(arm),
    rateBar(arm, before[arm]),
    rateBar(arm, after[arm]),
  ]);
  const costs = [cost.before, cost.after].map(({ tokens, usd }) => `${whole(tokens)} tokens, ${dollars(usd)}`);
  const { interval } = heldout;
  const wrong = triggers.after?.falsePositives ?? [];
  const sentences = [
    `Over these cases: ${points(gain)}.`,
    interval &&
      `On new cases, judging by the ${heldout.cases} held out: ${points(interval.low)} to ${points(interval.high)} (95%).`,
    wrong.length > 0 && `It is loaded where it should not apply: ${listed(wrong)}.`,
  ];
  return [
    table(["", "before", "after"], [...rows, ["a trial", ...costs]]),
    note(sentences.filter(Boolean).join(" ")),
    judgeView({ before, after }),
  ];
}

function nextStep({ id, state, decision }: CandidateReport): Content {
  if (decision) return html`<p class="next">${recordText(decision)}</p>`;
  if (state === "stale") return html`<p class="next">Gate it again with <code>ratchet retest ${id}</code></p>`;
  return (
    state === "queued" &&
    html`<p class="next">Decide with <code>ratchet adopt ${id} --reason "…"</code> or <code>ratchet reject ${id} --reason "…"</code></p>`
  );
}
