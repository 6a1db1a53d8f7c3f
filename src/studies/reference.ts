import type { Bindings } from "../core/bindings.js";
import { loadConfig } from "../core/config-file.js";
import type { CellName } from "../core/evidence.js";
import { recordsOf } from "../core/record.js";
import { size } from "../gate/count.js";
import type { Count } from "../gate/plan.js";
import { agentBindings } from "../project/bindings.js";
import { Project } from "../project/project.js";
import { historyOf } from "../project/queue.js";
import type { Cell } from "../project/under-test.js";

/** The evidence that a canary is compared with. */
export interface Reference {
  source: "adoption" | "measurement";
  record: string;
  at: string;
  bindings: Bindings;
  cells: (CellName & Count)[];
}

/** A cell's earlier count. One that had no neighbours then is held to what it did alone. */
export function countIn({ cells }: Reference, { name }: Cell): Count {
  const own = cells.filter((cell) => cell.skill === name.skill && cell.case === name.case && size(cell) > 0);
  const found =
    own.find((cell) => cell.arm === name.arm && cell.deployment === name.deployment) ??
    own.find((cell) => cell.arm === "alone");
  return { passed: found?.passed ?? 0, failed: found?.failed ?? 0 };
}

/**
 * The evidence at the latest adoption that stands, or else the latest whole measurement, if it covers any of the cohort.
 * Measurements of the config's own model come first, so that trying another model never lowers the bar.
 */
export function referenceFor(project: Project, skill: string, cohort: Cell[]): Reference | null {
  const covers = (reference: Reference | null): reference is Reference =>
    reference !== null && cohort.some((cell) => size(countIn(reference, cell)) > 0);
  const adopted = atAdoption(project, skill);
  if (covers(adopted)) return adopted;

  const whole = recordsOf(project.ledger.records(), "measurement").filter(
    (record) => record.skill === skill && record.whole && record.complete,
  );
  const { model } = agentBindings(new Project(project, loadConfig(project.root), project.ledger));
  const latest = whole.findLast((record) => record.bindings.model === model) ?? whole.at(-1);
  if (!latest) return null;
  const { hash, at, bindings, detail } = project.ledger.open(latest);
  const measured: Reference = { source: "measurement", record: hash, at, bindings, cells: detail.cells };
  return covers(measured) ? measured : null;
}

function atAdoption(project: Project, skill: string): Reference | null {
  const records = project.ledger.records();
  const undone = new Set(recordsOf(records, "rollback").map((record) => record.undoes));
  const adoption = recordsOf(records, "adopt").findLast((record) => record.skill === skill && !undone.has(record.hash));
  const verdict = historyOf(project).verdicts.get(adoption?.candidates.at(-1) ?? "");
  if (!adoption || !verdict?.version) return null;
  const cells = project.ledger.open(verdict).detail.evidence?.cells ?? [];
  return {
    source: "adoption",
    record: adoption.hash,
    at: adoption.at,
    bindings: { ...verdict.bindings, skill: verdict.version },
    cells: cells.map((cell) => ({ ...cell, ...cell.after })),
  };
}
