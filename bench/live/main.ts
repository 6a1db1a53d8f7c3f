// Ratchet and GEPA on a real model. docs/method/benchmarks-live.md says how to run it. Stop it at any time: it goes on from there.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import type { RatchetEvent } from "../../src/index.js";
import { writeAtomic } from "../../src/util/files.js";
import { conclude, header, line } from "../gate/print.js";
import { countRight, measureGepa, measureRatchet, type Result } from "./compare.js";
import { keptIn } from "./proxy.js";
import { saveRecording } from "./recording.js";
import { startServer } from "./server.js";
import { loadTask, TASKS } from "./task.js";

const TARGET_POINTS = 10;

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a positive whole number.");
  return Number(text);
}

const command = new Command("npm run bench:live --")
  .option("--gguf <file>", "start llama-server on this model")
  .option("--server <program>", "llama.cpp's server", "llama-server")
  .option("--threads <n>", "for that server", count, 2)
  .option("--url <address>", "or use this OpenAI-compatible address")
  .option("--key-env <name>", "the variable that holds its key")
  .option("--model <name>", "the model to ask for", "SmolLM3-3B")
  .option("--large", "the model can drive tools, and may think before it answers")
  .option("--python <program>", "a Python that has gepa; without it, only Ratchet runs")
  .option("--data <folder>", "holds <task>.jsonl", "../shared/data")
  .option("--tasks <names...>", "which tasks", TASKS)
  .option("--seeds <n>", "how many", count, 1)
  .option("--calls <n>", "Ratchet's budget; GEPA gets as many as Ratchet used", count, 1000)
  .option("--state <folder>", "where answers and the resulting skills are kept", ".cache/live")
  .option("--record", "keep the first seed's nights for the replay test")
  .parse();
const options = command.opts();
if (!options.url === !options.gguf) command.error("Give either --gguf or --url.");
const apiKey = options.keyEnv && process.env[options.keyEnv];
if (options.keyEnv && !apiKey) command.error(`${options.keyEnv} is not set.`);
for (const file of options.tasks.map((name: string) => join(options.data, `${name}.jsonl`))) {
  if (!existsSync(file)) command.error(`There is no ${file}. Name the data's folder with --data.`);
}

const server = options.gguf && (await startServer(options.server, options.gguf, options.threads));
const folder = options.model.replace(/[^\w.-]+/g, "-");
const source = keptIn(join(options.state, "answers", folder), options.url ?? server.url, apiKey);

const rows: (string | number)[][] = [];
const misses: string[] = [];
try {
  for (const name of options.tasks) {
    const gains = new Map<string, number>();
    for (let seed = 1; seed <= options.seeds; seed++) {
      const { plain, tools } = await compare(name, seed);
      for (const [tool, result] of Object.entries(tools)) {
        const points = (100 * (countRight(result) - countRight(plain))) / plain.right.length;
        const broken = plain.right.filter((was, row) => was && !result.right[row]).length;
        const right = `${countRight(plain)} to ${countRight(result)} of ${plain.right.length}`;
        rows.push([name, seed, tool, right, points.toFixed(1), broken, result.calls, result.tokens]);
        gains.set(tool, (gains.get(tool) ?? 0) + points / options.seeds);
        writeAtomic(
          join(options.state, "skills", folder, `${name}-${seed}-${tool.replace(/\W+/g, "-")}.md`),
          result.body,
        );
      }
    }
    const [ours = 0, theirs = 0] = [gains.get("Ratchet, queued"), gains.get("GEPA")];
    if (ours < TARGET_POINTS) misses.push(`what was queued on ${name} gained under ${TARGET_POINTS} points`);
    if (gains.has("GEPA") && ours < theirs) misses.push(`what was queued on ${name} gained less than GEPA`);
  }
} finally {
  server?.close();
}
header("task", "seed", "tool", "test rows right", "points gained", "right to wrong", "calls", "tokens");
for (const row of rows) line(...row);
conclude(misses);

async function compare(name: string, seed: number): Promise<{ plain: Result; tools: Record<string, Result> }> {
  const task = loadTask(options.data, name, seed);
  const { model, calls, large } = options;
  const settings = { model, calls, seed, small: !large };
  const { results, answers } = await measureRatchet(task, source, settings, progress);
  const { plain, queued, offered } = results;
  if (options.record && seed === 1) {
    const right = { plain: countRight(plain), queued: countRight(queued), offered: countRight(offered) };
    saveRecording(task, { model, seed, calls, outcome: { calls: queued.calls, right } }, answers);
  }
  const gepa =
    options.python && (await measureGepa(task, source, { ...settings, calls: queued.calls }, options.python));
  const tools = { "Ratchet, queued": queued, "Ratchet, with its trade": offered };
  return { plain, tools: { ...tools, ...(gepa && { GEPA: gepa.results.best }) } };
}

function progress(event: RatchetEvent): void {
  if (["proposal", "verdict", "note"].includes(event.type)) console.error(JSON.stringify(event));
}
