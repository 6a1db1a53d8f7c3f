import type { Finding } from "../../core/finding.js";
import type { Standing, Standings } from "../../standing/types.js";
import { groupBy } from "../../util/group.js";
import { plural } from "../../util/text.js";
import { bad, good, warn } from "../layout.js";

export function factText(fact: boolean | null): string {
  return fact === null ? warn("unknown") : fact ? good("yes") : "no";
}

export function testedText({ tested, waiver }: Pick<Standing, "tested" | "waiver">): string {
  if (tested === "none") return waiver === null ? "none" : "untested (waived)";
  return { proven: good, "inputs-unchanged": good, "not-run": warn, stale: warn, failing: bad }[tested](tested);
}

export function allFindings({ skills, findings }: Standings): Finding[] {
  return [...findings, ...skills.flatMap((skill) => skill.findings)];
}

export function waitingText(waiting: Standing["waiting"]): string {
  return [...groupBy(waiting, ({ state }) => [state])].map(([state, group]) => `${group.length} ${state}`).join(", ");
}

export function tally(standings: Standings): string {
  const findings = allFindings(standings);
  const failures = findings.filter(({ level }) => level === "error").length;
  return `${plural(standings.skills.length, "skill")}, ${plural(failures, "failure")}, ${plural(findings.length - failures, "warning")}.`;
}
