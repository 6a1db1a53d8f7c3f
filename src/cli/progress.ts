import type { Emit, RatchetEvent } from "../core/events.js";
import { isCi, isTerminal, withReact } from "../tui/environment.js";
import { eventText } from "../tui/event-text.js";
import { printable } from "../util/text.js";

export interface Progress {
  emit: Emit;
  close(): void;
}

const QUIET_MS = 10_000;

/** Shows events on standard error. `long` work gets a live view where there is a terminal. */
export async function openProgress(long: boolean): Promise<Progress> {
  if (!long || !isTerminal(process.stderr) || isCi()) return plainProgress();
  const { openLive } = await withReact(() => import("../tui/live.js"));
  return openLive(process.stderr);
}

/** A line for each step, and one now and then during a long step, as suits a CI log. */
function plainProgress(): Progress {
  let last = Date.now();
  const named = new Map<string, Set<string>>();

  function isNews(event: RatchetEvent): boolean {
    if (event.type === "trial" || (event.type === "progress" && event.done < event.total)) {
      return Date.now() - last >= QUIET_MS;
    }
    const ends = event.type === "verdict" || (event.type === "phase" && event.phase === "done");
    if (ends) named.delete(event.skill);
    if (ends || event.type !== "phase") return true;
    // The gate returns to its phases many times, so each is named once for a candidate.
    const phases = named.get(event.skill) ?? new Set();
    if (phases.has(event.phase)) return false;
    named.set(event.skill, phases.add(event.phase));
    return true;
  }

  return {
    emit(event) {
      if (!isNews(event)) return;
      last = Date.now();
      process.stderr.write(`${printable(eventText(event))}\n`);
    },
    close() {},
  };
}
