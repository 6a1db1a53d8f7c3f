import type { Skill } from "../core/skill.js";
import type { Case, Suite } from "../core/suite.js";
import { stampOf } from "../ledger/case-stamp.js";
import { type GradedTranscript, loadTranscript } from "../ledger/transcripts.js";
import type { TrialLine } from "../ledger/trial-file.js";
import type { Project } from "../project/project.js";
import { activeSkill } from "../project/queue.js";
import { RatchetError } from "../util/errors.js";
import { groupBy } from "../util/group.js";
import { trialsOf } from "./runs.js";

/** Trials that left the same transcript on the same case. They are graded once. */
export interface Stored extends GradedTranscript {
  lines: TrialLine[];
  case: Case;
}

export interface Regrading {
  name: string;
  /** Null if the skill or its suite is gone. */
  underTest: { skill: Skill; suite: Suite } | null;
  stored: Stored[];
  skipped: { case: string; trials: number; why: string }[];
}

/** Sorts a run's trials into those that can be graded against today's cases and those that cannot. */
export async function planRegrading(project: Project, run: string): Promise<Regrading[]> {
  const plans: Regrading[] = [];
  for (const [name, lines] of groupBy(trialsOf(project, run), (line) => [line.skill])) {
    const skill = activeSkill(project, name);
    const suite = skill && (await project.suite(skill));
    const underTest = skill && suite ? { skill, suite } : null;
    const cases = new Map(suite?.cases.map((item) => [item.id, item]));
    const stored: Stored[] = [];
    const skips: { case: string; why: string }[] = [];
    for (const [, same] of groupBy(lines, (line) => [JSON.stringify([line.case, line.arm, line.transcript])])) {
      const { case: id, transcript } = same[0] as TrialLine;
      const graded = transcript ? loadTranscript(project.root, transcript, run) : null;
      const item = cases.get(id);
      const why = !item ? "The case no longer exists." : !graded ? missing(transcript) : obstacle(graded, item);
      if (why) skips.push(...same.map(() => ({ case: id, why })));
      else if (item && graded) stored.push({ ...graded, lines: same, case: item });
    }
    const skipped = [...groupBy(skips, (skip) => [JSON.stringify(skip)]).values()].flatMap((same) =>
      same.slice(0, 1).map((skip) => ({ ...skip, trials: same.length })),
    );
    plans.push({ name, underTest, stored, skipped });
  }
  if (plans.length === 0) throw new RatchetError("input", `The run ${run} has no trials.`);
  return plans.sort((a, b) => (a.name < b.name ? -1 : 1));
}

function missing(transcript: string | null): string {
  return transcript ? "Its transcript is not on this machine." : "The trial ended in an error and left no transcript.";
}

function obstacle({ transcript, stamp }: GradedTranscript, item: Case): string | null {
  if (transcript.input !== item.input) return "The case's input has changed.";
  return stamp.files === stampOf(item).files ? null : "The case's files have changed.";
}
