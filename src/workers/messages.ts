// What a coordinator and its workers publish. Any message may be lost, so each states all that is so, and is repeated.

import { createRequire } from "node:module";
import { z } from "zod";
import { Transcript } from "../core/agent.js";
import { Charge, Fault } from "../core/call.js";
import { Grade } from "../core/grade.js";
import { jsonOrNothing } from "../util/json.js";

export const RELEASE: string = createRequire(import.meta.url)("skill-ratchet/package.json").version;

/** Both sides speak this often. Patience is counted in beats, so a process that was itself held up blames nobody. */
export const BEAT_MS = 1000;
/** Beats before a side that has hung up counts as gone. It needs a moment to return after Redis restarts. */
export const GONE_BEATS = 3;
/** Beats before a side that is connected, and silent, counts as gone. */
export const SILENT_BEATS = 30;

const measured = { agentTokens: z.number(), ms: z.number(), model: z.string().nullable() };
const Result = z.union([
  z.object({ ...measured, transcript: Transcript, grade: Grade }),
  z.object({ ...measured, fault: Fault.or(z.object({ kind: z.literal("timeout"), message: z.string() })) }),
]);

const run = z.string().regex(/^run-[0-9a-f]{16}$/);

/** A run asks for workers. `terms` is read only by a worker of the same release. */
const Offer = z.object({ type: z.literal("offer"), run, release: z.string(), terms: z.unknown() });
export type Offer = z.infer<typeof Offer>;

const Answer = z.object({
  type: z.literal("answer"),
  holder: z.string(),
  /** The calls that this delivery may make in all. */
  granted: z.number(),
  /** Why it may make no more. */
  refusal: Fault.optional(),
  /** The result has arrived, or is no longer wanted. */
  over: z.boolean(),
});
export type Answer = z.infer<typeof Answer>;

export const overFor = (holder: string): Answer => ({ type: "answer", holder, granted: 0, over: true });

export const ToWorker = z.discriminatedUnion("type", [Offer, Answer, z.object({ type: z.literal("end"), run })]);
export type ToWorker = z.infer<typeof ToWorker>;

/** A worker's reply to an offer. */
const Presence = z.object({
  type: z.literal("presence"),
  worker: z.string(),
  concurrency: z.int().positive(),
  refusal: z.string().optional(),
});
export type Presence = z.infer<typeof Presence>;

const Report = z.object({
  type: z.literal("report"),
  worker: z.string(),
  job: z.string(),
  /** New each time that a job is taken, since Redis may hand one job out twice. */
  holder: z.string(),
  /** The calls that this delivery asks for in all. */
  wanted: z.number(),
  charges: z.array(Charge),
  /** `returned`: the trial must be delivered again. `incomplete`: so must its content. */
  end: Result.or(z.enum(["returned", "incomplete"])).optional(),
});
export type Report = z.infer<typeof Report>;

export const ToCoordinator = z.discriminatedUnion("type", [
  Presence,
  Report,
  z.object({ type: z.literal("left"), worker: z.string() }),
]);
export type ToCoordinator = z.infer<typeof ToCoordinator>;

/** Null for anything else that is published on the channel. */
export function readMessage<T>(schema: z.ZodType<T>, text: string): T | null {
  return schema.safeParse(jsonOrNothing(text)).data ?? null;
}
