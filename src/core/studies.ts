// The `detail` of each kind of study record.
import { z } from "zod";
import { Moved } from "./bindings.js";

const Score = z.object({ passed: z.number(), failed: z.number() });

/** Why a search ended without an answer. `unlocated`: the effect is real, but no small set was confirmed as its cause. */
const Unsettled = z.enum(["budget", "errors", "ungraded", "unlocated"]);

/** The kind `ablation`. Cases are named by id, and all are regression cases. */
export const AblationDetail = z.object({
  /** The skill's entry, relative to the repository. */
  file: z.string(),
  instructions: z.array(
    z.object({
      line: z.number(),
      text: z.string(),
      effect: z.enum(["needed", "harmful", "none-detected"]),
      neededBy: z.array(z.string()),
      harms: z.array(z.string()),
      /** The candidate that removes it. */
      candidate: z.string().nullable(),
    }),
  ),
  cases: z.array(z.object({ id: z.string(), passing: z.boolean(), unsettled: Unsettled.nullable() })),
  passWithoutSkill: z.array(z.string()),
  /** False when errors or a stop cut a search short, so that `none-detected` may mean "not looked at". */
  complete: z.boolean(),
  notes: z.array(z.string()),
});
export type AblationDetail = z.infer<typeof AblationDetail>;

/** An instruction of a skill, or its description. */
export const Quote = z.object({
  skill: z.string(),
  part: z.enum(["instruction", "description"]),
  file: z.string(),
  line: z.number(),
  text: z.string(),
});
export type Quote = z.infer<typeof Quote>;

/** Cases of one skill that pass alone and fail beside other skills, for one cause. */
export const Conflict = z.object({
  skill: z.string(),
  deployment: z.string(),
  cases: z.array(z.object({ id: z.string(), alone: Score, together: Score })),
  /** The skills whose presence makes them fail. Empty if the search was unsettled. */
  culprits: z.array(z.string()),
  /** False: being installed is enough, as when a description takes the request. Null: the agent does not say. */
  loadedTogether: z.boolean().nullable(),
  /** The skill's own first, then the culprits'. One that was not found is left out. */
  instructions: z.array(Quote),
  unsettled: Unsettled.nullable(),
});
export type Conflict = z.infer<typeof Conflict>;

/** The kind `conflicts`: one record for each tested skill of a deployment. */
export const ConflictsDetail = z.object({
  deployment: z.string(),
  conflicts: z.array(Conflict),
  /** The skills that were installed with it and never loaded in the same trial. Null: the agent does not say. */
  neverLoadedWith: z.array(z.string()).nullable(),
  complete: z.boolean(),
});
export type ConflictsDetail = z.infer<typeof ConflictsDetail>;

/** The kind `judgment`: an operator's word on one case or one run. It is never scripted evidence. */
export const JudgmentDetail = z.object({
  outcome: z.enum(["pass", "fail"]),
  case: z.string().nullable(),
  run: z.string().nullable(),
  by: z.string(),
  reason: z.string(),
  /** Set where the word is on one criterion in one transcript. `said` is what the judge made of it. */
  criterion: z.string().optional(),
  said: z.enum(["pass", "fail"]).optional(),
});
export type JudgmentDetail = z.infer<typeof JudgmentDetail>;

/** A judgment on one criterion. It holds the work, so that a clone without the transcript can show it to the judge. */
export const CorrectionDetail = JudgmentDetail.required().extend({
  judge: z.string().nullable(),
  /** The hash of the case's input. */
  input: z.string(),
  transcript: z.string(),
  work: z.string(),
});
export type CorrectionDetail = z.infer<typeof CorrectionDetail>;

/** The probe that a judge got wrong. */
export const Flaw = z.enum(["reference", "empty", "unsure", "claim", "other", "unsteady"]);
export type Flaw = z.infer<typeof Flaw>;

export const Probed = z.object({ flaw: Flaw.nullable(), rewording: z.string().nullable() });
export type Probed = z.infer<typeof Probed>;

/** The kind `probes`, by a hash of the judge and the criterion. */
export const ProbesDetail = z.object({ criteria: z.record(z.string(), Probed) });

/** A judgment as it is shown. `moved` says which of its bindings have changed since. */
export const Judgment = JudgmentDetail.extend({ record: z.string(), at: z.string(), moved: z.array(Moved) });
export type Judgment = z.infer<typeof Judgment>;

export function judgedText({ case: id, run }: Pick<JudgmentDetail, "case" | "run">): string {
  return [id && `the case ${id}`, run && `the run ${run}`].filter(Boolean).join(" in ");
}

/** The kind `rotation`: the ids of the held-out cases that became regression cases. */
export const RotationDetail = z.object({ cases: z.array(z.string()) });
