// usage: npm run bench:ablate -- [worlds a row]
import { FORTY, runAblations } from "./gate/ablations.js";
import { conclude, header, line, percent, worldsArgument } from "./gate/print.js";

const worlds = worldsArgument(10_000);
const variations = [
  {},
  { high: 1, low: 0 },
  { high: 0.85, low: 0.2 },
  { instructions: 200 },
  { harmful: 1 },
  { needed: 0 },
];
const misses: string[] = [];

console.log(
  `Simulated skills with ${FORTY.cases} cases: ${worlds} worlds in the first row, a fifth of that in the others.`,
);
header("instructions", "needed", "harmful", "pass rates", "% exactly right", "trials", "each removed in turn, 3 runs");
for (const [row, variation] of variations.entries()) {
  const skill = { ...FORTY, ...variation };
  const { exact, trials } = runAblations(skill, row === 0 ? worlds : Math.ceil(worlds / 5));
  const { instructions, needed, harmful, high, low, cases } = skill;
  line(instructions, needed, harmful, `${high}, ${low}`, percent(exact), trials.toFixed(0), 3 * instructions * cases);
  if (row === 0 && exact < 0.9) misses.push("exactly right 90% of the time");
  if (row === 0 && trials > 150) misses.push("at most 150 trials");
}
conclude(misses);
