import { z } from "zod";
import type { Transcript } from "../../core/agent.js";
import { Candidate } from "../../core/candidate.js";
import type { LedgerRecord, WholeRecord } from "../../core/record.js";

export const Tone = z.enum(["good", "bad", "warn", "plain"]);
export type Tone = z.infer<typeof Tone>;

/** One piece of an account. Every string is plain text, which a renderer must escape. */
export const Block = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("text"), text: z.string(), tone: Tone }),
  z.object({ kind: z.literal("list"), items: z.array(z.string()), tone: Tone }),
  z.object({ kind: z.literal("diff"), patch: z.string() }),
  /** One case's answer on each side of the change, and why the side that failed did. */
  z.object({
    kind: z.literal("answers"),
    case: z.string(),
    input: z.string(),
    before: z.string(),
    after: z.string(),
    failed: z.enum(["before", "after"]),
    why: z.string(),
  }),
  z.object({
    kind: z.literal("table"),
    header: z.array(z.string()),
    rows: z.array(z.object({ cells: z.array(z.string()), tone: Tone })),
  }),
]);
export type Block = z.infer<typeof Block>;

export const Section = z.object({
  topic: z.enum(["warning", "change", "better", "worse", "cost", "untested", "figures", "cases"]),
  title: z.string(),
  blocks: z.array(Block),
});
export type Section = z.infer<typeof Section>;

/** What an owner is told of a candidate, wherever they read it. Its wording is for people, and may change. */
export const Account = Candidate.pick({ id: true, skill: true, why: true }).extend({
  /** Such as "ready to adopt". */
  status: z.string(),
  tone: Tone,
  /** What got better, what got worse and what it costs, in one line. */
  summary: z.string(),
  /** The candidates that adopting this one adopts too, oldest first. */
  comesWith: z.array(z.string()),
  /** What a decision takes, in the order of reading. */
  sections: z.array(Section),
  commands: z.array(z.object({ label: z.string(), command: z.string() })),
  /** The figures behind it, for those who ask. */
  statistics: z.array(Section),
});
export type Account = z.infer<typeof Account>;

export type Judged = Omit<WholeRecord<"verdict">, "format" | "hash" | "at" | "parents">;

/** Candidates that do harm when they are installed together. */
export interface Conflict {
  /** The party from this candidate's own stack. */
  own: string;
  others: { id: string; skill: string; adopted: boolean }[];
  reasons: string[];
}

/** All that an account is made from. */
export interface Facts {
  verdict: Judged;
  /** Null where the account is stored, since a state is never recorded. */
  now:
    | (Pick<Candidate, "state" | "moved" | "notes"> & { decision: LedgerRecord | null; replacedBy: string | null })
    | null;
  /** The ancestors that are not yet adopted, oldest first. */
  below: Judged[];
  conflicts: Conflict[];
  run: LedgerRecord<"run"> | null;
  transcript(hash: string): Transcript | null;
  /** Whether a person's words quote a held-out case or an answer to one. Set with `hidden`. */
  quotes?(text: string): boolean;
  /** Set for readers who must not see held-out cases: those that are held out now, beside those that were then. */
  hidden: { skill: string; id: string; input: string }[] | null;
}

type Maybe<T> = T | false | null | undefined | "" | 0;

export function present<T>(items: Maybe<T>[]): T[] {
  return items.filter((item): item is T => Boolean(item));
}

export function text(sentences: Maybe<string>[], tone: Tone = "plain"): Block | null {
  const all = present(sentences);
  return all.length > 0 ? { kind: "text", text: all.join(" "), tone } : null;
}

export function list(items: Maybe<string>[], tone: Tone = "plain"): Block | null {
  const all = [...new Set(present(items))];
  return all.length > 0 ? { kind: "list", items: all, tone } : null;
}

/** Null when there is nothing to put in it. */
export function section(topic: Section["topic"], title: string, blocks: Maybe<Block>[]): Section | null {
  const all = present(blocks);
  return all.length > 0 ? { topic, title, blocks: all } : null;
}
