import { fill } from "../run/measure.js";
import { isFailing } from "../verdict/baseline.js";
import type { Climb } from "./climb.js";

/** The repeats that must agree before the search treats the model as steady. The guard asks for more. */
export const SURVEY_REPEATS = 16;
/** Where more than this share of the cases both passed and failed, they are flaky, and it is no slip. */
const SLIPS = 0.25;

/** Finds the failures of the version that the night starts from. These trials steer, and never count as proof. */
export async function survey({ source, name, baseline, floor: { variant } }: Climb): Promise<void> {
  const { own } = baseline;
  const { repeats } = source.config;
  const run = async (cells: typeof own, options: Parameters<typeof fill>[4]): Promise<void> => {
    if (!source.stopped) await fill(source, name, variant, cells, options);
  };
  await run(own, { repeats: 1 });
  await run(own, { repeats: 1, again: true, phase: "retry" });

  // Failing cases show a model's noise soonest, so their repeats come first.
  const visible = own.filter((cell) => cell.name.set === "regression");
  const seen = () => source.book.repeatsOf(name);
  for (const cells of [visible.filter((cell) => isFailing(variant, cell)), visible]) {
    for (let times = 2; times <= repeats && !seen().varied; times++) {
      const short = cells.filter((cell) => variant.trials(cell).length < times);
      await run(short.slice(0, Math.max(0, SURVEY_REPEATS - seen().agreed)), { repeats: times });
    }
  }
  if (!seen().varied) return;

  const failed = () => visible.filter((cell) => variant.count(cell).failed > 0);
  const doubtful = () => failed().filter((cell) => variant.count(cell).passed > 0);
  const fewSlips = () => doubtful().length <= Math.max(2, SLIPS * visible.length);
  // Where few cases are flaky, the last repeat of one that has always passed tells little.
  await run(visible, { repeats: Math.max(Math.min(2, repeats), repeats - 1), again: true });
  await run(doubtful().length <= (SLIPS * visible.length) / 2 ? failed() : visible, { again: true });
  // Among many cells, a sound one will fail once, and a failing one will pass. Neither should mislead the search.
  if (fewSlips()) await run(doubtful(), { repeats: 2 * repeats, phase: "confirm" });
}

/** On a model that varies, a failure or two may be bad luck. The owner hears only of those that show again. */
export async function confirmFailures({ source, name, baseline, floor: { variant }, steady }: Climb): Promise<void> {
  const failing = baseline.own.filter((cell) => cell.name.set === "regression" && isFailing(variant, cell));
  if (!steady && !source.stopped) await fill(source, name, variant, failing, { phase: "confirm" });
}
