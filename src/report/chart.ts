import { ARMS, type Arm, type ArmSummary } from "../core/evidence.js";
import { percent, rateWithInterval } from "../core/format.js";
import { short } from "../util/hash.js";
import { plural } from "../util/text.js";
import { modelOf, type Recent, type VersionPoint } from "./data.js";
import { type Content, type Html, html, note, time } from "./html.js";

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [520, 216, 42, 14, 40];
const rounded = (value: number): number => Math.round(value * 10) / 10;
const yOf = (rate: number): number => rounded(TOP + (1 - rate) * (HEIGHT - TOP - BOTTOM));

function rangeOf({ interval }: ArmSummary): string {
  return interval ? `${Math.round(interval.low * 100)} to ${percent(interval.high)}` : "";
}

/** A pass rate and its interval, on a line from 0 to 100%. */
export function rateBar(name: Arm, arm: ArmSummary | undefined): Content {
  if (!arm?.interval || arm.mean === null) return arm && html`<span class="dim">not graded</span>`;
  const x = (rate: number): number => rounded(5 + rate * 90);
  return html`<span class="rate"><b>${percent(arm.mean)}</b>
    <svg class="${name}" viewBox="0 0 100 12" aria-hidden="true">
      <path class="track" d="M5 6H95"/>
      <path class="range" d="M${x(arm.interval.low)} 6H${x(arm.interval.high)}"/>
      <circle cx="${x(arm.mean)}" cy="6" r="3.5"/>
    </svg><span class="dim">${rangeOf(arm)}</span></span>`;
}

export function armKey(arm: Arm): Html {
  return html`<span class="key ${arm}">${arm}</span>`;
}

export function versionChart({ items: points, omitted }: Recent<VersionPoint>): Content {
  if (points.length === 0) return note("No version has been measured on its whole suite.");
  const step = (WIDTH - LEFT) / points.length;
  const arms = ARMS.filter((arm) => arm !== "without" && points.some((point) => point.arms[arm]?.interval));
  const xOf = (index: number, arm?: Arm): number =>
    rounded(
      LEFT + step * (index + 0.5) + (arm ? (arms.indexOf(arm) - (arms.length - 1) / 2) * Math.min(14, step / 4) : 0),
    );
  const breaks = points.map((point, index) => index > 0 && !isComparable(points[index - 1] as VersionPoint, point));

  const grid = [0, 0.25, 0.5, 0.75, 1].map(
    (rate) => html`<path class="grid" d="M${LEFT} ${yOf(rate)}H${WIDTH}"/>
      <text x="${LEFT - 8}" y="${yOf(rate) + 4}" text-anchor="end">${percent(rate)}</text>`,
  );
  const labels = points.map(
    ({ version, state, at }, index) => html`
      <text x="${xOf(index)}" y="${HEIGHT - 22}" class="hash">${version.slice(0, points.length > 7 ? 4 : 8)}</text>
      <text x="${xOf(index)}" y="${HEIGHT - 7}" class="${state}">${state === "earlier" ? at.slice(5, 10) : state}</text>
      ${breaks[index] && html`<path class="break" d="M${rounded(LEFT + step * index)} ${TOP}V${HEIGHT - BOTTOM}"/>`}`,
  );
  // With no skill there is no version, so one measurement speaks for every version that compares with it.
  const floors = points.flatMap((point, index) => {
    const source = [point, ...points].find((each) => each.arms.without?.interval && isComparable(each, point));
    const bare = source?.arms.without;
    if (!bare || bare.mean === null) return [];
    return html`<path class="floor" d="M${rounded(LEFT + step * index)} ${yOf(bare.mean)}h${rounded(step)}">
      <title>without: ${rateWithInterval(bare)}</title></path>`;
  });
  const series = arms.map((arm) => {
    const marks = points.map((point, index) => {
      const summary = point.arms[arm];
      if (!summary?.interval || summary.mean === null) return null;
      const [x, y] = [xOf(index, arm), yOf(summary.mean)];
      // Queued versions are alternatives to the active one, so no line leads from one of them to the next.
      const from = point.state === "queued" ? points.findLastIndex(({ state }) => state !== "queued") : index - 1;
      const earlier = points[from];
      const before = earlier && isComparable(earlier, point) ? earlier.arms[arm]?.mean : null;
      return html`${typeof before === "number" && html`<path class="line ${point.state}" d="M${xOf(from, arm)} ${yOf(before)}L${x} ${y}"/>`}
        <path class="range" d="M${x} ${yOf(summary.interval.low)}V${yOf(summary.interval.high)}"/>
        <circle class="${point.source}" cx="${x}" cy="${y}" r="4">
          <title>${short(point.version)}, ${arm}: ${rateWithInterval(summary)}, ${modelOf(point.bindings)}, ${time(point.at)}</title>
        </circle>`;
    });
    return html`<g class="${arm}">${marks}</g>`;
  });
  const legend = [
    "Bars are 95% intervals, for these cases.",
    points.some(({ source }) => source === "gate") &&
      "A hollow point comes from the gate's trials, which may flatter it.",
    breaks.includes(true) &&
      "At a dotted line the suite, the agent or the model changed, so its two sides do not compare.",
    omitted > 0 && `Left out: ${plural(omitted, "earlier version")}.`,
  ];
  return html`<div class="keys">${floors.length > 0 && armKey("without")}${arms.map(armKey)}</div>
    <svg class="chart" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="Pass rate over versions">
      ${grid}<g text-anchor="middle">${labels}</g>${floors}${series}
    </svg>${note(legend.filter(Boolean).join(" "))}`;
}

function isComparable({ bindings: a }: VersionPoint, { bindings: b }: VersionPoint): boolean {
  return a.suite === b.suite && a.agent === b.agent && a.judge === b.judge && modelOf(a) === modelOf(b);
}
