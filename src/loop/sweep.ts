import type { Improver } from "../core/proposal.js";
import type { LedgerRecord, Stop } from "../core/record.js";
import type { Skill } from "../core/skill.js";
import type { Run } from "../run/run.js";
import { RatchetError } from "../util/errors.js";
import { type Baseline, baselineTrials } from "../verdict/baseline.js";
import { loopTrials } from "../verdict/baseline-cost.js";
import { guardTogether } from "../verdict/joint.js";
import { improve, type Looped, type Start, survey } from "./improve.js";
import { takeSkillLock } from "./propose.js";
import { type Drift, driftOf, planSweep, priorityOf } from "./sweep-plan.js";

/** Why a skill was not worked on. `error` is its own trouble, such as a suite that cannot be read. */
export type Skipped = "unchanged" | "resting" | "budget" | "error";
export type Swept = Looped & { skipped: Skipped | null };

export interface Sweep {
  skills: Swept[];
  drifted: Drift[];
  together: LedgerRecord<"joint">[];
  stopped: Stop | null;
}

/** The share of the budget that the loops may use while candidates may still need to be guarded together. */
const BEFORE_JOINT = 0.8;

export async function sweep(run: Run, names: string[]): Promise<Sweep> {
  const { due, resting, troubles } = await planSweep(run.project, run.history, names);
  const result: Sweep = { skills: [], drifted: [], together: [], stopped: null };
  if (due.length + resting.length + troubles.length === 0) {
    throw new RatchetError("input", "No skill has a suite with cases.", {
      fix: "Run `ratchet init` to see what is missing.",
    });
  }
  if (due.length > 0) {
    await run.executor();
    const improver = await run.roles.improver();
    for (let wave = nextWave(run, due); wave.length > 0; wave = nextWave(run, due)) {
      await sweepWave(
        run,
        improver,
        wave,
        result,
        resting.some(({ waiting }) => waiting.length > 0),
      );
    }
  }
  result.stopped = run.stopped ?? (due.length > 0 ? "calls" : null);
  for (const baseline of due) {
    const note = `Its baseline needs at least ${baselineTrials(run.project, baseline)} calls, and was not begun.`;
    result.skills.push(passedOver(baseline.subject.skill, "budget", note));
    run.incomplete = true;
  }
  for (const { skill, error } of troubles) result.skills.push(passedOver(skill, "error", error.message));
  for (const { skill, loop, waiting } of resting) {
    const { outcome = "nothing-to-fix", handoff = null } = loop ?? {};
    result.skills.push({
      skill: skill.name,
      outcome,
      handoff,
      stopped: null,
      notes: [],
      verdicts: waiting,
      skipped: handoff ? "resting" : "unchanged",
    });
  }

  run.dispatcher.budget.allow(1);
  const together = await isolated(run, null, result, () => guardTogether(run));
  result.together = together ?? [];
  const unguarded = !together || together.some(({ verdict }) => verdict === "inconclusive");
  result.stopped = run.stopped ?? result.stopped ?? (unguarded ? "outage" : null);
  return result;
}

/** Takes from `due` the skills to survey next. Surveys get half of the calls left, so that something can be mended too. */
function nextWave(run: Run, due: Baseline[]): Baseline[] {
  const { callsLeft } = run.dispatcher.budget;
  const wave: Baseline[] = [];
  let planned = 0;
  for (const baseline of run.stopped ? [] : [...due]) {
    const trials = baselineTrials(run.project, baseline);
    // A resumed run has already paid for much of its baselines.
    if (!run.resumed && planned + trials > (wave.length > 0 ? callsLeft / 2 : callsLeft)) continue;
    planned += trials;
    wave.push(...due.splice(due.indexOf(baseline), 1));
  }
  return wave;
}

async function sweepWave(
  run: Run,
  improver: Improver,
  wave: Baseline[],
  result: Sweep,
  othersWait: boolean,
): Promise<void> {
  const { project, history } = run;
  const releases: (() => void)[] = [];
  try {
    const surveys = await run.each(wave, (baseline) =>
      isolated(run, baseline.subject.skill, result, () => {
        releases.push(takeSkillLock(project, baseline.subject.skill));
        return survey(run, baseline);
      }),
    );
    const starts = surveys.filter((start) => start !== null);
    result.drifted.push(
      ...starts.flatMap((start) => driftOf(project, history, start, run.bound(start.baseline.subject.bindings)) ?? []),
    );
    const priorities = new Map(starts.map((start) => [start, priorityOf(history, start)]));
    starts.sort((a, b) => (priorities.get(b) ?? 0) - (priorities.get(a) ?? 0));

    const inPlay = starts.filter(
      ({ baseline, failing, waiting }) =>
        baseline.subject.deployments.length > 0 && failing.length + waiting.length > 0,
    );
    const queuedBefore = othersWait || result.skills.some(({ outcome }) => outcome === "queued");
    if (!run.stopped && inPlay.length + Number(queuedBefore) > 1) run.dispatcher.budget.allow(BEFORE_JOINT);

    const loop = (start: Start): Promise<Looped | null> =>
      isolated(run, start.baseline.subject.skill, result, () => improve(run, improver, start));
    for (const looped of await run.each(starts, loop, lanesFor(run, starts)))
      if (looped) result.skills.push({ ...looped, skipped: null });
  } finally {
    for (const release of releases) release();
  }
}

/** Skills run side by side to keep the pool busy, but only as many as the budget could finish: half a verdict is worth nothing. */
function lanesFor(run: Run, starts: Start[]): number {
  const { project, dispatcher } = run;
  const { calls, trials, usd } = run.spent();
  const { budget, concurrency } = project.config;
  const dearest = starts.reduce((most, { baseline }) => Math.max(most, loopTrials(project, baseline, 2).most), 1);
  const byCalls = dispatcher.budget.callsLeft / Math.max(1, calls / Math.max(1, trials));
  const byDollars = usd ? ((budget.usd - usd) * trials) / usd : byCalls;
  return Math.max(1, Math.min(concurrency, Math.floor(Math.min(byCalls, byDollars) / dearest)));
}

/** One skill's trouble is reported in its place. Only what no skill could work under, such as a refused key, ends the sweep. */
async function isolated<T>(
  run: Run,
  skill: Pick<Skill, "name"> | null,
  result: Sweep,
  work: () => Promise<T>,
): Promise<T | null> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof RatchetError) || run.dispatcher.failed) throw error;
    run.incomplete = true;
    run.emit({
      type: "note",
      level: "warning",
      message: `${skill?.name ?? "The queue was not guarded together"}: ${error.message}`,
    });
    if (skill) result.skills.push(passedOver(skill, "error", error.message));
    return null;
  }
}

function passedOver({ name }: Pick<Skill, "name">, skipped: Skipped, reason: string): Swept {
  const handoff = { reason, tried: [], failing: [], beyondWording: false, advice: [] };
  return { skill: name, outcome: "handoff", handoff, stopped: null, notes: [], verdicts: [], skipped };
}
