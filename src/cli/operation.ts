import { resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import type { Emit } from "../core/events.js";
import type { Entry } from "../ops/operation.js";
import { perform } from "../ops/perform.js";
import { printable } from "../util/text.js";
import { printJson } from "./errors.js";
import { declareInput } from "./flags.js";
import { onInterrupt } from "./interrupt.js";
import type { Setup } from "./main.js";
import { openProgress } from "./progress.js";

/** Makes a command of an operation. Its text comes from `views/<name>.ts`, which exports `view(output, shown)`. */
export async function setupOperation(name: string, entry: Entry): Promise<Setup> {
  const { operation } = await entry.load();
  return (command) => {
    const { read, nameOf } = declareInput(command, operation);
    if (operation.abridged) command.option("--all", "List everything, in place of one screen");
    return async ({ directory, json }) => {
      const input = read();
      const spends = entry.effect === "spend" && !input.dryRun;
      // By default V8 lets a heap grow to four times what is live, which a long run of short trials soon reaches.
      if (spends) setFlagsFromString("--heap-growing-percent=50");
      let progress = await openProgress(spends);
      const emit: Emit = (event) => progress.emit(event);
      const signal = spends ? onInterrupt(emit) : new AbortController().signal;
      // The live view would draw over the question.
      async function confirm(question: string): Promise<boolean> {
        progress.close();
        const agreed = await (await import("./confirm.js")).confirm(question);
        progress = await openProgress(spends);
        return agreed;
      }
      const isAttended = process.stdin.isTTY && process.stderr.isTTY;
      const context = { directory: resolve(directory), emit, signal, ...(isAttended && { confirm }) };
      const { output, exitCode, dryRun } = await perform(operation, input, context, nameOf).finally(() =>
        progress.close(),
      );
      if (json) printJson(output);
      else {
        const { view } = await import(`./views/${dryRun ? "estimate" : name.replace(" ", "-")}.js`);
        process.stdout.write(`${view(harmless(output), { all: command.opts().all === true }).trimEnd()}\n`);
      }
      return exitCode;
    };
  };
}

/** Every string is made printable before a view sees it, so that no view can forget to. */
export function harmless<T>(value: T): T {
  if (typeof value === "string") return printable(value) as T;
  if (Array.isArray(value)) return value.map(harmless) as T;
  if (!value || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [printable(key), harmless(item)])) as T;
}
