import { simulate, trueGain } from "./simulate.js";
import type { Figures, Row } from "./worlds.js";

export interface Measured extends Figures {
  /** With the offered trade taken too. */
  gainWithTrade: number;
  phases: Map<string, number>;
}

/** Means over so many nights. */
export async function measure({ world: make }: Pick<Row, "world">, nights: number, seed: number): Promise<Measured> {
  const mean = { queued: 0, offered: 0, either: 0, gain: 0, gainWithTrade: 0, worse: 0, calls: 0 };
  const phases = new Map<string, number>();
  for (let night = 0; night < nights; night++) {
    const world = make(seed + night);
    const outcome = await simulate(world, (seed + night) * 7919);
    const [queued, offered] = [outcome.queued, outcome.offered].map((all) => all.some((ideas) => ideas.length > 0));
    const gain = trueGain(world, outcome.queued);
    const taken = outcome.queued.map((ideas, skill) =>
      outcome.offered[skill]?.length ? outcome.offered[skill] : ideas,
    );
    const figures = {
      queued,
      offered,
      either: queued || offered,
      gain,
      gainWithTrade: trueGain(world, taken),
      worse: gain < -1e-9,
      calls: outcome.calls,
    };
    for (const key of Object.keys(mean) as (keyof typeof mean)[]) mean[key] += Number(figures[key]) / nights;
    for (const [phase, calls] of outcome.phases) phases.set(phase, (phases.get(phase) ?? 0) + calls / nights);
  }
  return { ...mean, phases };
}

/** The figures that miss their limits. */
export function missed({ least = {}, most = {} }: Row, figures: Figures): string[] {
  const keys = (limits: Partial<Figures>) => Object.entries(limits) as [keyof Figures, number][];
  return [
    ...keys(least).filter(([key, limit]) => figures[key] < limit - 1e-9),
    ...keys(most).filter(([key, limit]) => figures[key] > limit + 1e-9),
  ].map(([key]) => key);
}
