import { z } from "zod";
import type { Transcript } from "./agent.js";
import type { Call, Result } from "./call.js";
import type { Skill } from "./skill.js";
import type { Case } from "./suite.js";

export const Proposal = z.object({ file: z.string(), find: z.string(), replace: z.string(), why: z.string() });
export type Proposal = z.infer<typeof Proposal>;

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
  /** The agent never chose to load the skill, so only its description can matter. */
  neverLoaded: boolean;
  maxEditChars: number;
}

/** `unusable`: the reply held no proposal, for example because it was cut off. */
export type ImproverReply = { proposal: Proposal } | { giveUp: string } | { unusable: string };

export interface Improver {
  propose(brief: Brief, call: Call): Promise<Result<ImproverReply>>;
  close(): Promise<void>;
}
