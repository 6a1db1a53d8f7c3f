import type { RatchetEvent } from "../core/events.js";
import { spending } from "../core/format.js";
import { oneLine, plural } from "../util/text.js";

const PHASES = new Map([
  ["measure", "measuring"],
  ["retry", "retrying errors"],
  ["confirm", "confirming doubtful cases"],
  ["without", "running with no skill"],
  ["propose", "asking the improver"],
  ["screen", "trying the failing cases"],
  ["look", "trying the passing cases"],
  ["prove", "proving the gain"],
  ["guard", "guarding the other cases"],
  ["erosion", "looking for small losses"],
  ["net", "weighing gains against losses"],
  ["heldout", "trying held-out cases"],
  ["tokens", "comparing tokens"],
  ["check", "checking"],
  ["alone", "running alone"],
  ["together", "running beside other skills"],
  ["ablate", "removing instructions"],
  ["bisect", "searching for the cause"],
  ["canary", "running the cohort"],
  ["simulate", "simulating the gate"],
]);

export const phaseText = (phase: string): string => PHASES.get(phase) ?? phase;

export function eventText(event: RatchetEvent): string {
  switch (event.type) {
    case "phase":
      return `${event.skill}: ${phaseText(event.phase)}${event.planned === undefined ? "" : `, ${plural(event.planned, "trial")}`}`;
    case "trial":
      return `  so far: ${spending(event.spent)}`;
    case "proposal": {
      const change = event.find ? `"${oneLine(event.find, 80)}" ->` : "add";
      return `${event.skill}: attempt ${event.attempt}: ${change} "${oneLine(event.replace, 160)}"`;
    }
    case "verdict":
      return `${event.skill}: ${event.id} ${event.verdict}. ${oneLine(event.reasons.join(" "), 400)}`;
    case "progress":
      return `${event.task}: ${Math.floor((100 * event.done) / Math.max(1, event.total))}%`;
    case "note":
      return event.level === "warning" ? `warning: ${event.message}` : event.message;
  }
}
