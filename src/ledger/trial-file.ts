import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { z } from "zod";
import { Arm } from "../core/evidence.js";
import { Outcome } from "../core/grade.js";
import { writeAtomic } from "../util/files.js";
import { sha256 } from "../util/hash.js";
import { jsonOrNothing } from "../util/json.js";
import { LEDGER } from "../util/layout.js";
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
  /** The start of a hash of all that the result depends on, apart from the agent. Later runs find the trial by it. */
  work: z.string().optional(),
  outcome: Outcome,
  /** Each check from 0 to 1, where there are several or a grader printed a score. */
  scores: z.array(z.number().nullable()).optional(),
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

/** A finished file of more than this is compressed. Smaller ones stay readable in a diff. */
const PLAIN_BYTES = 256 * 1024;

/** Every file of trials, by its plain name, whether or not it is stored compressed. */
export function allTrialFiles(root: string): string[] {
  return [...new Set(listFiles(root, TRIALS).map((file) => file.replace(/\.gz$/, "")))];
}

/** A run's files, in order. Each resumption writes a new one, so no file is written twice. */
export function trialFiles(root: string, run: string): string[] {
  return allTrialFiles(root).filter((file) => file.startsWith(`${TRIALS}/${run}.`));
}

/** A line that a crash has torn is passed over: its trial was never counted. */
export function readLines(root: string, run: string): Line[] {
  return trialFiles(root, run).flatMap((file) =>
    bytesOf(root, file)
      .toString()
      .split("\n")
      .flatMap((text) => Line.safeParse(jsonOrNothing(text)).data ?? []),
  );
}

export function hashTrialFile(root: string, file: string): string {
  return sha256(bytesOf(root, file));
}

/** The compressed copy comes first: a plain one beside it may be a part that was committed while the run went on. */
function bytesOf(root: string, file: string): Buffer {
  const path = join(root, file);
  if (!existsSync(`${path}.gz`)) return readFileSync(path);
  const stored = readFileSync(`${path}.gz`);
  try {
    return gunzipSync(stored);
  } catch {
    // Damage shows as a wrong hash, and as no lines.
    return stored;
  }
}

export type TrialWriter = ReturnType<typeof trialWriter>;

/** Appends lines as their trials finish. The file is made with the first line. */
export function trialWriter(root: string, run: string) {
  let open: { path: string; descriptor: number } | undefined;
  return {
    append(line: Line) {
      if (!open) {
        prepareLedger(root);
        mkdirSync(join(root, TRIALS), { recursive: true });
        const part = String(trialFiles(root, run).length + 1).padStart(3, "0");
        const path = join(root, TRIALS, `${run}.${part}.jsonl`);
        open = { path, descriptor: openSync(path, "wx") };
      }
      writeFileSync(open.descriptor, `${JSON.stringify(line)}\n`);
    },
    close() {
      if (!open) return;
      const { path, descriptor } = open;
      open = undefined;
      fsyncSync(descriptor);
      closeSync(descriptor);
      if (statSync(path).size <= PLAIN_BYTES) return;
      writeAtomic(`${path}.gz`, gzipSync(readFileSync(path)));
      rmSync(path);
    },
  };
}
