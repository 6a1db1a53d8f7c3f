import { z } from "zod";
import { acceptDrafts } from "../cases/accept.js";
import { draftQuestions } from "../cases/draft.js";
import { askWithinBudget } from "../cases/drafter.js";
import { readDrafts } from "../cases/drafts.js";
import { lotOf, split } from "../cases/heldout.js";
import { importFiles } from "../cases/import.js";
import { HELD_OUT_ONE_IN, type Kind } from "../cases/invent.js";
import { withCasesLock } from "../cases/suite-change.js";
import { criteriaOf } from "../core/grade.js";
import type { Skill } from "../core/skill.js";
import { emptySuite, type Suite } from "../core/suite.js";
import type { Project } from "../project/project.js";
import { suiteProber } from "../run/probes.js";
import type { Run } from "../run/run.js";
import { RatchetError } from "../util/errors.js";
import { plural } from "../util/text.js";
import { bringInJudge, mayGate } from "./judge-settings.js";
import type { Target } from "./prepare-plan.js";
import { Readiness, readinessOf, shortfall, suiteOf } from "./readiness.js";

export const Prepared = Readiness.extend({
  /** The cases that this run brought in, gave scripted checks, wrote, and held out. */
  done: z.object({ imported: z.number(), converted: z.number(), drafted: z.number(), heldOut: z.number() }),
  notes: z.array(z.string()),
});
export type Prepared = z.infer<typeof Prepared>;
type Progress = Pick<Prepared, "done" | "notes">;

/** One skill after another, so that a budget that runs out leaves some of them ready. */
export async function prepareSkills(run: Run, targets: Target[], wanted: number): Promise<Prepared[]> {
  const { project, id, roles, dispatcher, emit } = run;
  const probed = suiteProber({ project, id, roles, dispatcher, emit, quiet: true });
  const rows: Prepared[] = [];
  for (const { skill, handle } of targets) {
    const progress = { done: { imported: 0, converted: 0, drafted: 0, heldOut: 0 }, notes: [] };
    try {
      const suite = await prepareSkill(run, project.skill(handle), wanted, probed, progress);
      rows.push({ ...readinessOf(project, suite, wanted), ...progress });
    } catch (error) {
      if (!(error instanceof RatchetError) || run.dispatcher.failed) throw error;
      rows.push({ ...readinessOf(project, emptySuite(skill), wanted), ...progress, missing: [error.message] });
    }
  }
  return rows;
}

/** Each step starts from the files as they are, so a second run does only what is left. */
async function prepareSkill(
  run: Run,
  skill: Skill,
  wanted: number,
  probed: (suite: Suite) => Promise<Suite>,
  progress: Progress,
): Promise<Suite> {
  const { project } = run;
  const { root } = project;
  const { done, notes } = progress;
  const reread = (): Promise<Suite> => {
    project.forgetSuite(skill);
    return suiteOf(project, skill);
  };

  const files = await withCasesLock(root, () => importFiles(project, root, { paths: [], skill: skill.path }));
  done.imported = files.flatMap(({ cases }) => cases).length;
  const skipped = files.flatMap((file) => file.skipped).length;
  if (skipped > 0)
    notes.push(
      `${plural(skipped, "part")} of its eval files could not be imported. \`ratchet import --preview\` says why.`,
    );
  await reread();
  if (run.stopped) return suiteOf(project, skill);

  done.converted = await draftAndAccept(run, skill, { kinds: [] });
  let suite = await reread();
  const hasProse = suite.cases.some((item) => criteriaOf(item).length > 0);
  const { judge } = project.config;
  if (hasProse && judge && mayGate(root, skill, suite)) bringInJudge(root, skill, judge);
  await holdOut(project, skill, suite, progress);

  suite = await probed(await reread());
  const kinds = shortfall(readinessOf(project, suite, wanted).cases, wanted);
  done.drafted = await draftAndAccept(run, skill, { kinds, newOnly: true });
  if (done.drafted < kinds.length && !run.stopped)
    notes.push(`${kinds.length - done.drafted} of ${kinds.length} drafts came to nothing. Another run asks again.`);
  if (done.drafted > 0) await holdOut(project, skill, await reread(), progress);
  return reread();
}

/** Only where none is held out yet: a case that the owner adds later is one that they want the improver to see. */
async function holdOut(project: Project, skill: Skill, { cases }: Suite, { done, notes }: Progress): Promise<void> {
  if (cases.length < HELD_OUT_ONE_IN || cases.some(({ set }) => set === "heldout")) return;
  // A fixed share could draw none of a few cases.
  const share = cases.map(lotOf).sort((a, b) => a - b)[Math.floor(cases.length / HELD_OUT_ONE_IN)] as number;
  const moved = await split(project, skill.path, share).catch((error) => {
    if (!(error instanceof RatchetError && error.kind === "refused")) throw error;
    return { moved: [], notes: [error.message] };
  });
  done.heldOut += moved.moved.length;
  notes.push(...moved.notes);
}

/** Accepts only its own drafts. Others that wait are the owner's to decide. */
async function draftAndAccept(run: Run, skill: Skill, wanted: { kinds: Kind[]; newOnly?: boolean }): Promise<number> {
  const { project, emit } = run;
  const questions = await draftQuestions(project, skill, { ...wanted, seed: run.seed(skill.name) }, emit);
  const ids = (await askWithinBudget(run, questions)).drafts.map(({ id }) => id);
  const drafts = readDrafts(project.root, emit).filter(({ id }) => ids.includes(id));
  return (await withCasesLock(project.root, () => acceptDrafts(project, drafts, skill))).length;
}
