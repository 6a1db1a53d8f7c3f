import { resolve } from "node:path";
import { z } from "zod";
import { spendingFlags } from "../../ops/inputs.js";
import { defineOperation } from "../../ops/operation.js";
import { perform } from "../../ops/perform.js";
import { isTerminal, withReact } from "../../tui/environment.js";
import { RatchetError } from "../../util/errors.js";
import { printable } from "../../util/text.js";
import { declareInput } from "../flags.js";
import { onInterrupt } from "../interrupt.js";
import type { Setup } from "../main.js";

const { dryRun: _dryRun, resume: _resume, maxAttempts: _maxAttempts, ...bounds } = spendingFlags;

const review = defineOperation({
  input: z.strictObject({
    owner: z.string().min(1).optional().describe("Only this owner's candidates"),
    skill: z.string().min(1).optional().describe("Only this skill's"),
    ...bounds,
  }),
  output: z.void(),
  async run(flags, { directory, signal }) {
    const { openReview } = await withReact(() => import("../../tui/review/open.js"));
    for (const line of await openReview({ directory, flags, signal })) process.stdout.write(`${printable(line)}\n`);
  },
});

export const setup: Setup = (command) => {
  const { read, nameOf } = declareInput(command, review);
  return async ({ directory, json }) => {
    if (json || !isTerminal(process.stdin) || !isTerminal(process.stdout)) {
      throw new RatchetError("input", `The review ${json ? "is interactive, and has no JSON" : "needs a terminal"}.`, {
        fix: "`ratchet queue` lists what waits; go on with `show`, `adopt` and `reject`.",
      });
    }
    const emit = (): void => {};
    const signal = onInterrupt(emit);
    await perform(review, read(), { directory: resolve(directory), emit, signal }, nameOf);
    return signal.aborted ? 3 : 0;
  };
};
