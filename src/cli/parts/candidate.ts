import { type Candidate, isQueued, type Verdict } from "../../core/candidate.js";
import { oneLine } from "../../util/text.js";
import { bad, blocks, bold, bullets, good, lines, section, table, warn } from "../layout.js";

export function verdictWord(verdict: Verdict): string {
  return (isQueued(verdict) ? good : verdict === "regressed" ? bad : warn)(verdict);
}

export function candidateTable(candidates: Candidate[]): string {
  const rows = candidates.map((each) => [
    each.id,
    each.skill,
    verdictWord(each.verdict),
    each.state,
    each.parent ?? "",
    each.owners.join(" "),
    oneLine(each.why, 60),
  ]);
  const header = ["id", "skill", "verdict", "state", "builds on", "owners", "why"];
  const used = header.map((_name, column) => rows.some((row) => row[column]));
  const kept = (row: string[]): string[] => row.filter((_cell, column) => used[column]);
  return table(kept(header), rows.map(kept));
}

export function candidateHeading({ id, skill, verdict, state, reasons, moved, notes }: Candidate): string {
  return blocks(
    lines(`${bold(id)}  ${skill}  ${verdictWord(verdict)}, ${state}`, bullets(reasons)),
    section(
      "Stale, because",
      moved.map(({ message }) => message),
    ),
    section("For the reviewer", notes),
  );
}

export function nextStep({ id, state }: Candidate): string {
  if (state === "stale") return `Gate it again with: ratchet retest ${id}`;
  return state === "queued"
    ? `Decide with: ratchet adopt ${id} --reason "…"  or  ratchet reject ${id} --reason "…"`
    : "";
}
