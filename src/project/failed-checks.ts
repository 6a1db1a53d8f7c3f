import type { MeasuredCell } from "../core/evidence.js";
import { loadTranscript } from "../ledger/transcripts.js";

/** The checks that failed in each case that failed with the skill, each named once. */
export function failedChecks(root: string, cells: MeasuredCell[]): Record<string, string[]> {
  const failed = new Map<string, string[]>();
  for (const cell of cells.filter(({ arm, passed, failed }) => arm !== "without" && failed > passed)) {
    const { checks = [], judgments = [] } = loadTranscript(root, cell.transcript ?? "")?.grade ?? {};
    const names = [...checks, ...judgments].filter(({ outcome }) => outcome === "fail").map(({ check }) => check);
    failed.set(cell.case, [...new Set([...(failed.get(cell.case) ?? []), ...names])]);
  }
  return Object.fromEntries(failed);
}
