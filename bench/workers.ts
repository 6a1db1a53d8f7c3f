// usage: npm run bench:workers -- [trials] [the model's latency in ms]
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ratchet } from "../src/index.js";
import { skillText, write } from "../test/support/builders.js";
import { mockModel } from "../test/support/mock-model.js";
import { REDIS, startRedis, startWorker } from "../test/workers/redis.js";

const [trials = 160, latency = 500] = process.argv.slice(2).map(Number);
const CONCURRENCY = 4;
if (!REDIS) throw new Error("This benchmark needs redis-server or valkey-server on the PATH.");
if (!(trials >= 1 && latency >= 0)) throw new Error("Give a number of trials, and a latency in milliseconds.");

const root = mkdtempSync(join(tmpdir(), "ratchet-bench-"));
const dist = resolve(".cache", `bench-workers-${process.pid}`);
const model = await mockModel(() => sleep(latency, "yes"), { record: false });
const redis = await startRedis();
const workers = [];

async function time(queue?: string, repeats = trials): Promise<number> {
  const began = performance.now();
  const { skills, spent } = await ratchet({ directory: root }).eval({ arms: ["alone"], repeats, queue });
  if (skills[0]?.arms.alone?.passed !== repeats || spent.calls !== repeats) throw new Error("A trial went astray.");
  return (performance.now() - began) / 1000;
}

try {
  execFileSync(process.execPath, ["scripts/build.mjs", dist, "--declaration", "false"]);
  write(root, {
    "ratchet.yaml": JSON.stringify({
      agent: { provider: "openai", model: "mock", baseUrl: model.url, loading: "inline" },
      concurrency: CONCURRENCY,
      budget: { calls: 1e6 },
      sandbox: "off",
    }),
    "skills/agree/SKILL.md": skillText("agree", "Say yes."),
    "suites/agree/cases.json": JSON.stringify([{ id: "one", input: "Well?", expected: "yes" }]),
  });
  const git = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"];
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Start"]]) {
    execFileSync("git", [...git, ...args], { cwd: root, stdio: "ignore" });
  }

  console.log(`${trials} trials on a mock model that answers in ${latency} ms; ${CONCURRENCY} at once in each place.`);
  console.log(`One machine (${cpus().length} cores), ${REDIS} on loopback, each row after a warm-up.\n`);
  await time(undefined, CONCURRENCY);
  const rows = [{ place: "local pool", count: 1, seconds: await time() }];
  for (const count of [1, 2, 4]) {
    const args = ["--concurrency", String(CONCURRENCY)];
    while (workers.length < count) workers.push(await startWorker(dist, redis.url, { args }));
    await time(redis.url, 2 * count * CONCURRENCY);
    rows.push({ place: count > 1 ? `${count} workers` : "1 worker", count, seconds: await time(redis.url) });
  }
  console.log("| place | speed against 1 worker | time against calls × latency ÷ concurrency |\n|---|---|---|");
  for (const { place, count, seconds } of rows) {
    const ideal = (trials * latency) / 1000 / (count * CONCURRENCY);
    console.log(`| ${place} | ${(rows[1].seconds / seconds).toFixed(2)} | ${(seconds / ideal).toFixed(2)} |`);
  }
} finally {
  await Promise.all(workers.map((worker) => worker.end("SIGTERM")));
  await Promise.all([redis.close(), model.close()]);
  for (const folder of [root, dist]) rmSync(folder, { recursive: true, force: true });
}
