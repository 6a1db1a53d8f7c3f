import { closeSync, fsyncSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { Arm } from "../core/evidence.js";
import { Outcome } from "../core/grade.js";
import { sha256 } from "../core/hash.js";
import { LEDGER } from "../core/layout.js";
import { listFiles, prepareLedger } from "./record-file.js";

export const TRIALS = `${LEDGER}/trials`;

const spending = {
  /** Names the work and its place in the run, so that a resumed run finds it. */
  key: z.string(),
  calls: z.number(),
  tokens: z.number(),
  usd: z.number().nullable(),
};

export const TrialLine = z.object({
  type: z.literal("trial"),
  ...spending,
  phase: z.string(),
  skill: z.string(),
  /** The start of that skill's version; null in the `without` arm. */
  version: z.string().nullable(),
  case: z.string(),
  arm: Arm,
  outcome: Outcome,
  error: z.object({ kind: z.enum(["timeout", "outage", "grading"]), message: z.string() }).optional(),
  loaded: z.array(z.string()).nullable(),
  transcript: z.string().nullable(),
  /** The agent's own share of `tokens`, where a judge took the rest. */
  agentTokens: z.number().optional(),
  model: z.string().nullable(),
  ms: z.number(),
});
export type TrialLine = z.infer<typeof TrialLine>;

const Line = z.discriminatedUnion("type", [
  TrialLine,
  /** An answer of the improver or the judge, outside any trial. */
  z.object({ type: z.literal("reply"), ...spending, reply: z.unknown() }),
  /** Work that was paid for and did not finish. */
  z.object({ type: z.literal("cut"), ...spending }),
]);
export type Line = z.infer<typeof Line>;

/** A run's files, in order. Each resumption writes a new one, so no file is written twice. */
export function trialFiles(root: string, run: string): string[] {
  return listFiles(root, TRIALS).filter((file) => file.startsWith(`${TRIALS}/${run}.`));
}

/** A line that a crash has torn is passed over: its trial was never counted. */
export function readLines(root: string, run: string): Line[] {
  return trialFiles(root, run).flatMap((file) =>
    readFileSync(join(root, file), "utf8")
      .split("\n")
      .flatMap((text) => {
        try {
          return [Line.parse(JSON.parse(text))];
        } catch {
          return [];
        }
      }),
  );
}

export function hashTrialFile(root: string, file: string): string {
  return sha256(readFileSync(join(root, file)));
}

export interface TrialWriter {
  append(line: Line): void;
  close(): void;
}

/** Appends lines as their trials finish. The file is made with the first line. */
export function trialWriter(root: string, run: string): TrialWriter {
  let descriptor: number | undefined;
  return {
    append(line) {
      if (descriptor === undefined) {
        prepareLedger(root);
        mkdirSync(join(root, TRIALS), { recursive: true });
        const part = String(trialFiles(root, run).length + 1).padStart(3, "0");
        descriptor = openSync(join(root, TRIALS, `${run}.${part}.jsonl`), "wx");
      }
      writeFileSync(descriptor, `${JSON.stringify(line)}\n`);
    },
    close() {
      if (descriptor === undefined) return;
      fsyncSync(descriptor);
      closeSync(descriptor);
      descriptor = undefined;
    },
  };
}
