import { hash } from "node:crypto";
import { waits } from "../core/candidate.js";
import { ARMS } from "../core/evidence.js";
import { recordText } from "../core/record-text.js";
import { short } from "../util/hash.js";
import { listed, oneLine, plural, shellWord } from "../util/text.js";
import { candidateView } from "./candidate.js";
import { measuredGrid } from "./cases.js";
import { rateBar, versionChart } from "./chart.js";
import { modelOf, type ReportData, type SkillReport } from "./data.js";
import { badge, bullets, type Content, command, Html, html, note, table, time } from "./html.js";
import { measurementView } from "./measurement.js";
import { decisionsOf, handoffBadge, handoffView, morningView } from "./morning.js";
import { ablationView, conflictsView, judgmentsView } from "./studies.js";
import { STYLE } from "./style.js";
import { type Transcripts, transcriptsOf } from "./transcript.js";

// The page has no script at all: the filters are radio buttons that the style sheet reads.
const POLICY = `default-src 'none'; style-src 'sha256-${hash("sha256", STYLE, "base64")}'; img-src data:; base-uri 'none'; form-action 'none'`;

const FILTERS = [
  ["all", "Everything", "Every case"],
  ["failure", "Failures", "Cases with a failed trial, with the skill"],
  ["error", "Errors", "Cases with a trial that ended in an error"],
  ["difference", "Differences", "Cases whose usual outcome differs between arms"],
];

export function reportPage(data: ReportData): string {
  const { repository, skills } = data;
  const models = [...new Set(skills.flatMap(({ latest }) => (latest ? modelOf(latest.bindings) : [])))];
  const facts = [
    plural(skills.length, "skill"),
    models.length > 0 && `measured on ${listed(models, 3)}`,
    time(data.at),
  ];
  const filters = FILTERS.map(
    ([id, label, title]) =>
      html`<label title="${title}"><input type="radio" name="filter" id="${id}"${id === "all" && html` checked`}>${label}</label>`,
  );
  // Each skill's room for transcripts goes to what waits first.
  const drawn = skills.map((skill, index) => {
    const transcripts = transcriptsOf(data);
    const decisions = decisionsOf(skill);
    const below = skill.candidates.items.filter((each) => waits(each) && !decisions.includes(each));
    const waiting = [...decisions, ...below].map((each) => candidateView(each, transcripts, decisions.includes(each)));
    return { waiting, section: skillView(skill, index, transcripts) };
  });
  return pageOf(
    repository,
    html`<header><h1>${repository} <span class="dim">Ratchet</span></h1>${note(facts.filter(Boolean).join(" · "))}</header>
    <main>
      ${morningView(data)}${drawn.map(({ waiting }) => waiting)}${skills.map(handoffView)}
      <div class="skills"><h2>Skills</h2><div class="filters" role="radiogroup" aria-label="Cases to show">${filters}</div></div>
      ${skills.length === 0 && html`<p class="card">No skill was found. Start with <code>ratchet init</code></p>`}
      ${skills.length > 1 && overview(skills)}
      <p class="card no-match">No measured case matches the filter.</p>
      ${drawn.map(({ section }) => section)}
    </main>`,
  );
}

/** For a browser that asked for the report when it could not be made. */
export function problemPage(message: string): string {
  const body = html`<main><div class="card"><h2>The report cannot be shown</h2><p class="text">${message}</p></div></main>`;
  return pageOf("No report", body);
}

function pageOf(title: string, body: Html): string {
  const page = html`<!doctype html><html lang="en"><head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${POLICY}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${title} · Ratchet</title>
    <link rel="icon" href="data:,">
    <style>${new Html(STYLE)}</style>
  </head><body>${body}</body></html>`;
  return `${page.markup}\n`;
}

function overview(skills: SkillReport[]): Html {
  const arms = ARMS.filter((arm) => skills.some(({ latest }) => latest?.arms[arm]));
  const rows = skills.map((skill, index) => [
    html`<a href="#skill-${index}">${skill.name}</a>`,
    ...arms.map((arm) => rateBar(arm, skill.latest?.arms[arm])),
    badges(skill),
  ]);
  return html`<nav class="card unfiltered">${table(["skill", ...arms, ""], rows)}</nav>`;
}

function badges({ version, problem, latest, waiting, handoff, conflicts }: SkillReport): Content {
  const clashes = conflicts.flatMap(({ moved, detail }) => (moved.length > 0 ? [] : detail.conflicts)).length;
  const failing = latest?.failing.length ?? 0;
  return [
    version === null && badge("removed"),
    problem && badge("unreadable", "bad"),
    !latest && badge("not measured"),
    latest?.moved[0] && version !== null && badge("stale", "warn"),
    latest?.complete === false && badge("incomplete", "warn"),
    failing > 0 && badge(`${failing} failing`, "bad"),
    clashes > 0 && badge(plural(clashes, "conflict"), "bad"),
    handoff && handoffBadge(handoff.stopped),
    waiting > 0 && badge(`${waiting} waiting`, "good"),
  ];
}

function skillView(skill: SkillReport, index: number, transcripts: Transcripts): Html {
  const { name, latest, candidates, history } = skill;
  const cases = latest && measuredGrid(latest.detail.cells, latest.run, transcripts);
  const settled = candidates.items
    .filter((each) => !waits(each))
    .map((each) => candidateView(each, transcripts, false));
  const stale = latest?.moved.map(({ message }) => message) ?? [];
  const records = history.items
    .toReversed()
    .map((record) => [time(record.at), record.type, oneLine(recordText(record), 400)]);

  return html`<section id="skill-${index}">
    <h2>${name} ${skill.version && html`<code class="dim">${short(skill.version)}</code>`}${badges(skill)}</h2>
    ${note(oneLine(skill.description, 300))}
    ${skill.problem && html`<p class="alert">${skill.problem}</p>`}
    ${bullets("The latest measurement is stale", stale, "alert")}
    ${
      latest
        ? html`<div class="columns unfiltered">
            <div class="card"><h3>Pass rate over versions</h3>${versionChart(skill.versions)}</div>
            <div class="card"><h3>Latest measurement</h3>${measurementView(latest)}</div>
          </div>`
        : skill.version && command("Measure it", `ratchet eval ${shellWord(name)}`)
    }
    ${group("Cases in the latest measurement", cases ? [html`<div class="measured">${cases}</div>`] : [])}
    ${skill.ablation && ablationView(skill.ablation)}${skill.conflicts.map(conflictsView)}
    ${judgmentsView(skill.judgments)}
    ${group("Dropped and decided", settled)}
    ${note(candidates.omitted > 0 && `Left out: ${plural(candidates.omitted, "older candidate")}. "ratchet queue --all" lists them.`)}
    ${
      records.length > 0 &&
      html`<details class="history unfiltered"><summary>History</summary><div class="body">
        ${table(["when", "record", ""], records)}
        ${note(history.omitted > 0 && `Left out: ${plural(history.omitted, "older record")}. "ratchet log" lists them.`)}
      </div></details>`
    }
  </section>`;
}

function group(title: string, parts: Html[]): Content {
  return parts.length > 0 && html`<div class="group"><h3>${title}</h3>${parts}</div>`;
}
