import type { Emit, RatchetEvent } from "../core/events.js";
import { spending } from "../core/format.js";
import { oneLine, printable } from "../core/text.js";

export interface Progress {
  emit: Emit;
  close(): void;
}

const QUIET_MS = 10_000;

/** Shows events on standard error. `long` work gets a live view where there is a terminal. */
export async function openProgress(_long: boolean): Promise<Progress> {
  return plainProgress();
}

/** A line for each step, and one now and then during a long step, as suits a CI log. */
function plainProgress(): Progress {
  let last = Date.now();
  return {
    emit(event) {
      const frequent = event.type === "trial" || (event.type === "progress" && event.done < event.total);
      if (frequent && Date.now() - last < QUIET_MS) return;
      last = Date.now();
      process.stderr.write(`${printable(lineOf(event))}\n`);
    },
    close() {},
  };
}

function lineOf(event: RatchetEvent): string {
  switch (event.type) {
    case "phase":
      return `${event.skill}: ${event.phase}${event.planned === undefined ? "" : `, ${event.planned} trials`}`;
    case "trial":
      return `  so far: ${spending(event.spent)}`;
    case "proposal":
      return `${event.skill}: attempt ${event.attempt}: "${oneLine(event.find, 80)}" -> "${oneLine(event.replace, 160)}"`;
    case "verdict":
      return `${event.skill}: ${event.id} ${event.verdict}. ${oneLine(event.reasons.join(" "), 400)}`;
    case "progress":
      return `${event.task}: ${Math.floor((100 * event.done) / Math.max(1, event.total))}%`;
    case "note":
      return event.level === "warning" ? `warning: ${event.message}` : event.message;
  }
}
