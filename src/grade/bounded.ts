import { type Context, createContext, Script } from "node:vm";
import { codeOf } from "../util/errors.js";

const LIMIT_MS = 2000;
let runner: { script: Script; context: Context } | undefined;

/** Runs synchronous work that holds a user's regex, and throws if it backtracks without end. No timer can do that. */
export function bounded<T>(work: () => T): T {
  runner ??= { script: new Script("work()"), context: createContext() };
  runner.context.work = work;
  try {
    return runner.script.runInContext(runner.context, { timeout: LIMIT_MS });
  } catch (error) {
    if (codeOf(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new Error(
      `a pattern did not finish in ${LIMIT_MS / 1000} seconds. Remove its nested repeats, such as (a+)+.`,
    );
  } finally {
    runner.context.work = undefined;
  }
}

/**
 * Whether a search is sure to end soon, so that it can skip `bounded`, which starts a thread each time. With no repeated
 * group and few choices, backtracking is at worst quadratic in a short text.
 */
export function isQuick(source: string, text: string): boolean {
  const count = (marks: RegExp) => source.match(marks)?.length ?? 0;
  const isSimple = count(/\)[*+{]|\\[1-9kq]/g) === 0 && count(/[*+{]/g) <= 1 && count(/[|?]/g) <= 4;
  return isSimple && source.length <= 100 && text.length <= 1000;
}
