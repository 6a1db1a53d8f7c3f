import type { z } from "zod";
import type { Emit } from "../core/events.js";
import type { Estimate } from "../run/estimate.js";

export interface Context {
  /** Any folder of the repository. Paths in the input are relative to it. */
  directory: string;
  emit: Emit;
  signal: AbortSignal;
  /** Set when the caller is an agent and not the owner. */
  byAgent?: boolean;
  /** Asks the owner a question with a yes or a no. Absent where nobody is there to answer. */
  confirm?(question: string): Promise<boolean>;
  /** Fixes the order of trials, so that a recorded run can be replayed. */
  seed?: string;
}

/** 0: done and good. 1: done, with a failing verdict. 3: incomplete. Bad input is thrown. */
export type ExitCode = 0 | 1 | 3;

/** One thing that Ratchet does. The command line, the library, HTTP and MCP are all made from these. */
export interface Operation<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodType = z.ZodType> {
  input: Input;
  output: Output;
  /** The input's keys that the command line takes as arguments, in order. The others are flags. */
  positional?: string[];
  /** Its text is cut to one screen, so the command line takes `--all`. */
  abridged?: true;
  run(input: z.output<Input>, context: Context): Promise<z.output<Output>>;
  /** Answers in place of `run` when the input says `dryRun`. */
  estimate?(input: z.output<Input>, context: Context): Promise<Estimate>;
  exitCode?(output: z.output<Output>): ExitCode;
}

export function defineOperation<Input extends z.ZodObject, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
): Operation<Input, Output> {
  return operation;
}

/** What is known of an operation without loading it, so that `--help` is quick. */
export interface Entry {
  summary: string;
  /** `write`: changes files. `spend`: calls a model. `decide`: the owner's alone. */
  effect: "read" | "write" | "spend" | "decide";
  load(): Promise<{ operation: Operation }>;
}
