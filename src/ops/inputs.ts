import { z } from "zod";
import { Provider } from "../core/config.js";
import type { Stop } from "../core/record.js";
import type { RunOptions } from "../run/run.js";
import type { Context, ExitCode } from "./operation.js";

const count = z.int().positive();

/** Evidence is bound to the agent, so commands that read it take these too. */
export const agentFlags = {
  provider: Provider.optional().describe("The agent's provider, in place of the config's"),
  model: z.string().min(1).optional().describe("The agent's model, in place of the config's"),
};

export const spendingFlags = {
  ...agentFlags,
  repeats: count.max(100_000).optional().describe("Trials of each case in each arm"),
  concurrency: count.max(4096).optional().describe("Trials at once"),
  queue: z.string().min(1).optional().describe("Run the trials on workers, through this Redis (redis://host:port)"),
  maxAttempts: count.optional().describe("Times that the improver is asked, for each skill"),
  maxCalls: count.optional().describe("Bound on model calls"),
  maxUsd: z.number().positive().optional().describe("Bound on dollars"),
  maxMinutes: z.number().positive().max(20_000).optional().describe("Bound on minutes"),
  dryRun: z.boolean().optional().describe("Estimate the cost, and call no model"),
  resume: z.boolean().optional().describe("Go on with this command's interrupted run"),
};

export const batchFlag = {
  batch: z.boolean().optional().describe("Send single-turn baseline and guard trials through the provider's batch API"),
};

export const skillName = z.string().min(1).describe("A skill's name or folder");
export const candidateId = z.string().min(1).describe("A candidate's id, or its first characters");
/** What is left when a suggested command is pasted as it stands: dots, or a slot such as <why> or $REASON. */
const PLACEHOLDER =
  /^["'“”‘’]*([\p{P}\s]*|<[^<>]*>|\[[\p{L} ]*\]|\{+[\p{L} ]*\}+|\$\w+|why|reason|your reason( here)?|todo|tbd)["'“”‘’]*$/iu;

export const reason = z
  .string()
  .trim()
  .min(1, "Say why")
  .refine((text) => text.length > 80 || !PLACEHOLDER.test(text), "That is a placeholder. Say why in your own words")
  .describe("Why; it is recorded and committed");

export function runOptions(
  command: string,
  about: unknown,
  { resume, queue, batch }: Pick<RunOptions, "resume" | "queue" | "batch">,
  { emit, signal, seed }: Context,
): RunOptions {
  return { command, about, resume, queue, batch, emit, signal, seed };
}

/** A loop that reaches a bound has done its job. One that an outage or a person stopped has not. */
export function loopExitCode(stopped: Stop | null): ExitCode {
  return stopped === "interrupted" || stopped === "outage" ? 3 : 0;
}
