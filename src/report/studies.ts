import { score } from "../core/format.js";
import {
  type AblationDetail,
  type Conflict,
  type ConflictsDetail,
  type Judgment,
  judgedText,
} from "../core/studies.js";
import { listed, oneLine, plural } from "../util/text.js";
import type { Recent, Study } from "./data.js";
import { badge, bullets, type Content, type Html, html, note, table, time } from "./html.js";

const MOST_INSTRUCTIONS = 200;
const EFFECTS = {
  needed: badge("needed", "good"),
  harmful: badge("harmful", "bad"),
  "none-detected": badge("no effect detected"),
};

export function ablationView(study: Study<AblationDetail>): Html {
  const { instructions, passWithoutSkill, notes, file } = study.detail;
  const quiet = ({ effect }: (typeof instructions)[number]): number => Number(effect === "none-detected");
  const rows = instructions
    .toSorted((a, b) => quiet(a) - quiet(b))
    .slice(0, MOST_INSTRUCTIONS)
    .sort((a, b) => a.line - b.line)
    .map(({ line, text, effect, neededBy, harms, candidate }) => [
      line,
      oneLine(text, 400),
      EFFECTS[effect],
      [
        neededBy.length > 0 && html`<div>Needed by ${listed(neededBy)}.</div>`,
        harms.length > 0 && html`<div>Harms ${listed(harms)}.</div>`,
        candidate && html`<div>Candidate <code>${candidate}</code> removes it.</div>`,
      ],
    ]);
  const spare = instructions.length - rows.length;
  return studyView(`Ablation of ${file}`, study, [
    table(["line", "instruction", "effect", "cases"], rows),
    note(spare > 0 && `Left out, for size: ${plural(spare, "more instruction")}.`),
    bullets("Notes", [
      ...(passWithoutSkill.length > 0 ? [`These pass with no skill at all: ${listed(passWithoutSkill, 10)}.`] : []),
      ...notes,
    ]),
  ]);
}

export function conflictsView(study: Study<ConflictsDetail>): Html {
  const { deployment, conflicts, neverLoadedWith } = study.detail;
  return studyView(`Conflicts in the deployment "${deployment}"`, study, [
    conflicts.map(conflictView),
    note(
      neverLoadedWith === null && "No trial said which skills it loaded, so they may never have been loaded together.",
    ),
    note(
      neverLoadedWith?.[0] &&
        `It was never loaded together with ${listed(neverLoadedWith)}, so a conflict between their instructions would not show.`,
    ),
  ]);
}

function conflictView({ cases, culprits, loadedTogether, instructions, unsettled }: Conflict): Html {
  const cause =
    culprits.length > 0 ? `Fails beside ${listed(culprits)}` : "Fails beside other skills, and no culprit was found";
  const quotes = instructions.map(
    ({ file, line, text }) =>
      html`<div class="pane"><h5>${file}:${line}</h5><div class="text">${oneLine(text, 600)}</div></div>`,
  );
  return html`<div class="conflict">
    ${bullets(
      cause,
      cases.map(({ id, alone, together }) => `${id}: ${score(alone)} alone, ${score(together)} together`),
    )}
    <div class="panes">${quotes}</div>
    ${note(loadedTogether === false && "They were not loaded together. Being installed was enough.")}
    ${note(unsettled && `The search did not settle (${unsettled}).`)}
  </div>`;
}

export function judgmentsView({ items, omitted }: Recent<Judgment>): Content {
  const rows = items.toReversed().map((judgment) => {
    const { at, by, outcome, reason, moved } = judgment;
    return [
      [badge(outcome, outcome === "pass" ? "good" : "bad"), moved.length > 0 && badge("stale", "warn")],
      judgedText(judgment),
      [oneLine(reason, 600), note(moved.map(({ message }) => message).join(" "))],
      [by, note(time(at))],
    ];
  });
  return (
    rows.length > 0 &&
    html`<div class="card study unfiltered"><h3>Judged by hand</h3><div class="judged">
      ${table(["", "of", "why", "by"], rows)}
      ${note("An operator's word, from ratchet judge. It counts in no pass rate, verdict or standing.")}
      ${note(omitted > 0 && `Left out: ${plural(omitted, "older judgment")}. "ratchet explain" lists them.`)}
    </div></div>`
  );
}

function studyView(title: string, { at, summary, moved, detail }: Study<{ complete: boolean }>, body: Content): Html {
  const reasons = moved.map(({ message }) => message);
  return html`<div class="card study unfiltered"><h3>${title}</h3><p>${summary}</p>
    ${bullets("Stale, because", reasons, "alert")}
    ${!detail.complete && html`<p class="alert">It was cut short, so some of this was not looked at.</p>`}
    ${body}${note(time(at))}</div>`;
}
