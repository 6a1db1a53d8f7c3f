// usage: npm run bench:night -- [nights a row] [part of a world's name] [seed]
import { conclude, header, line, percent, worldsArgument } from "../gate/print.js";
import { type Measured, measure, missed } from "./measure.js";
import { BESIDE_ELEVEN, library, REQUIRED, type Row, UNFRIENDLY } from "./worlds.js";

const nights = worldsArgument(1000);
const [only = "", seed = "2026"] = process.argv.slice(3);
const misses: string[] = [];
const PHASES = {
  survey: /measure|retry/,
  search: /propose|screen|look/,
  prove: /prove/,
  guard: /guard|confirm|erosion|net|without|bisect/,
  library: /library/,
};

async function table(title: string, rows: Record<string, Row>, count: number, limits = true): Promise<void> {
  const chosen = Object.entries(rows).filter(([name]) => new RegExp(only).test(`${title} ${name}`));
  if (chosen.length === 0) return;
  header(
    `${title}, ${count} nights`,
    "% queued",
    "% offered",
    "% worse",
    "true gain",
    "with trade",
    "calls",
    ...Object.keys(PHASES),
  );
  for (const [name, row] of chosen) {
    const figures = await measure(row, count, Number(seed));
    const { queued, offered, worse, gain, gainWithTrade, calls } = figures;
    line(
      name,
      ...[queued, offered, worse].map(percent),
      gain.toFixed(1),
      gainWithTrade.toFixed(1),
      calls.toFixed(0),
      ...byPhase(figures),
    );
    if (limits) misses.push(...missed(row, figures).map((figure) => `${figure} in "${name}"`));
  }
}

function byPhase({ phases }: Measured): string[] {
  const inPhase = (pattern: RegExp) =>
    [...phases].reduce((sum, [phase, calls]) => sum + (pattern.test(phase) ? calls : 0), 0);
  return Object.values(PHASES).map((pattern) => inPhase(pattern).toFixed(0));
}

async function libraries(model: string, rates: [number, number]): Promise<void> {
  if (!new RegExp(only).test(`libraries ${model}`)) return;
  header(`skills that ship together, ${model} model`, "calls a skill", "against 3 skills", "true gain for 1,000 calls");
  const each = new Map<number, number>();
  for (const skills of [3, 10, 30, 100]) {
    const count = rates[1] === 1 ? 1 : Math.ceil(nights / 3 / skills);
    const { calls, gain } = await measure({ world: () => library(skills, rates) }, count, Number(seed));
    each.set(skills, calls / skills);
    const ratio = calls / skills / (each.get(3) ?? 0);
    line(`${skills}`, (calls / skills).toFixed(0), ratio.toFixed(2), ((1000 * gain) / calls).toFixed(1));
    if (skills === 30 && ratio > 1.3) misses.push(`30 skills against 3, ${model}`);
  }
  if (rates[1] === 1 && (each.get(10) ?? 0) > 250) misses.push("calls a skill at 10 skills");
}

/** A second skill that never fails gives the first a `together` arm. */
const withNeighbours = ({ world }: Row): Row => ({
  world: (night) => {
    const own = world(night);
    const ideas = (skill: number) => (skill === 0 ? (own.ideas as number) : 0);
    return { ...own, skills: 2, ideas, rate: (setting) => (setting.skill === 0 ? own.rate(setting) : 1) };
  },
});

console.log("Simulated models and a scripted improver. No model is called.");
const fifth = Math.ceil(nights / 5);
await table("one arm", REQUIRED, nights);
await table("beside 11 skills", { "a fix, and all solid cases down 10": BESIDE_ELEVEN }, fifth);
await table(
  "two arms",
  Object.fromEntries(Object.entries(REQUIRED).map(([name, row]) => [name, withNeighbours(row)])),
  fifth,
  false,
);
await table("unfriendly", UNFRIENDLY, fifth);
await libraries("steady", [0, 1]);
await libraries("varying", [0.1, 0.97]);
conclude(misses);
