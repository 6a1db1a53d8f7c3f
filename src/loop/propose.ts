import { statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { History } from "../candidate/history.js";
import { movedBindings } from "../core/bindings.js";
import type { LedgerRecord } from "../core/record.js";
import type { Skill } from "../core/skill.js";
import { vetHandwritten } from "../improver/rules.js";
import type { Project } from "../project/project.js";
import { requireActive } from "../project/queue.js";
import { skillAt } from "../project/snapshot.js";
import { recordMeasurement } from "../run/measure.js";
import type { Run } from "../run/run.js";
import { readSkill, versionFrom } from "../skill/load.js";
import { RatchetError } from "../util/errors.js";
import { commitOf } from "../util/git.js";
import { takeLock } from "../util/lock.js";
import { type Baseline, discover, measureWithout, type Version } from "../verdict/baseline.js";
import { requireBaseline } from "../verdict/baseline-cost.js";
import { type Draft, submit } from "../verdict/submit.js";
import { barred, setbacksOf } from "./brief.js";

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
  { author, why }: Pick<Draft, "author" | "why">,
): Promise<LedgerRecord<"verdict">> {
  const { subject, active } = baseline;
  const history = new History(run.history);
  const same = [...history.verdicts.values()].findLast(
    (record) =>
      record.skill === active.skill.name &&
      record.base === active.skill.version &&
      record.version === candidate.version,
  );
  if (same && history.isWaiting(same) && history.moved(same, subject.bindings).length === 0) return same;

  const cases = subject.suite.cases.filter((each) => each.set === "regression");
  const vetting = vetHandwritten({
    base: active.skill,
    candidate,
    cases,
    earlier: barred(setbacksOf(history, subject, baseline.neighbours)),
  });
  // A stale or unfinished candidate of the same bytes is tested again, and not listed twice.
  const again = same && !same.parent && !history.decisions.has(same.candidate) && vetting.problems.length === 0;
  return gateDraft(run, baseline, active, {
    author,
    why,
    proposal: null,
    vetting,
    id: again ? same.candidate : undefined,
  });
}

/** Measures the base, unless the draft is invalid, and submits the draft. */
export async function gateDraft(
  run: Run,
  baseline: Baseline,
  base: Version,
  draft: Draft,
): Promise<LedgerRecord<"verdict">> {
  const { subject, own, active } = baseline;
  requireActive(run.project, subject.skill);
  const earlier = new History(run.history).verdicts.get(draft.id ?? "");
  if (earlier && isFinal(run.project, earlier) && movedBindings(earlier.bindings, subject.bindings).length === 0) {
    const message = `Nothing has changed since ${earlier.candidate} was dropped, so its verdict stands. \`ratchet adopt --force\` overrules it.`;
    run.emit({ type: "note", level: "info", message });
    return earlier;
  }
  return withSkillLock(run.project, subject.skill, async () => {
    if (draft.vetting.problems.length === 0) {
      requireBaseline(run, baseline);
      await discover(run, baseline, base);
      await measureWithout(run, baseline);
      if (base === active) await recordMeasurement(run, subject, active.side, [...own, ...baseline.bare], "eval");
    }
    const { record } = await submit(run, baseline, base, draft);
    if (record.verdict === "inconclusive") run.incomplete = true;
    return record;
  });
}

/**
 * The guard, and the test for a gain on held-out cases, start anew each time and err now and then.
 * Asking them until they do would buy a verdict.
 */
function isFinal({ config }: Project, { verdict, proof }: LedgerRecord<"verdict">): boolean {
  const proved = proof !== null && proof.value >= proof.threshold;
  return verdict === "regressed" || (verdict === "no-gain" && proved && config.gate.requireHeldoutGain);
}

/** Two loops on one skill would each spend its whole share of false gains, and pay twice for the same changes. */
export function takeSkillLock({ root }: Project, { name }: Skill): () => void {
  return takeLock(root, `skill-${name}`, `testing changes to ${name}`);
}

export async function withSkillLock<T>(project: Project, skill: Skill, work: () => Promise<T>): Promise<T> {
  const release = takeSkillLock(project, skill);
  try {
    return await work();
  } finally {
    release();
  }
}
