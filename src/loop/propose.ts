import { statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { History } from "../candidate/history.js";
import { movedBindings } from "../core/bindings.js";
import { isProved, type VerdictRecord } from "../core/record.js";
import type { Skill } from "../core/skill.js";
import { requireNoHeldoutCopy } from "../improver/heldout.js";
import { type Vetting, vetHandwritten } from "../improver/rules.js";
import type { Authored } from "../night/climb.js";
import { costsOf } from "../night/cost.js";
import { neighboursOf } from "../night/neighbours.js";
import { ascend, guardAll, guardUnqueued, type Means } from "../night/night.js";
import { survey } from "../night/survey.js";
import { screenOf } from "../project/heldout-screen.js";
import type { Project } from "../project/project.js";
import { isCurrent, requireActive } from "../project/queue.js";
import { skillAt } from "../project/snapshot.js";
import { recordMeasurement } from "../run/measure.js";
import type { Recorder } from "../run/recorder.js";
import type { Run } from "../run/run.js";
import { readSkill, versionFrom } from "../skill/load.js";
import { RatchetError } from "../util/errors.js";
import { commitOf } from "../util/git.js";
import { type Baseline, isMeasured } from "../verdict/baseline.js";
import { worthTesting } from "./author.js";
import { takeSkillLock } from "./lock.js";
import { recordNight } from "./record.js";
import { barred, setbacksOf } from "./setbacks.js";
import { climbFrom, proofOf } from "./start.js";

/** One change is gated with whatever budget there is. */
const AS_GIVEN: Means = { author: null, room: () => null, affordsProof: () => true };

/** A version of a skill from a folder (the skill's own, or a copy of the repository) or from a git ref. */
export async function readVersion(project: Project, active: Skill, from: string, directory: string): Promise<Skill> {
  const path = resolve(directory, from);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats) {
    const folder = stats.isDirectory() ? path : dirname(path);
    const holds = (place: string): boolean =>
      ["SKILL.md", active.entry].some((entry) => statSync(join(place, entry), { throwIfNoEntry: false }));
    const found = [folder, join(folder, active.path), join(folder, active.name)].find(holds);
    if (!found || (stats.isFile() && !/[\\/]skill\.md$/i.test(path))) {
      throw new RatchetError("input", `${from} holds no SKILL.md.`, {
        fix: "Give a copy of the skill's folder, or a git ref.",
      });
    }
    return versionFrom(project.root, active, readSkill(project.root, found).files);
  }
  const commit = await commitOf(project.root, from);
  if (!commit) throw new RatchetError("input", `"${from}" is neither a folder nor a git ref.`);
  const skill = await skillAt(project, commit, active.path);
  if (skill) return versionFrom(project.root, active, skill.files);
  throw new RatchetError("input", `${from} has no folder ${active.path}.`);
}

/** Puts a handwritten version through the gate. One that already waits in the queue costs nothing. */
export async function propose(
  run: Run,
  baseline: Baseline,
  candidate: Skill,
  { author, why }: Pick<Authored, "author" | "why">,
): Promise<VerdictRecord> {
  const { skill, bindings } = baseline.underTest;
  const history = new History(run.history, run.project.skills);
  const same = [...history.verdicts.values()].findLast(
    (record) => record.skill === skill.name && record.base === skill.version && record.version === candidate.version,
  );
  if (same && isCurrent(history, same, { bindings })) return same;

  const vetting = await vetByHand(run, baseline, candidate);
  // A stale or unfinished candidate of the same bytes is tested again, and not listed twice.
  const again = same && !same.parent && !history.decisions.has(same.candidate) && vetting.problems.length === 0;
  return gateDraft(run, baseline, { author, why, proposal: null, vetting, id: again ? same.candidate : undefined });
}

/** The rules for a change to the active skill that no improver wrote. It throws if the change holds a held-out case. */
export async function vetByHand(
  { project, history: records }: Recorder,
  { underTest }: Baseline,
  candidate: Skill,
): Promise<Vetting> {
  const { skill: base, suite } = underTest;
  const screen = await screenOf(project);
  requireNoHeldoutCopy(base, candidate, screen);
  const history = new History(records, project.skills);
  const cases = suite.cases.filter((each) => each.set === "regression");
  const earlier = barred(setbacksOf(history, underTest, screen), base.version);
  return worthTesting(project, history, screen, base, vetHandwritten({ base, candidate, cases, earlier }));
}

/** Takes one change, on top of the queued candidates `below`, through the proof and both guards. */
export async function gateDraft(
  run: Run,
  baseline: Baseline,
  draft: Authored,
  below: VerdictRecord[] = [],
): Promise<VerdictRecord> {
  const { project } = run;
  const { underTest, own } = baseline;
  requireActive(project, underTest.skill);
  const earlier = new History(run.history, project.skills).verdicts.get(draft.id ?? "");
  if (earlier && isFinal(project, earlier) && movedBindings(earlier.bindings, underTest.bindings).length === 0) {
    const message = `Nothing has changed since ${earlier.candidate} was dropped, so its verdict stands. \`ratchet adopt --force\` overrules it.`;
    run.emit({ type: "note", level: "info", message });
    return earlier;
  }
  const release = takeSkillLock(project, underTest.skill);
  try {
    const climb = climbFrom(run, baseline, below);
    const step = climb.stepOf(climb.floor, { ...draft, proof: earlier && proofOf(earlier, underTest) });
    const neighbours = await neighboursOf(project, [underTest.skill]);
    const valid = draft.vetting.problems.length === 0;
    if (valid) {
      const surveyed = own.every((cell) => isMeasured(climb.floor.variant, cell));
      if (!surveyed) run.require(costsOf(baseline, run.config.repeats, true).survey, `measuring ${climb.name}`);
      await survey(climb);
      if (below.length === 0) await recordMeasurement(run, underTest, climb.active.variant, own, "eval", 1);
      climb.stack.push(step);
      await ascend(climb, AS_GIVEN);
    } else climb.rule(step, "invalid", null);
    const passed = climb.floor === step || climb.offers.length > 0;
    const guards = { neighbours, verdicts: passed ? await guardAll(run, neighbours, [climb], AS_GIVEN) : [] };
    if (draft.author !== "improver" && climb.rulings.get(step.candidate)?.verdict === "no-gain") {
      guards.verdicts.push(await guardUnqueued(climb, neighbours, step));
    }
    const { verdicts } = await recordNight(run, [climb], guards);
    const records = verdicts.get(climb) ?? [];
    return (records.find(({ candidate }) => candidate === step.candidate) ?? records.at(-1)) as VerdictRecord;
  } finally {
    release();
  }
}

/**
 * The guard, and the test for a gain on held-out cases, start anew each time and err now and then.
 * Asking them until they do would buy a verdict.
 */
function isFinal({ config }: Project, { verdict, proof }: VerdictRecord): boolean {
  return verdict === "regressed" || (verdict === "no-gain" && isProved(proof) && config.gate.requireHeldoutGain);
}
