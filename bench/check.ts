// usage: npm run bench:check -- [worlds a column]
import { sum } from "../src/gate/count.js";
import { CHANGES, runChecks, SIX_CASES } from "./gate/checks.js";
import { conclude, header, line, percent, worldsArgument } from "./gate/print.js";

const worlds = worldsArgument(10_000);
const LEAST = [0.95, 0.9, 0.9];
const variations = [
  {},
  { maxTrials: 90 },
  { maxTrials: 36 },
  { rate: 0.97 },
  { arms: 2 },
  { cases: 20, maxTrials: 600 },
  { more: [0.97, 0.97] },
  { more: [0.85, 0.85, 0.6, 0] },
];
const misses: string[] = [];

console.log(`Simulated pull requests: ${worlds} worlds a column in the first row, a fifth of that in the others.`);
const [harmless, ...harmful] = Object.keys(CHANGES);
header(
  "cases × arms",
  "pass rate of each check",
  "budget",
  `${harmless}: % held`,
  ...harmful.map((name) => `${name}: % regressed`),
  "trials, harmless",
  "missable: one case, overall",
);
for (const [row, variation] of variations.entries()) {
  const request = { ...SIX_CASES, ...variation };
  const n = row === 0 ? worlds : Math.ceil(worlds / 5);
  const columns = Object.values(CHANGES).map((change) => runChecks(request, change, n));
  const right = columns.map(
    (results, i) => sum(results, ({ verdict }) => Number(verdict === (i === 0 ? "held" : "regressed"))) / n,
  );
  const bounds = columns[0].flatMap(({ missable }) => missable ?? []);
  const missable = (["oneCase", "overall"] as const).map((key) =>
    (sum(bounds, (one) => one[key]) / bounds.length).toFixed(2),
  );
  const trials = (sum(columns[0], (result) => result.trials) / n).toFixed(0);
  line(
    `${request.cases} × ${request.arms}`,
    [request.rate, ...(request.more ?? [])].join(", "),
    request.maxTrials,
    ...right.map(percent),
    trials,
    missable.join(", "),
  );
  if (row === 0) misses.push(...Object.keys(CHANGES).filter((_, i) => right[i] < LEAST[i]));
  if (columns.flat().some((result) => result.trials > request.maxTrials)) misses.push("the budget");
}
conclude(misses);
