// usage: npm run bench:gate -- [worlds a column]
import { seeded } from "../../src/util/random.js";
import { measure, missed, type Row, trialsOver, VARIATIONS } from "./measure.js";
import { conclude, header, line, percent, worldsArgument } from "./print.js";
import { ratchet } from "./product.js";
import { applyRule, RULES } from "./rules.js";
import { KINDS, type Kind, MIX, STANDARD, world } from "./world.js";

const SEED = 2026;
const worlds = worldsArgument(10_000);
const fewer = Math.ceil(worlds / 10);
const misses: string[] = [];

function print(name: string, row: Row): void {
  line(name, ...KINDS.map((kind) => percent(row[kind].accepted)), trialsOver(row).toFixed(0));
}

/** The usual mix, scaled so that real and weak fixes make up this share. */
function mixWith(fixes: number): typeof MIX {
  const usual = MIX.fix + MIX["weak-fix"];
  const scale = (kind: Kind) => (kind.endsWith("fix") ? fixes / usual : (1 - fixes) / (1 - usual));
  return Object.fromEntries(KINDS.map((kind) => [kind, MIX[kind] * scale(kind)])) as typeof MIX;
}

console.log(
  `Simulated skills: ${worlds} worlds for each column with a limit and each other rule, ${fewer} for the rest.`,
);
header("Ratchet, % accepted", ...KINDS, "trials");
const rows = Object.entries(VARIATIONS).map(([name, { setting, judged }]) => {
  const row = measure(ratchet, setting, (kind) => (judged.includes(kind) ? worlds : fewer), SEED);
  print(name, row);
  misses.push(...missed(row, judged).map((kind) => `${kind} in "${name}"`));
  return row;
});
const [standard] = rows;

header("other rules, % accepted", ...KINDS, "trials");
for (const [name, rule] of Object.entries(RULES)) {
  const row = measure(
    (cells, random) => applyRule(rule, cells, random),
    STANDARD,
    () => worlds,
    SEED,
  );
  print(name, row);
}

header("Ratchet, standard", ...KINDS);
line("share of the mix, %", ...KINDS.map((kind) => 100 * MIX[kind]));
line("trials", ...KINDS.map((kind) => standard[kind].trials.toFixed(0)));

const shares = [0.05, 0.2, 0.5];
header("fixes in the mix", ...shares.map((share) => `${100 * share}%`));
line("trials a candidate", ...shares.map((share) => trialsOver(standard, mixWith(share)).toFixed(0)));

const phases = new Map<string, number>();
const random = seeded(SEED);
for (let i = 0; i < fewer; i++) {
  ratchet(world(STANDARD, "fix", random), random, STANDARD, (phase) => phases.set(phase, (phases.get(phase) ?? 0) + 1));
}
header("phase", ...phases.keys());
line("trials for a real fix", ...[...phases.values()].map((trials) => (trials / fewer).toFixed(0)));
conclude(misses);
