import { ARMS, type ArmSummary, type Evidence, type Triggers } from "../../core/evidence.js";
import { dollars, percent, points, whole } from "../../core/format.js";
import { listed, plural } from "../../util/text.js";
import { hang, type Line, line, type Part, type Style, span, wrap } from "../text.js";

const LABEL = 16;
const FIGURES = 20;

/** Each arm's pass rate with its 95% interval, drawn on one scale from 0 to 100%. */
export function intervalLines({ before, after }: Evidence, width: number): Line[] {
  const scale = Math.max(11, Math.min(51, width - LABEL - FIGURES));
  const row = (label: string, arm: ArmSummary | undefined, style?: Style): Line[] => {
    if (!arm?.interval || arm.mean === null) return [];
    const { low, high } = arm.interval;
    const figures = `${percent(arm.mean).padStart(6)} (${Math.round(low * 100)} to ${percent(high)})`;
    return [line(span(label.padEnd(LABEL), style), ...drawn(low, arm.mean, high, scale, style), span(figures, style))];
  };
  return ARMS.flatMap((arm) => {
    if (arm === "without") return row("no skill", before.without, "dim");
    const change = (after[arm]?.mean ?? 0) - (before[arm]?.mean ?? 0);
    const style = change > 0 ? "good" : change < 0 ? "bad" : undefined;
    return [...row(`${arm} before`, before[arm]), ...row(`${arm} after`, after[arm], style)];
  });
}

function drawn(low: number, mean: number, high: number, scale: number, style?: Style): Line {
  const at = (rate: number): number => Math.round(Math.min(1, Math.max(0, rate)) * (scale - 1));
  const [from, to] = [Math.min(at(low), at(mean)), Math.max(at(high), at(mean))];
  const interval = Array.from({ length: to - from + 1 }, (_, index) => {
    if (from + index === at(mean)) return "●";
    return index === 0 ? "├" : from + index === to ? "┤" : "─";
  });
  return line(span("·".repeat(from), "dim"), span(interval.join(""), style), span("·".repeat(scale - 1 - to), "dim"));
}

/** The gain, false triggers and the change in cost. */
export function factLines({ gain, heldout, triggers, cost, before, after }: Evidence, width: number): Line[] {
  const fact = (label: string, ...parts: Part[]): Line[] =>
    hang(line(span(label.padEnd(LABEL), "bold")), wrap(line(...parts), width - LABEL));
  if (!ARMS.some((arm) => before[arm] && after[arm])) return [];
  const range = heldout.interval && `${points(heldout.interval.low).split(" ")[0]} to ${points(heldout.interval.high)}`;
  const change = cost.before.tokens > 0 ? Math.round((cost.after.tokens / cost.before.tokens - 1) * 100) : null;
  return [
    ...(gain === null
      ? fact("Gain", span("unknown: the gate ended early, so the figures cover only some cases", "warn"))
      : fact("Gain", points(gain), range && `; on new cases ${range} (${heldout.cases} held out)`)),
    ...fact("False triggers", ...triggerParts(triggers.before, triggers.after)),
    ...fact(
      "Cost a trial",
      `${whole(cost.before.tokens)} → ${whole(cost.after.tokens)} tokens`,
      !!change && span(` (${change > 0 ? "+" : ""}${change}%)`, change > 10 ? "warn" : undefined),
      cost.after.usd === null ? ", no known price" : `, ${dollars(cost.before.usd)} → ${dollars(cost.after.usd)}`,
      `, ${whole(cost.before.ms)} → ${whole(cost.after.ms)} ms`,
    ),
  ];
}

function triggerParts(before: Triggers | null, after: Triggers | null): Part[] {
  if (!after) return [span("not measured: no choice to load the skill was seen", "dim")];
  const wrong = after.falsePositives;
  const fresh = wrong.some((id) => !before?.falsePositives.includes(id));
  return [
    span(`${before?.falsePositives.length ?? "?"} → ${wrong.length}`, fresh ? "bad" : undefined),
    wrong.length > 0 && `: ${listed(wrong)}`,
    after.missed.length > 0 &&
      span(`; never loaded on ${plural(after.missed.length, "case")}: ${listed(after.missed)}`, "warn"),
  ];
}
