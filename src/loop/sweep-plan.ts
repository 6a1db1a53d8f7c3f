import { History } from "../candidate/history.js";
import { type Bindings, type Moved, movedBindings } from "../core/bindings.js";
import { type LedgerRecord, recordsOf } from "../core/record.js";
import type { Skill } from "../core/skill.js";
import type { Project } from "../project/project.js";
import { queuedStack } from "../project/queue.js";
import { subjectOf } from "../project/subject.js";
import { RatchetError } from "../util/errors.js";
import { type Baseline, baselineOf } from "../verdict/baseline.js";
import type { Start } from "./improve.js";

export interface SweepPlan {
  /** The skills to work on, the most urgent first. */
  due: Baseline[];
  /** Skills that are as the last loop or measurement left them, with the record of that loop. */
  resting: { skill: Skill; loop: LedgerRecord<"loop"> | null; waiting: LedgerRecord<"verdict">[] }[];
  troubles: { skill: Skill; error: RatchetError }[];
}

/** Cases that passed when this same version was last measured, and now fail. */
export interface Drift {
  skill: string;
  cases: string[];
  /** What has changed since. Empty when the model has changed under its name. */
  moved: Moved[];
}

/** A skill that the owner names never rests. */
export async function planSweep(project: Project, records: LedgerRecord[], names: string[]): Promise<SweepPlan> {
  const plan: SweepPlan = { due: [], resting: [], troubles: [] };
  const history = new History(records);
  const loops = latestBySkill(recordsOf(records, "loop"));
  const measurements = latestBySkill(recordsOf(records, "measurement"));
  for (const skill of names.length > 0 ? new Set(names.map((name) => project.skill(name))) : project.skills) {
    try {
      if (names.length === 0 && !(await project.suite(skill))?.cases.length) continue;
      // It throws for a skill that cannot be used, and for a name that two folders share unless the owner chose one.
      const usable = project.skill(skill.valid && names.length === 0 ? skill.name : skill.path);
      const baseline = await baselineOf(project, await subjectOf(project, usable));
      const waiting = queuedStack(history, baseline.subject);
      const [loop, measurement] = [loops.get(skill.name), measurements.get(skill.name)];
      const rest =
        names.length === 0 &&
        restOf(baseline.subject.bindings, waiting.at(-1)?.version ?? skill.version, loop, measurement);
      if (rest) plan.resting.push({ skill, loop: rest.loop, waiting });
      else plan.due.push(baseline);
    } catch (error) {
      if (!(error instanceof RatchetError)) throw error;
      if (!plan.troubles.some((other) => other.skill.name === skill.name)) plan.troubles.push({ skill, error });
    }
  }
  // Known failures first, then skills never measured, then the rest; among equals, the one that has waited longest.
  const last = ({ subject }: Baseline): LedgerRecord<"measurement"> | undefined => measurements.get(subject.skill.name);
  const urgency = (baseline: Baseline): number => last(baseline)?.failing.length ?? 0.5;
  plan.due.sort((a, b) => urgency(b) - urgency(a) || (last(a)?.at ?? "").localeCompare(last(b)?.at ?? ""));
  return plan;
}

/** How much a surveyed skill deserves the budget: a failure counts once, and a new one twice. */
export function priorityOf(records: LedgerRecord[], { baseline, failing }: Start): number {
  const known =
    recordsOf(records, "measurement").findLast((record) => record.skill === baseline.subject.skill.name)?.failing ?? [];
  return failing.length + failing.filter((id) => !known.includes(id)).length;
}

export function driftOf(project: Project, records: LedgerRecord[], start: Start, now: Bindings): Drift | null {
  const { subject, active } = start.baseline;
  const earlier = recordsOf(records, "measurement").findLast(
    (record) => record.skill === subject.skill.name && record.whole,
  );
  if (!earlier || start.version !== active || start.failing.length === 0 || earlier.bindings.skill !== now.skill)
    return null;
  const cells = project.ledger.open(earlier).detail.cells.filter((cell) => cell.arm !== "without");
  const cases = start.failing.filter((id) => {
    const own = cells.filter((cell) => cell.case === id);
    return own.length > 0 && own.every((cell) => cell.passed > 0 && cell.failed === 0);
  });
  return cases.length > 0 ? { skill: subject.skill.name, cases, moved: movedBindings(earlier.bindings, now) } : null;
}

function restOf(
  now: Bindings,
  version: string,
  loop?: LedgerRecord<"loop">,
  measurement?: LedgerRecord<"measurement">,
): { loop: LedgerRecord<"loop"> | null } | null {
  const isCurrent = (record: { bindings: Bindings }): boolean => movedBindings(record.bindings, now).length === 0;
  const measured = measurement && isCurrent(measurement) ? measurement : undefined;
  if (loop && isCurrent(loop) && loop.version === version && !loop.stopped) {
    const failedSince =
      loop.outcome === "nothing-to-fix" && measured && measured.at > loop.at && measured.failing.length > 0;
    return failedSince ? null : { loop };
  }
  const sound =
    measured?.whole &&
    measured.complete &&
    (["alone", "together"] as const).every((arm) => !measured.arms[arm]?.failed);
  return sound && version === now.skill ? { loop: null } : null;
}

function latestBySkill<T extends { skill: string }>(records: T[]): Map<string, T> {
  return new Map(records.map((record) => [record.skill, record]));
}
