import { z } from "zod";
import type { Outcome } from "./grade.js";

export const Spent = z.object({
  calls: z.number(),
  trials: z.number(),
  tokens: z.number(),
  /** Null when a model that was used has no known price. */
  usd: z.number().nullable(),
});
export type Spent = z.infer<typeof Spent>;

/** The one stream that every display reads. */
export type RatchetEvent =
  /** `planned` is the number of trials, where that is known beforehand. */
  | { type: "phase"; skill: string; phase: string; planned?: number }
  | { type: "trial"; skill: string; case: string; arm: string; outcome: Outcome; spent: Spent }
  | { type: "proposal"; skill: string; attempt: number; find: string; replace: string; why: string }
  | { type: "verdict"; skill: string; id: string; verdict: string; reasons: string[] }
  /** Long work outside trials, such as a download, in bytes. */
  | { type: "progress"; task: string; done: number; total: number }
  | { type: "note"; level: "info" | "warning"; message: string };

export type Emit = (event: RatchetEvent) => void;
