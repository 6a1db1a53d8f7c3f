import { ARMS, type Arms } from "../core/evidence.js";
import { dollars, percent, points, score, whole } from "../core/format.js";
import { short } from "../util/hash.js";
import { listed, plural } from "../util/text.js";
import { armKey, rateBar } from "./chart.js";
import { modelOf, type SkillReport } from "./data.js";
import { bullets, type Content, type Html, html, note, table, time } from "./html.js";

export function measurementView(latest: NonNullable<SkillReport["latest"]>): Html {
  const { arms, lift, triggers, bindings } = latest;
  const rows = ARMS.flatMap((name) => {
    const arm = arms[name];
    return arm ? [[armKey(name), rateBar(name, arm), score(arm), whole(arm.cost.tokens), dollars(arm.cost.usd)]] : [];
  });
  const findings = [
    lift !== null && `Lift over no skill: ${points(lift)}.`,
    triggers && `Loading: precision ${percent(triggers.precision)}, recall ${percent(triggers.recall)}.`,
    triggers?.falsePositives[0] && `Loaded where it should not apply: ${listed(triggers.falsePositives)}.`,
    triggers?.missed[0] && `Never loaded on: ${listed(triggers.missed)}.`,
    !latest.whole && "Only some of the cases or arms were run.",
    !latest.complete && "The measurement is incomplete.",
    ...latest.notes,
  ];
  return html`${table(["arm", "pass rate (95%)", "passed", "tokens a trial", "cost a trial"], rows)}
    ${bullets("Findings", findings.filter(Boolean))}${judgeView({ "criteria met": arms })}
    ${note(`Version ${short(bindings.skill)} · ${modelOf(bindings)} · sandbox ${latest.sandbox} · ${time(latest.at)}`)}`;
}

/** The judge's counts, under a heading for each column. They are never mixed into the scripted ones. */
export function judgeView(columns: Record<string, Arms>): Content {
  const rows = ARMS.flatMap((arm) => {
    const cells = Object.values(columns).map((arms) => {
      const counts = arms[arm]?.judgments;
      if (!counts) return "";
      const { passed, failed, errors } = counts;
      return [passed + failed > 0 && score(counts), errors > 0 && plural(errors, "judge error")]
        .filter(Boolean)
        .join(", ");
    });
    return cells.some(Boolean) ? [[armKey(arm), ...cells]] : [];
  });
  return (
    rows.length > 0 &&
    html`<div class="judged"><h4>The judge's opinion</h4>${table(["arm", ...Object.keys(columns)], rows)}
      ${note("A model judged these criteria. They count in the pass rate only if the suite lets the judge gate.")}</div>`
  );
}
