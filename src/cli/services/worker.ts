import { perform } from "../../ops/perform.js";
import { operation } from "../../ops/worker.js";
import { printJson } from "../errors.js";
import { declareInput } from "../flags.js";
import { onInterrupt } from "../interrupt.js";
import type { Setup } from "../main.js";
import { openProgress } from "../progress.js";

export const setup: Setup = (command) => {
  const { read, nameOf } = declareInput(command, operation);
  return async ({ directory, json }) => {
    const { emit } = await openProgress(false);
    const signal = onInterrupt(emit, "Stopping. The trials in hand go back to their runs.");
    const { output } = await perform(operation, read(), { directory, emit, signal }, nameOf);
    if (json) printJson(output);
    return 0;
  };
};
