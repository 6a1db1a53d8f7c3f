import { History } from "../candidate/history.js";
import { isQueued } from "../core/candidate.js";
import type { LedgerRecord, Stop, VerdictRecord } from "../core/record.js";
import { requireNoHeldoutCopy } from "../improver/heldout.js";
import type { Climb } from "../night/climb.js";
import { usualCost } from "../night/cost.js";
import { neighboursOf } from "../night/neighbours.js";
import { ascend, guardAll, hasNews, type Means, postpone } from "../night/night.js";
import { Purse } from "../night/purse.js";
import { schedule, type Turn, type Work } from "../night/schedule.js";
import { SURVEY_REPEATS, survey } from "../night/survey.js";
import { screenOf } from "../project/heldout-screen.js";
import { requireActive } from "../project/queue.js";
import { recordMeasurement } from "../run/measure.js";
import type { Recorder } from "../run/recorder.js";
import type { Run } from "../run/run.js";
import type { Source } from "../run/source.js";
import { isNeverLoaded } from "../run/summary.js";
import { RatchetError } from "../util/errors.js";
import { isMeasured } from "../verdict/baseline.js";
import { authorOf } from "./author.js";
import { meter } from "./funds.js";
import { endOf, type Looped } from "./handoff.js";
import { takeSkillLock } from "./lock.js";
import { guardPart, unguardedPart } from "./part.js";
import { recordNight } from "./record.js";
import { climbFrom, outdatedIdeas, stepsOf } from "./start.js";
import { summaryOf } from "./summary.js";
import { type Drift, type Due, driftOf, type SweepPlan } from "./sweep-plan.js";

/** Why a skill was not worked on. `error` is its own trouble, such as a suite that cannot be read. */
export type Skipped = "unchanged" | "resting" | "budget" | "error";
export type Swept = Looped & { skipped: Skipped | null };

export interface Sweep {
  skills: Swept[];
  drifted: Drift[];
  together: LedgerRecord<"joint">[];
  stopped: Stop | null;
  summary: string;
}

/** A skill's turn, with what the ledger said of it and what its survey found. */
interface Opened extends Turn {
  due: Due;
  notes: string[];
}

/** Runs a night for the skills of a plan, and records it. With `isolate`, one skill's trouble is reported in its place. */
export async function sweep(run: Run, plan: SweepPlan, { isolate = true } = {}): Promise<Sweep> {
  const { project } = run;
  const history = new History(run.history, project.skills);
  const troubles = plan.troubles.map(({ skill, error }) => passedOver(skill.name, "error", error.message));
  const turns = plan.due.map((due): Opened => {
    const climb = climbFrom(run, due.baseline, due.queued);
    climb.ideas = outdatedIdeas(history, climb.active.skill);
    return { due, climb, carried: stepsOf(project, climb, climb.floor, due.carried), waited: due.waited, notes: [] };
  });
  const resting = plan.resting
    .filter(({ queued }) => queued.length > 0)
    .map(({ baseline, queued }) => climbFrom(run, baseline, queued));
  const everyone = [...turns.map(({ climb }) => climb), ...resting];
  const neighbours = await neighboursOf(
    project,
    everyone.map(({ active }) => active.skill),
  );
  const { funds, priced } = meter(
    run,
    everyone.flatMap(({ baseline }) => baseline.own),
  );
  const purse = new Purse(run, funds, neighbours, everyone);
  const screen = await screenOf(project);
  // Opened first, so that a missing key shows before a survey has been paid for.
  if (turns.length > 0) await run.open();
  const author = turns.length > 0 ? authorOf(run, await run.roles.improver(), history, screen) : null;
  const means: Means = {
    author,
    room: purse.room,
    affordsProof: (climb) => purse.covers(climb, purse.costs(climb).proof),
  };

  const begun: Opened[] = [];
  const drifted: Drift[] = [];
  const releases: (() => void)[] = [];
  const isolated = (work: (turn: Opened) => Promise<void>) => async (turn: Turn) => {
    try {
      await work(turn as Opened);
      return true;
    } catch (error) {
      // Only what no skill could work under, such as a refused key, ends a sweep.
      if (!isolate || !(error instanceof RatchetError) || run.dispatcher.failed) throw error;
      run.emit({ type: "note", level: "warning", message: `${turn.climb.name}: ${error.message}` });
      troubles.push(passedOver(turn.climb.name, "error", error.message));
      postpone(turn.climb, [...turn.climb.ready, ...turn.climb.offers.splice(0)], [error.message]);
      return false;
    }
  };

  try {
    const work: Work = {
      survey: isolated(async (turn) => {
        const { skill } = turn.climb.active;
        requireActive(project, skill);
        requireNoHeldoutCopy(null, skill, screen);
        releases.push(takeSkillLock(project, skill));
        await surveyed(run, turn);
        drifted.push(...driftOf(run, turn.climb));
        begun.push(turn);
      }),
      ascend: isolated(({ climb, carried }) => ascend(climb, means, carried)),
    };
    const hasDelivered = [...history.verdicts.values()].some(({ verdict }) => isQueued(verdict));
    const left = await schedule(run, purse, turns, work, hasDelivered);
    for (const { climb } of isolate ? [] : left) {
      if (run.stopped) break;
      const needs = `measuring ${climb.name} needs about ${priced(purse.costs(climb).survey, funds().bound)}`;
      const fix = `About ${priced(usualCost(purse.costs(climb), 1), funds().bound)} would be enough for one change, or more if answers vary.`;
      throw new RatchetError("incomplete", `The budget is too small: ${needs}. Nothing was spent.`, { fix });
    }
    const guarding =
      everyone.some(hasNews) || everyone.some(({ offers }) => offers.length > 0) || lacksJoint(history, everyone);
    const guards = { neighbours, verdicts: guarding ? await guardAll(run, neighbours, everyone, means) : [] };
    const { verdicts, joints } = await recordNight(run, everyone, guards);
    if (turns.length === 0) await guardParts(run, plan, purse, resting);

    const waits = new Map(
      guards.verdicts.flatMap(({ waiting }) => [...waiting].map(([{ active }, { cause }]) => [active.name, cause])),
    );
    const ended = turns
      .filter((turn) => begun.includes(turn) && !troubles.some(({ skill }) => skill === turn.climb.name))
      .map((turn) =>
        close(run, turn, verdicts.get(turn.climb) ?? [], {
          bound: purse.short?.bound ?? null,
          waits: waits.get(turn.climb.name),
        }),
      );
    const whyLeft = (survey: number): string =>
      !run.stopped && survey > purse.nightly()
        ? `No night of this budget can measure it: that takes about ${priced(survey, funds().bound)}.`
        : "Tonight's budget did not reach it. It goes first on a later night.";
    const skills = [
      ...ended,
      ...left.map(({ climb }) => passedOver(climb.name, "budget", whyLeft(purse.costs(climb).survey))),
      ...troubles,
      ...plan.resting.map(rested),
    ];
    const outage = [...waits.values()].includes("errors") || ended.some(({ stopped }) => stopped === "outage");
    const wanting = left.length > 0 || ended.some(({ stopped }) => stopped);
    const stopped = run.stopped ?? (outage ? "outage" : wanting ? (purse.short?.bound ?? "calls") : null);
    const first = turns[0]?.climb;
    if (stopped && first) purse.covers(first, Math.max(purse.spare(first) + 1, purse.costs(first).proof));
    const enough = purse.short && priced(purse.short.enough, stopped ?? purse.short.bound);
    const summary = summaryOf({ skills, verdicts: [...verdicts.values()].flat(), stopped, enough });
    return { skills, drifted, together: joints, stopped, summary };
  } catch (error) {
    // What was paid for goes on in the next run, with or without --resume.
    if (!(error instanceof RatchetError) || !run.dispatcher.failed) throw error;
    for (const climb of everyone) postpone(climb, [...climb.ready, ...climb.offers.splice(0)], [error.message]);
    await recordNight(run, everyone, { neighbours, verdicts: [] });
    throw error;
  } finally {
    for (const release of releases) release();
  }
}

async function surveyed(run: Run, { climb, due, notes }: Opened): Promise<void> {
  const { baseline, floor, name } = climb;
  const { searched } = due;
  if (searched?.steady) run.book.credit(name, SURVEY_REPEATS);
  await survey(climb);
  if (floor.candidate) notes.push(`It went on from ${floor.candidate}, which still waits in the queue.`);
  else notes.push(...(await recordMeasurement(run, baseline.underTest, floor.variant, baseline.own, "eval", 1)).notes);
  // Said at once, since the improver is about to be held to the description.
  if (isNeverLoaded(floor.variant, baseline.own)) {
    run.emit({
      type: "note",
      level: "warning",
      message: `${name} was never loaded, so only its description will be changed.`,
    });
  }
  // The improver has already had its attempts at these failures.
  const known = searched?.handoff?.failing.flatMap(({ cases }) => cases) ?? [];
  if (searched?.handoff && (due.carried.length > 0 || climb.failing.every((cell) => known.includes(cell.name.case)))) {
    climb.end = { kind: "attempts", reason: searched.handoff.reason };
  }
}

function close(
  run: Source & Recorder,
  { climb, due, notes }: Opened,
  tonight: VerdictRecord[],
  night: Parameters<typeof endOf>[3],
): Swept {
  const { baseline, floor, name, proofs, steady } = climb;
  const end = endOf(run, climb, tonight, night);
  const { outcome, stopped, handoff } = end;
  run.emit({ type: "phase", skill: name, phase: "done" });
  if (baseline.own.some((cell) => isMeasured(floor.variant, cell))) {
    const candidates = tonight.map(({ candidate }) => candidate);
    const bindings = run.bound(baseline.underTest.bindings);
    const { version } = floor.skill;
    run.record({
      type: "loop",
      run: run.id,
      skill: name,
      outcome,
      bindings,
      version,
      stopped,
      candidates,
      handoff,
      proofs,
      steady,
    });
  }
  const earlier = due.queued.filter(({ candidate }) => !climb.rulings.has(candidate));
  return { ...end, notes: [...notes, ...end.notes], verdicts: [...earlier, ...tonight], skipped: null };
}

/** Whether stacks that were queued one by one have yet to be guarded together. */
function lacksJoint(history: History, climbs: Climb[]): boolean {
  const waiting = climbs.filter(({ ready, baseline }) => ready.length > 0 && baseline.underTest.deployments.length > 0);
  const meets = (one: Climb): boolean =>
    waiting.some(({ name }) => Object.hasOwn(one.baseline.underTest.bindings.neighbours, name) && name !== one.name);
  const isCovered = ({ floor }: Climb): boolean =>
    history.jointsOf(floor.candidate ?? "").some(({ verdict }) => verdict !== "inconclusive");
  return waiting.some((climb) => meets(climb) && !isCovered(climb));
}

/** A night with nothing else to do guards the lower changes of stacks by themselves. */
async function guardParts(run: Source & Recorder, plan: SweepPlan, purse: Purse, climbs: Climb[]): Promise<void> {
  for (const climb of climbs) {
    const { baseline, queued = [] } = plan.resting.find((each) => each.baseline === climb.baseline) ?? {};
    for (const record of queued.filter(unguardedPart)) {
      if (!baseline || run.stopped || purse.spare(climb) < usualCost(purse.costs(climb), 1)) return;
      await guardPart(run, baseline, queued.slice(0, queued.indexOf(record) + 1));
    }
  }
}

function rested({ baseline, loop, queued }: SweepPlan["resting"][number]): Swept {
  const { outcome = "nothing-to-fix", handoff = null } = loop ?? {};
  const skill = baseline.underTest.skill.name;
  return {
    skill,
    outcome,
    handoff,
    stopped: null,
    notes: [],
    verdicts: queued,
    skipped: handoff ? "resting" : "unchanged",
  };
}

function passedOver(skill: string, skipped: Skipped, reason: string): Swept {
  const handoff = { reason, tried: [], failing: [], beyondWording: false, advice: [] };
  return {
    skill,
    outcome: "handoff",
    handoff,
    stopped: null,
    notes: [],
    verdicts: [],
    skipped,
    ...(skipped === "error" && { blocked: true }),
  };
}
