import { waits } from "../core/candidate.js";
import { dollars, duration, errorText, stopText, whole } from "../core/format.js";
import type { Stop } from "../core/record.js";
import { listed, oneLine, plural, shellWord } from "../util/text.js";
import type { CandidateReport, Night, ReportData, SkillReport } from "./data.js";
import { badge, bullets, type Content, command, type Html, html, note, time } from "./html.js";

const OUTCOMES = {
  queued: "with a change queued",
  handoff: "handed off to you",
  "nothing-to-fix": "with nothing to fix",
};

/** A skill's trades and the tops of its stacks. Each speaks for the changes below it. */
export function decisionsOf({ candidates }: SkillReport): CandidateReport[] {
  const waiting = candidates.items.filter(waits);
  return waiting.filter(({ id }) => !waiting.some(({ parent, trade }) => parent === id && !trade));
}

/** The night's outcome, cost and time, and what waits for the owner. */
export function morningView({ night, skills, clashes }: ReportData): Html {
  const decisions = skills.flatMap(decisionsOf);
  const handoffs = skills.flatMap(({ name, handoff }, index) => (handoff ? [{ name, index, ...handoff }] : []));
  const rows = [
    ...decisions.map(
      ({ id, skill, account }) =>
        html`<li><a href="#candidate-${id}">${skill}</a>${badge(account.status, account.tone)} ${account.summary}</li>`,
    ),
    ...handoffs.map(
      ({ name, index, reason, stopped }) =>
        html`<li><a href="#handoff-${index}">${name}</a>${handoffBadge(stopped)} ${oneLine(errorText(reason), 120)}</li>`,
    ),
  ];
  const changes = skills.reduce((sum, skill) => sum + skill.waiting, 0);
  const stacked = changes > decisions.length && `, with ${changes} candidates in all`;
  const waiting =
    decisions.length > 0 ? `Waiting for your decision: ${decisions.length}` : "Nothing waits for a decision";
  return html`<div class="card morning">
    ${night && nightView(night)}
    ${clashes.map((clash) => html`<p class="alert">${clash}</p>`)}
    <h3>${waiting}${stacked}</h3>${rows.length > 1 && html`<ul>${rows}</ul>`}
  </div>`;
}

function nightView({ run, outcomes }: Night): Html {
  const { command, at, spent, ms, summary, stopped, complete } = run;
  const counts = Object.entries(OUTCOMES).flatMap(([outcome, words]) => {
    const count = outcomes.filter((each) => each === outcome).length;
    return count > 0 ? `${plural(count, "skill")} ${words}` : [];
  });
  const figures = [
    dollars(spent.usd),
    ms && duration(ms),
    `${whole(spent.calls)} calls`,
    `${whole(spent.tokens)} tokens`,
  ];
  const cut = stopText(stopped, spent, summary) ?? (!complete && "It did not finish.");
  return html`<h2>${summary ?? (counts.join(", ") || "No skill needed work")}</h2>
    <p><b>${figures.filter(Boolean).join(" · ")}</b> <span class="dim">for the last ${command}, ${time(at)}</span></p>
    ${cut && html`<p class="alert">${cut}</p>`}`;
}

/** A skill that a budget or an outage cut short needs nothing of the owner. */
export function handoffBadge(stopped: Stop | null): Html {
  return badge(stopped ? "not finished: the next run goes on" : "handed off to you", "warn");
}

export function handoffView({ name, handoff }: SkillReport, index: number): Content {
  if (!handoff) return null;
  const { reason, failing, advice, moved } = handoff;
  const causes = failing.map(({ cause, cases }) => `${listed(cases)}: ${oneLine(errorText(cause), 300)}`);
  const [first] = failing.flatMap(({ cases }) => cases);
  const skill = shellWord(name);
  return html`<div class="card" id="handoff-${index}">
    <h3>${name}${handoffBadge(handoff.stopped)}</h3><p>${errorText(reason)}</p>
    ${note(moved.length > 0 && `Since then: ${moved.map(({ message }) => message).join(" ")}`)}
    ${bullets("Still failing", causes)}${bullets("What might help", advice)}
    <div class="commands">
      ${first && command("See what the agent did", `ratchet transcript ${shellWord(first)} --skill ${skill}`)}
      ${command(handoff.stopped ? "Go on now" : "Try again", `ratchet improve ${skill}`)}
    </div>
  </div>`;
}
