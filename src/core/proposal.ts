import { z } from "zod";
import type { Transcript } from "./agent.js";
import type { Call, Result } from "./call.js";
import type { Skill } from "./skill.js";
import type { Case } from "./suite.js";

/** Places that one idea may touch. */
export const MAX_EDITS = 3;
/** Proposals in one reply. */
export const MAX_PROPOSALS = 4;

export const Edit = z.object({ file: z.string(), find: z.string(), replace: z.string() });
export type Edit = z.infer<typeof Edit>;

/** One idea. `file`, `find` and `replace` are its first edit; `edits` holds them all, where there are several. */
export const Proposal = Edit.extend({ why: z.string(), edits: z.array(Edit).optional() });
export type Proposal = z.infer<typeof Proposal>;

export function editsOf({ file, find, replace, edits }: Proposal): Edit[] {
  return edits ?? [{ file, find, replace }];
}

export function proposalOf([first, ...rest]: [Edit, ...Edit[]], why: string): Proposal {
  return { ...first, why, ...(rest.length > 0 && { edits: [first, ...rest] }) };
}

/** One trial of a regression case, as the improver may see it. */
export interface Example {
  case: Case;
  arm: "alone" | "together";
  /** Each check in a few words. */
  expected: string[];
  /** Why each failed check failed. */
  feedback: string[];
  transcript: Transcript;
  passed: number;
  failed: number;
}

/** An earlier change to this skill that was dropped or rejected. */
export interface Attempt {
  /** Null for a handwritten change. */
  proposal: Proposal | null;
  patch: string;
  /** Safe to show: it says nothing of held-out cases. */
  reason: string;
  byOwner: boolean;
  /** The regression cases that it mended and broke, by id. */
  mended?: string[];
  broke?: string[];
}

/** A change that mends some cases and breaks others. Proposals replace it: they apply to the skill without it. */
export interface Repair {
  proposal: Proposal;
  mended: string[];
  /** Trials with the change, on regression cases that pass without it. */
  broke: Example[];
}

/** All that an improver is given. Nothing in it comes from a held-out case. */
export interface Brief {
  skill: Skill;
  failures: Example[];
  passing: Example[];
  /** Oldest first. */
  rejected: Attempt[];
  repair?: Repair;
  /** Counts from 1 in each loop. */
  attempt?: number;
  /** The agent never chose to load the skill, so only its description can matter. */
  neverLoaded: boolean;
  maxEditChars: number;
}

/**
 * `proposals` are alternatives, the likeliest first, and each applies to the brief's skill by itself.
 * `unusable`: the reply held no proposal, for example because it was cut off.
 */
export type ImproverReply = { proposals: Proposal[] } | { giveUp: string } | { unusable: string };

export interface Improver {
  propose(brief: Brief, call: Call): Promise<Result<ImproverReply>>;
  close(): Promise<void>;
}
