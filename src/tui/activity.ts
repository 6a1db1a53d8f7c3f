import type { RatchetEvent, Spent } from "../core/events.js";
import { spending, whole } from "../core/format.js";
import { eventText, phaseText } from "./event-text.js";
import { clip, type Line, line, paragraph, type Style, span, table } from "./text.js";

interface Work {
  phase: string;
  planned: number | undefined;
  done: number;
  failed: number;
  errors: number;
  /** The number of the last event about it. */
  touched: number;
}

const SPINNER = "|/-\\";

/** What a run is doing. An event only moves counters, so thousands a second cost no drawing. */
export class Activity {
  /** Verdicts, proposals and notes, which stay on the screen. */
  readonly kept: RatchetEvent[] = [];
  readonly #skills = new Map<string, Work>();
  readonly #tasks = new Map<string, { done: number; total: number }>();
  readonly #start = Date.now();
  #spent: Spent | undefined;
  #events = 0;

  take(event: RatchetEvent): void {
    const touched = ++this.#events;
    if (event.type === "phase") {
      const earlier = this.#skills.get(event.skill);
      // The gate goes back and forth between its phases, and its trials are counted as one stretch.
      const restarts = event.planned !== undefined || event.phase === "propose" || event.phase === "done";
      const goesOn = earlier && earlier.planned === undefined && !restarts;
      const counts = goesOn ? earlier : { done: 0, failed: 0, errors: 0 };
      this.#skills.set(event.skill, { ...counts, phase: event.phase, planned: event.planned, touched });
    } else if (event.type === "trial") {
      this.#spent = event.spent;
      const work = this.#skills.get(event.skill);
      if (!work) return;
      work.touched = touched;
      work.done++;
      if (event.outcome === "error") work.errors++;
      // A failure with no skill is what the owner hopes for.
      if (event.outcome === "fail" && event.arm !== "without") work.failed++;
    } else if (event.type === "progress") {
      if (event.done < event.total) this.#tasks.set(event.task, event);
      else this.#tasks.delete(event.task);
    } else {
      if (event.type === "verdict") this.#skills.delete(event.skill);
      this.kept.push(event);
    }
  }

  /** At most `height` rows: downloads, the busiest skills, and the spend. */
  lines(width: number, height: number): Line[] {
    const barWidth = Math.max(5, Math.min(30, Math.floor(width / 5)));
    const tasks = [...this.#tasks].map(([task, { done, total }]) => {
      // Downloads count bytes, and drafting counts questions.
      const size = total >= 1e6 ? `${whole(done / 1e6)} of ${whole(total / 1e6)} MB` : `${done}/${total}`;
      return line(...bar(done / total, barWidth), `  ${size}  `, span(task, "dim"));
    });
    const all = [...this.#skills];
    const room = Math.max(0, height - tasks.length - 1);
    const busiest = new Set(
      all
        .toSorted(([, a], [, b]) => Number(isOver(a)) - Number(isOver(b)) || b.touched - a.touched)
        .slice(0, all.length > room ? Math.max(0, room - 1) : room),
    );
    const rows = all.filter((each) => busiest.has(each)).map(([skill, work]) => rowOf(skill, work, barWidth));
    const others = all.filter((each) => !busiest.has(each));
    const elapsed = Date.now() - this.#start;
    const seconds = Math.floor(elapsed / 1000);
    const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    return [
      ...tasks,
      ...table(rows, [Math.floor(width / 4)]),
      ...(others.length > 0
        ? [line(span(`and ${others.length} more, ${others.filter(([, work]) => isOver(work)).length} done`, "dim"))]
        : []),
      line(
        span(`${SPINNER[Math.floor(elapsed / 250) % SPINNER.length]} `, "key"),
        `${clock}  `,
        this.#spent ? `spent ${spending(this.#spent)}` : span("no trial has finished yet", "dim"),
      ),
    ]
      .slice(-height)
      .map((row) => clip(row, width));
  }
}

const isOver = ({ phase, done, planned }: Work): boolean =>
  phase === "done" || (planned !== undefined && done >= planned);

export function keptLines(event: RatchetEvent, width: number): Line[] {
  const [first = [], ...rest] = paragraph(eventText(event), width - 2, styleOf(event));
  return [first, ...rest.map((row) => line("  ", ...row))];
}

const VERDICTS: Record<string, Style> = { improved: "good", leaner: "good", regressed: "bad" };

function styleOf(event: RatchetEvent): Style | undefined {
  if (event.type === "verdict") return VERDICTS[event.verdict] ?? "warn";
  if (event.type === "note") return event.level === "warning" ? "warn" : "dim";
  return undefined;
}

function rowOf(skill: string, work: Work, barWidth: number): Line[] {
  const { phase, planned, done, failed, errors } = work;
  // The gate stops when the evidence is enough, so it has a count and no bar.
  const count =
    planned === undefined
      ? line(done > 0 && `trial ${done}`)
      : line(...bar(done / planned, barWidth), ` ${done}/${planned}`);
  return [
    line(span(skill, "bold")),
    count,
    line(
      span(isOver(work) ? "done" : phaseText(phase), "dim"),
      planned !== undefined && failed > 0 && span(`  ${failed} failed`, "warn"),
      errors > 0 && span(`  ${errors} err`, "bad"),
    ),
  ];
}

function bar(share: number, width: number): Line {
  const filled = Math.floor(Math.min(1, share || 0) * width);
  return line(span("█".repeat(filled), "key"), span("░".repeat(width - filled), "dim"));
}
