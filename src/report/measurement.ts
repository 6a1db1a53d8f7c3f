import { ARMS, type Arms } from "../core/evidence.js";
import { dollars, loadingText, points, score, whole } from "../core/format.js";
import { short } from "../util/hash.js";
import { plural } from "../util/text.js";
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
    triggers && loadingText(triggers),
    !latest.whole && "Only some of the cases or arms were run.",
    !latest.complete && "The measurement is incomplete.",
    ...latest.notes,
  ];
  return html`${table(["arm", "pass rate (95%)", "passed", "tokens a trial", "cost a trial"], rows)}
    ${bullets("Findings", findings.filter(Boolean))}${judgeView(arms)}
    ${note(`Version ${short(bindings.skill)} · ${modelOf(bindings)} · sandbox ${latest.sandbox} · ${time(latest.at)}`)}`;
}

/** The judge's counts. They are never mixed into the scripted ones. */
function judgeView(arms: Arms): Content {
  const rows = ARMS.flatMap((arm) => {
    const { passed = 0, failed = 0, errors = 0 } = arms[arm]?.judgments ?? {};
    const counts = [passed + failed > 0 && score({ passed, failed }), errors > 0 && plural(errors, "judge error")];
    return counts.some(Boolean) ? [[armKey(arm), counts.filter(Boolean).join(", ")]] : [];
  });
  return (
    rows.length > 0 &&
    html`<div class="judged"><h4>The judge's opinion</h4>${table(["arm", "criteria met"], rows)}
      ${note("A model judged these criteria. They count in the pass rate only if the suite lets the judge gate.")}</div>`
  );
}
