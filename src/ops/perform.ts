import type { z } from "zod";
import { codeOf, messageOf, RatchetError } from "../util/errors.js";
import { GitError } from "../util/git.js";
import type { Context, ExitCode, Operation } from "./operation.js";

export interface Performed {
  output: unknown;
  exitCode: ExitCode;
  dryRun: boolean;
}

const MACHINE_FAULTS = ["ENOSPC", "EDQUOT", "EFBIG", "EROFS", "EACCES", "EIO"];

/** Validates the input and runs the operation. `nameOf` gives an input's key as the caller spells it. */
export async function perform(
  operation: Operation,
  raw: unknown,
  context: Context,
  nameOf = (key: string): string => key,
): Promise<Performed> {
  const input = parseInput(operation.input, raw, nameOf);
  try {
    if (input.dryRun && operation.estimate) {
      return { output: await operation.estimate(input, context), exitCode: 0, dryRun: true };
    }
    const output = await operation.run(input, context);
    return { output, exitCode: operation.exitCode?.(output) ?? 0, dryRun: false };
  } catch (cause) {
    if (cause instanceof GitError) throw new RatchetError("incomplete", cause.message, { cause });
    if (!MACHINE_FAULTS.includes(codeOf(cause) ?? "")) throw cause;
    const fix = `Mend that and run the command again${operation.estimate ? " with --resume" : ""}.`;
    throw new RatchetError("incomplete", `${messageOf(cause)}.`, { cause, fix });
  }
}

export function parseInput<T>(schema: z.ZodType<T>, raw: unknown, nameOf: (key: string) => string): T {
  const parsed = schema.safeParse(raw ?? {}, {
    error: (issue) => (issue.input === undefined ? "It is required" : undefined),
  });
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const key = issue?.path[0] === undefined ? "" : `${nameOf(String(issue.path[0]))}: `;
  throw new RatchetError("input", `${key}${issue?.message.replace(/\.$/, "")}.`);
}
