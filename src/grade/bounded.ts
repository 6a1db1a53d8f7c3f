import { type Context, createContext, Script } from "node:vm";
import { codeOf } from "../core/errors.js";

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
