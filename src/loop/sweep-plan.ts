import { History } from "../candidate/history.js";
import { type Bindings, type Moved, movedBindings, reachesOwnCases } from "../core/bindings.js";
import { type LedgerRecord, recordsOf, type VerdictRecord } from "../core/record.js";
import type { Skill } from "../core/skill.js";
import type { Climb } from "../night/climb.js";
import type { Project } from "../project/project.js";
import type { Recorder } from "../run/recorder.js";
import { RatchetError } from "../util/errors.js";
import { type Baseline, baselineOf } from "../verdict/baseline.js";
import { onlyNeighboursMoved, openStacks } from "./start.js";

/** A skill to work on. */
export interface Due extends ReturnType<typeof openStacks> {
  baseline: Baseline;
  /** How many sweeps have passed it over. */
  waited: number;
  /** How many cases failed when it was last measured, and whether its repeats agreed. */
  failing?: number;
  steady?: boolean;
  /** The last loop, if it ended by itself and only the skill's neighbours have changed since. */
  searched?: LedgerRecord<"loop">;
}

export interface SweepPlan {
  /** The most urgent first. */
  due: Due[];
  /** Skills that are as the last loop or measurement left them, with the record of that loop. */
  resting: { baseline: Baseline; loop: LedgerRecord<"loop"> | null; queued: VerdictRecord[] }[];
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
  const history = new History(records, project.skills);
  const loops = latestBySkill(recordsOf(records, "loop"));
  const measurements = latestBySkill(recordsOf(records, "measurement"));
  const sweeps = recordsOf(records, "run").filter(({ command }) => command === "sweep");
  for (const skill of names.length > 0 ? new Set(names.map((name) => project.skill(name))) : project.skills) {
    try {
      if (names.length === 0 && !(await project.suite(skill))?.cases.length) continue;
      // It throws for a skill that cannot be used, and for a name that two folders share unless the owner chose one.
      const usable = project.skill(skill.valid && names.length === 0 ? skill.name : skill.path);
      const baseline = await baselineOf(project, usable);
      const { bindings } = baseline.underTest;
      const { queued, carried } = openStacks(history, baseline.underTest);
      const [loop, measurement] = [loops.get(skill.name), measurements.get(skill.name)];
      const version = queued.at(-1)?.version ?? skill.version;
      const rest = names.length === 0 && carried.length === 0 && restOf(bindings, version, loop, measurement);
      if (rest) {
        plan.resting.push({ baseline, loop: rest.loop, queued });
        continue;
      }
      const tried = loop?.candidates.length ? loop : loop?.stopped ? undefined : loop;
      const versions = [version, ...carried.map((record) => record.version)];
      const stands =
        loop && !loop.stopped && versions.includes(loop.version) && onlyNeighboursMoved(loop.bindings, bindings);
      plan.due.push({
        baseline,
        queued,
        carried,
        waited: sweeps.filter(({ at, run }) => at > (tried?.at ?? "") && run !== tried?.run).length,
        failing: measurement?.failing.length,
        steady: loop?.steady,
        searched: names.length === 0 && stands ? loop : undefined,
      });
    } catch (error) {
      if (!(error instanceof RatchetError)) throw error;
      if (!plan.troubles.some((other) => other.skill.name === skill.name)) plan.troubles.push({ skill, error });
    }
  }
  // Unfinished work first. Then the most failures for the money, which a skill's wait multiplies.
  const urgency = ({ failing = 1, waited, baseline }: Due): number =>
    (Math.max(failing, 0.1) * (1 + waited)) / baseline.own.length;
  plan.due.sort((a, b) => Math.sign(b.carried.length) - Math.sign(a.carried.length) || urgency(b) - urgency(a));
  return plan;
}

export function driftOf(run: Recorder, { name, baseline, floor, failing }: Climb): Drift[] {
  const now = run.bound(baseline.underTest.bindings);
  const earlier = recordsOf(run.history, "measurement").findLast((record) => record.skill === name && record.whole);
  if (!earlier || floor.candidate || failing.length === 0 || earlier.bindings.skill !== now.skill) return [];
  const cells = run.project.ledger.open(earlier).detail.cells.filter((cell) => cell.arm !== "without");
  const cases = failing
    .map((cell) => cell.name.case)
    .filter((id) => {
      const own = cells.filter((cell) => cell.case === id);
      return own.length > 0 && own.every((cell) => cell.passed > 0 && cell.failed === 0);
    });
  return cases.length > 0 ? [{ skill: name, cases, moved: movedBindings(earlier.bindings, now) }] : [];
}

function restOf(
  now: Bindings,
  version: string,
  loop?: LedgerRecord<"loop">,
  measurement?: LedgerRecord<"measurement">,
): { loop: LedgerRecord<"loop"> | null } | null {
  const isCurrent = (record: { bindings: Bindings }): boolean =>
    !movedBindings(record.bindings, now).some(reachesOwnCases);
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
