import { z } from "zod";

export const ARMS = ["without", "alone", "together"] as const;
export const Arm = z.enum(ARMS);
export type Arm = z.infer<typeof Arm>;

export const Counts = z.object({ passed: z.number(), failed: z.number(), errors: z.number(), ungraded: z.number() });
export type Counts = z.infer<typeof Counts>;

/** The trials of one version in one cell. */
export const CellCounts = Counts.extend({
  /** Trials that loaded the case's own skill. Null where the agent does not report it. */
  loaded: z.number().nullable(),
  /** Why one failed trial failed, or else why one was an error or ungraded. */
  why: z.array(z.string()),
  /** The hash of one transcript that shows the cell's usual outcome. */
  transcript: z.string().nullable(),
  /** The mean share of its checks that held. */
  score: z.number().optional(),
});
export type CellCounts = z.infer<typeof CellCounts>;

/** Names a cell: one case in one arm. */
export const CellName = z.object({
  /** The skill whose suite holds the case. */
  skill: z.string(),
  case: z.string(),
  set: z.enum(["regression", "heldout"]),
  applies: z.boolean(),
  arm: Arm,
  deployment: z.string().nullable(),
});
export type CellName = z.infer<typeof CellName>;

export const Interval = z.object({ low: z.number(), high: z.number() });

/** Means for one trial. */
export const Cost = z.object({ tokens: z.number(), usd: z.number().nullable(), ms: z.number() });
export type Cost = z.infer<typeof Cost>;

export const ArmSummary = Counts.extend({
  /** The mean of the cells' pass rates. Null when nothing was graded. */
  mean: z.number().nullable(),
  /** The standard deviation of the pass rate from one repeat to the next. */
  sd: z.number().nullable(),
  /** 95%, for these cases. */
  interval: Interval.nullable(),
  cost: Cost,
  /** The judge's results for single criteria, apart from the scripted ones. */
  judgments: Counts,
});
export type ArmSummary = z.infer<typeof ArmSummary>;

export const Arms = z.partialRecord(Arm, ArmSummary);
export type Arms = z.infer<typeof Arms>;

/** How well the agent chose when to load the skill. */
export const Triggers = z.object({
  precision: z.number().nullable(),
  recall: z.number().nullable(),
  /** Should-not-apply cases in which the skill was loaded. */
  falsePositives: z.array(z.string()),
  /** Cases that the skill applies to, in which it was never loaded. */
  missed: z.array(z.string()),
});
export type Triggers = z.infer<typeof Triggers>;

export const MeasuredCell = CellName.extend(CellCounts.shape);
export type MeasuredCell = z.infer<typeof MeasuredCell>;

export const ComparedCell = CellName.extend({
  before: CellCounts,
  after: CellCounts,
  /** `retried`: suspected of a loss, tried again and cleared. `skipped`: the change could not reach it. */
  mark: z.enum(["improved", "broke", "retried", "skipped"]).nullable(),
  /** The single checks that were mended and that broke, each in a few words. */
  checks: z.object({ mended: z.array(z.string()), broke: z.array(z.string()) }).optional(),
});
export type ComparedCell = z.infer<typeof ComparedCell>;

const Missable = z.object({ oneCase: z.number(), overall: z.number() });

/** What the gate saw of a base and a candidate. */
export const Evidence = z.object({
  cells: z.array(ComparedCell),
  /** `before` also holds the `without` arm. Both cover the cells that were graded on both sides. */
  before: Arms,
  after: Arms,
  /** Candidate minus base, in pass rate, over the skill's own cells. Null unless the guard ran on them. */
  gain: z.number().nullable(),
  heldout: z.object({
    cases: z.number(),
    gained: z.boolean().nullable(),
    /** 95%, for the gain on new cases, with cases as the unit. */
    interval: Interval.nullable(),
  }),
  triggers: z.object({ before: Triggers.nullable(), after: Triggers.nullable() }),
  cost: z.object({ before: Cost, after: Cost }),
  /** The drop in pass rate that could have gone unseen. */
  missable: Missable.nullable(),
  trialsToSettle: z.number().nullable(),
  /** Repeats agreed, so each case was run once or twice, and what moved is a plain fact with no odds. */
  steady: z.boolean().optional(),
  /** The agent did clearly better with no skill at all. */
  behindNoSkill: z.boolean().optional(),
  /** How many other skills, and cases of theirs, it was guarded on. `cells` lists only those that broke. */
  neighbours: z.object({ skills: z.number(), cases: z.number() }).optional(),
  /** How many of the checks that gate there are, and how many of them a model judged. */
  checks: z.object({ all: z.number(), judged: z.number() }).optional(),
});
export type Evidence = z.infer<typeof Evidence>;
