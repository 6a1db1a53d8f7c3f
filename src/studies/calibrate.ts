import { z } from "zod";
import { CellName, Cost } from "../core/evidence.js";
import { calibrate } from "../gate/calibrate.js";
import { proofThreshold } from "../gate/threshold.js";
import type { Cell } from "../project/under-test.js";
import { fill } from "../run/measure.js";
import type { Run } from "../run/run.js";
import { costOf, meanOf, rateOf, tidy } from "../run/summary.js";
import { Variant } from "../run/variant.js";
import { plural } from "../util/text.js";
import type { Baseline } from "../verdict/baseline.js";
import { firstError } from "./errors.js";

/** The smallest change in pass rate that the gate detected in four simulations of five, and what that took. */
const Detectable = z.object({ size: z.number(), power: z.number(), trials: z.number(), usd: z.number().nullable() });

export const Calibrated = z.object({
  /** The mean pass rate of the skill's first run and of its second. Any difference is noise. */
  runs: z.array(z.number().nullable()),
  flaky: z.array(CellName.extend({ passed: z.number(), failed: z.number() })),
  /** Of one trial. */
  cost: Cost,
  /** The standard deviation of the suite's pass rate from one run of every cell to the next. Null when incomplete. */
  noise: z.number().nullable(),
  gain: Detectable.nullable(),
  lossInOneCase: Detectable.nullable(),
  lossOverall: Detectable.nullable(),
  unchanged: z.object({ trialsToDrop: z.number(), trialsToGuard: z.number(), falseAlarms: z.number() }).nullable(),
  /** How many simulations of the gate each figure rests on. */
  simulations: z.number(),
  complete: z.boolean(),
  notes: z.array(z.string()),
});
type Calibrated = z.infer<typeof Calibrated>;

/** Runs the skill twice, and simulates the gate on the rates that it showed. */
export async function calibrateSkill(run: Run, { underTest, own }: Baseline): Promise<Calibrated> {
  const { repeats, gate } = run.project.config;
  const { name } = underTest.skill;
  const variant = new Variant();
  run.require(2 * repeats * own.length, `running ${name} twice`);
  await fill(run, name, variant, own, { repeats: 2 * repeats });
  await fill(run, name, variant, own, { repeats: 2 * repeats, again: true, phase: "retry" });

  const outcomes = (cell: Cell): number[] =>
    variant.trials(cell).flatMap(({ outcome }) => (outcome === "pass" ? [1] : outcome === "fail" ? [0] : []));
  const half = (start: number): number | null =>
    meanOf(own.flatMap((cell) => meanOf(outcomes(cell).slice(start, start + repeats)) ?? []));
  const cost = costOf(variant, own);
  const measured = {
    runs: [half(0), half(repeats)],
    flaky: own.map((cell) => ({ ...cell.name, ...variant.count(cell) })).filter((row) => row.passed * row.failed > 0),
    cost,
  };
  const answered = (cell: Cell): boolean =>
    variant.trials(cell).filter(({ outcome }) => outcome !== "error").length > repeats;
  if (run.stopped || !own.every(answered) || own.every((cell) => rateOf(variant, cell) === null)) {
    const error = firstError(variant, own).join();
    const notes = [`Too few trials were graded to say what the gate can detect. ${error}`.trim()];
    const unknown = { noise: null, gain: null, lossInOneCase: null, lossOverall: null, unchanged: null };
    return { ...measured, ...unknown, simulations: 0, complete: false, notes };
  }

  run.emit({ type: "phase", skill: name, phase: "simulate" });
  const result = calibrate({
    cells: own.map((cell) => ({ ...cell.name, base: variant.count(cell) })),
    repeats,
    threshold: proofThreshold(gate.alpha, 1),
    seed: run.seed("calibrate"),
  });
  const priced = (found: typeof result.gain): Calibrated["gain"] =>
    found && { ...found, usd: cost.usd === null ? null : tidy(cost.usd * found.trials) };
  const room = own.some((cell) => cell.name.set === "regression" && variant.count(cell).failed > 0);
  const calibrated: Calibrated = {
    ...measured,
    noise: tidy(result.noise),
    gain: priced(result.gain),
    lossInOneCase: priced(result.lossInOneCase),
    lossOverall: priced(result.lossOverall),
    unchanged: result.unchanged,
    simulations: result.runs,
    complete: true,
    notes: [
      !room && "No regression case ever failed, so there is no gain to detect. Add harder cases.",
      room && !result.gain && "No regression case fails often enough for a gain on it to be proved reliably.",
      underTest.deployments.length > 0 &&
        "The costs leave out the cases of co-deployed skills, which the gate also guards.",
    ].filter((note) => note !== false),
  };
  run.study("calibration", name, {
    bindings: run.bound(underTest.bindings),
    summary: `Noise of ${Math.round(result.noise * 100)} points; ${plural(measured.flaky.length, "flaky cell")} of ${own.length}.`,
    detail: calibrated,
  });
  return calibrated;
}
