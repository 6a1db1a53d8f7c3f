// usage: npm run bench:sweep -- [rounds]
import { setTimeout as wait } from "node:timers/promises";
import { mockModel } from "../../test/support/mock-model.js";
import { header, line } from "../gate/print.js";
import { library, simulatedAnswer } from "./library.js";
import { MACHINE, measure, median, RATCHET } from "./measure.js";

const rounds = Number(process.argv[2] ?? 3);
const LATENCY = 200;
/** Skills and concurrency. The start and the end weigh most in a short sweep, so two lengths are shown. */
const SWEEPS = [
  [12, 16],
  [12, 64],
  [40, 64],
] as const;

/** `idle` is the seconds before the first request and after the last answer. */
async function sweep(skills: number, concurrency: number) {
  const asked: number[] = [];
  const answer = async (request: Parameters<typeof simulatedAnswer>[0]): Promise<string> => {
    asked.push(performance.now());
    await wait(LATENCY);
    return simulatedAnswer(request);
  };
  const mock = await mockModel(answer, { record: false });
  const flawed = Math.round((2 * skills) / 3);
  const root = library({ url: mock.url, skills, flawed, concurrency });
  const { wall, cpu, stdout } = await measure([RATCHET, "sweep", "--json"], root).finally(mock.close);
  const queued = JSON.parse(stdout).skills.filter(({ outcome }: { outcome: string }) => outcome === "queued").length;
  if (queued !== flawed) throw new Error(`The sweep mended ${queued} of ${flawed} skills.`);
  const ideal = (asked.length * LATENCY) / 1000 / concurrency;
  const idle = wall - ((asked.at(-1) ?? 0) + LATENCY - (asked[0] ?? 0)) / 1000;
  return { calls: asked.length, wall, cpu, idle, ideal, ratio: wall / ideal };
}

console.log(
  `Sweeps on a simulated model of ${LATENCY} ms, two skills in three flawed. ${MACHINE}. Medians of ${rounds}.`,
);
header(
  "skills",
  "concurrency",
  "calls",
  "CPU",
  "wall",
  "of it, start and end",
  "calls × latency ÷ concurrency",
  "ratio",
);
for (const [skills, concurrency] of SWEEPS) {
  const runs: Awaited<ReturnType<typeof sweep>>[] = [];
  for (let round = 0; round < rounds; round++) runs.push(await sweep(skills, concurrency));
  const of = (field: keyof (typeof runs)[number]): number => median(runs.map((run) => run[field]));
  const seconds = (["cpu", "wall", "idle", "ideal"] as const).map((field) => `${of(field).toFixed(1)} s`);
  line(skills, concurrency, of("calls"), ...seconds, of("ratio").toFixed(2));
}
