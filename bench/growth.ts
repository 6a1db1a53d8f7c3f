// usage: npm run bench:growth -- [skills…]
import { execFileSync, spawn } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { mockModel } from "../test/support/mock-model.js";
import { header, line } from "./gate/print.js";
import { library, simulatedAnswer } from "./speed/library.js";
import { CLEAN_ENV, commitAll, MACHINE, measure, median, RATCHET } from "./speed/measure.js";

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100, 1000];

/** Seconds until the review has drawn its queue, in a terminal made by util-linux's `script`. */
function firstScreen(root: string): Promise<number> {
  const started = performance.now();
  const command = `stty cols 120 rows 40; exec "${process.execPath}" "${RATCHET}" review`;
  const child = spawn("script", ["-qec", command, "/dev/null"], { cwd: root, env: { ...CLEAN_ENV, TERM: "xterm" } });
  let seconds: number | undefined;
  let screen = "";
  child.stdout.on("data", (text) => {
    screen += text;
    if (seconds !== undefined || !screen.includes("improved")) return;
    seconds = (performance.now() - started) / 1000;
    child.kill();
  });
  return new Promise((resolve, reject) =>
    child.on("close", () => (seconds ? resolve(seconds) : reject(new Error(screen)))),
  );
}

async function five<T>(run: () => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  for (let round = 0; round < 5; round++) results.push(await run());
  return results;
}

function bytesIn(folder: string): number {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((path) => statSync(join(folder, path)));
  return files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0);
}

function packedBytes(root: string): number {
  const git = (args: string[], input?: Buffer): Buffer =>
    execFileSync("git", args, { cwd: root, input, maxBuffer: 2 ** 30, env: CLEAN_ENV });
  return git(["pack-objects", "-q", "--stdout"], git(["rev-list", "--objects", "HEAD:ledger"])).length;
}

console.log(`A ledger made by real runs on a simulated model. ${MACHINE}. Medians of 5.`);
header(
  "skills",
  "trials",
  "queued",
  "their eval: CPU, memory",
  "status",
  "queue",
  "review",
  "ledger bytes a trial: plain, in git",
);
for (const skills of sizes) {
  const mock = await mockModel(simulatedAnswer, { record: false });
  const flawed = Math.ceil(skills / 50);
  const root = library({ url: mock.url, skills, flawed, concurrency: 32 });
  const names = readdirSync(join(root, "skills"));
  const swept = JSON.parse((await measure([RATCHET, "sweep", ...names.slice(0, flawed), "--json"], root)).stdout);
  const evaluated = await measure(
    [RATCHET, "eval", ...names.slice(flawed), "--arms", "alone,together", "--repeats", "5", "--json"],
    root,
  );
  await mock.close();
  commitAll(root);

  const trials = swept.spent.trials + JSON.parse(evaluated.stdout).spent.trials;
  const timed = async (command: string): Promise<string> => {
    const costs = await five(() => measure([RATCHET, command], root));
    return `${median(costs.map(({ wall }) => wall)).toFixed(2)} s, ${median(costs.map(({ mebibytes }) => mebibytes)).toFixed(0)} MiB`;
  };
  const queued = JSON.parse((await measure([RATCHET, "queue", "--json"], root)).stdout).candidates.length;
  const bytes = [bytesIn(join(root, "ledger")), packedBytes(root)].map((total) => (total / trials).toFixed(0));
  const evaluation = `${evaluated.cpu.toFixed(1)} s, ${evaluated.mebibytes.toFixed(0)} MiB`;
  const row = [skills, trials, queued, evaluation, await timed("status"), await timed("queue")];
  line(...row, `${median(await five(() => firstScreen(root))).toFixed(2)} s`, bytes.join(", "));
  if (process.env.KEEP) console.error(root);
}
