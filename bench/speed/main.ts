// usage: npm run bench:speed -- [rounds]
import { mockModel } from "../../test/support/mock-model.js";
import { header, line } from "../gate/print.js";
import { type Cost, MACHINE, measure, median } from "./measure.js";
import { TOOLS, type Tool } from "./tools.js";

const rounds = Number(process.argv[2] ?? 3);
const LATENCY = 200;
const wait = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** Rounds go through every tool in turn, so that a slow minute of the machine falls on all alike. */
async function sideBySide(
  count: number,
  run: (tool: Tool) => Promise<Cost>,
): Promise<(field: "wall" | "cpu" | "mebibytes") => number[]> {
  const costs: Cost[][] = TOOLS.map(() => []);
  for (let round = 0; round < count; round++)
    for (const [index, tool] of TOOLS.entries()) costs[index]?.push(await run(tool));
  return (field) => costs.map((own) => median(own.map((cost) => cost[field])));
}

async function load(tool: Tool, trials: number, concurrency: number, latency: number): Promise<Cost> {
  let served = 0;
  const answer = async ({ input }: { input: string }): Promise<string> => {
    served++;
    if (latency) await wait(latency);
    return `OK, ${input}`;
  };
  const mock = await mockModel(answer, { record: false });
  const { cwd, args } = tool.prepare({ url: mock.url, trials, concurrency });
  const cost = await measure(args, cwd, tool.env).finally(mock.close);
  if (served !== trials) throw new Error(`${tool.name} made ${served} requests for ${trials} trials.`);
  return cost;
}

const ratios = (values: number[], digits: number): string[] =>
  values.map((value) => `${value.toFixed(digits)} s (${(value / (values[0] ?? 1)).toFixed(2)}×)`);

console.log(`A mock model on loopback. ${MACHINE}. Medians of ${rounds}; ratios are to the bare client.`);
header("", ...TOOLS.map(({ name }) => name));
const overhead = await sideBySide(rounds, (tool) => load(tool, 10_000, 32, 0));
line("10,000 trials, concurrency 32: CPU", ...ratios(overhead("cpu"), 1));
line("the same: peak memory", ...overhead("mebibytes").map((value) => `${value.toFixed(0)} MiB`));
line(
  `2,000 trials of ${LATENCY} ms, concurrency 64: wall`,
  ...ratios((await sideBySide(rounds, (tool) => load(tool, 2000, 64, LATENCY)))("wall"), 2),
);
line(
  "`--help`, against a bare Node start: wall",
  ...ratios((await sideBySide(7 * rounds, (tool) => measure(tool.help, ".", tool.env)))("wall"), 3),
);

console.log();
await import("./sweep.js");
