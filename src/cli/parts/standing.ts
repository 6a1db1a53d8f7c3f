import type { Finding } from "../../core/finding.js";
import type { Standing, Standings } from "../../standing/types.js";
import { plural } from "../../util/text.js";
import { bad, dim, findingLine, good, warn } from "../layout.js";

const SHOWN_OF_A_KIND = 3;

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

/** Warnings, a few of each kind, and then every failure, where the eye lands. */
export function findingLines(findings: Finding[]): string[] {
  const warnings = findings.filter(({ level }) => level === "warning");
  const kinds = [...new Set(warnings.map(({ code }) => code))].flatMap((code) => {
    const same = warnings.filter((finding) => finding.code === code);
    if (same.length <= SHOWN_OF_A_KIND + 1) return same.map(findingLine);
    const more = `         and ${same.length - SHOWN_OF_A_KIND} more like these (${code}); --json lists them`;
    return [...same.slice(0, SHOWN_OF_A_KIND).map(findingLine), dim(more)];
  });
  return [...kinds, ...findings.filter(({ level }) => level === "error").map(findingLine)];
}

export function tally(standings: Standings): string {
  const findings = allFindings(standings);
  const failures = findings.filter(({ level }) => level === "error").length;
  return `${plural(standings.skills.length, "skill")}, ${plural(failures, "failure")}, ${plural(findings.length - failures, "warning")}.`;
}
