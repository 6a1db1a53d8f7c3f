// Loads suites at and past the stated limits, each in a process with a heap of 1 GB.
// Usage: npm run bench:limits -- [part of a name]
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readSkill } from "../src/skill/load.js";
import { loadSuite } from "../src/suite/load.js";
import { RatchetError } from "../src/util/errors.js";
import { writeAtomic } from "../src/util/files.js";
import { oneLine } from "../src/util/text.js";

type Suite = Record<string, string>;

const MB = 2 ** 20;
const fill = (piece: string, megabytes = 7.8): string => piece.repeat(Math.floor((megabytes * MB) / piece.length));
const times = (count: number, item: (n: number) => string): string =>
  Array.from({ length: count }, (_, n) => item(n)).join("");
const yaml = (text: string): Suite => ({ "suites/a/c.yaml": text });
const json = (text: string): Suite => ({ "suites/a/c.json": text });
const csv = (text: string): Suite => ({ "suites/a/c.csv": `input,expected\n${text}` });

/** Thirty words from a small vocabulary, so that no word is rare: the hard case for finding near twins. */
function question(n: number): string {
  let state = n + 1;
  return times(30, () => {
    state = Math.imul(state ^ (state >>> 15), 2654435761) + 12345;
    return `${((state >>> 8) % 500).toString(26).replace(/\d/g, (digit) => "qrstuvwxyz".charAt(Number(digit)))} `;
  }).trim();
}

function sets(count: number, ending: "yaml" | "jsonl" | "csv"): Suite {
  const row = {
    yaml: (n: number) => `- id: c${n}\n  input: ${question(n)}\n  expected:\n    - contains: a${n}\n    - regex: b+\n`,
    jsonl: (n: number) => `${JSON.stringify({ id: `c${n}`, input: question(n), expected: `a${n}` })}\n`,
    csv: (n: number) => `${n % count === 0 ? "id,input,expected\n" : ""}c${n},${question(n)},a${n}\n`,
  }[ending];
  return {
    [`suites/a/c.${ending}`]: times(count, row),
    [`heldout/a/c.${ending}`]: times(count, (n) => row(count + n)),
  };
}

const INPUTS: Record<string, () => Suite> = {
  ...Object.fromEntries(
    (["yaml", "jsonl", "csv"] as const).flatMap((ending) =>
      [2500, 10_000].map((count) => [`cases: ${count} in each set, ${ending}`, () => sets(count, ending)]),
    ),
  ),
  "past: 9 MB": () => yaml(fill("#", 9)),
  "past: YAML list of numbers": () => yaml(fill("- 1\n")),
  "past: YAML flow list of numbers": () => yaml(`[${fill("1,")}]`),
  "past: YAML of empty lines": () => yaml(fill("\n")),
  "past: YAML nesting": () => yaml(fill("[", 0.9)),
  "past: JSON list of numbers": () => json(`[${fill("1,")}1]`),
  "past: JSON list of objects": () => json(`[${fill('{"a":1},')}1]`),
  "past: JSONL of numbers": () => ({ "suites/a/c.jsonl": fill("1\n") }),
  "past: CSV of short rows": () => csv(fill("a\n")),
  "past: evals.json of short prompts": () => ({
    "skills/a/evals/evals.json": `[${times(400_000, (n) => `{"prompt":"${n}"},`)}1]`,
  }),
  "within: YAML flow list of numbers": () => yaml(`[${"1,".repeat(490_000)}]`),
  "within: YAML list of nothing": () => yaml("-\n".repeat(490_000)),
  "within: YAML of errors": () => yaml(`[${",".repeat(990_000)}]`),
  "within: YAML of documents": () => yaml("---\n".repeat(490_000)),
  "within: one case with wrong checks": () => json(`[{"input":"a","expected":[${"null,".repeat(99_000)}null]}]`),
  "within: YAML of empty pairs": () => yaml(`[${"?,".repeat(490_000)}]`),
  "within: one case with many fixtures": () =>
    yaml(`- input: a\n  files:\n${times(9000, (n) => `    f${n}: { content: a }\n`)}`),
  "within: one long line": () => yaml(`- input: ${fill("a ")}`),
  "within: CSV of commas": () => csv(fill(",")),
  "within: CSV of empty lines": () => csv(`a,b${fill("\n")}`),
  "within: CSV of quoted line ends": () => csv(times(40_000, (n) => `"""a\n${n}",b\n`)),
};

async function load(root: string): Promise<void> {
  const before = process.cpuUsage();
  const result = await loadSuite(root, readSkill(root, "skills/a")).then(
    (suite) => `${suite?.cases.length} cases`,
    (error) => (error instanceof RatchetError ? oneLine(error.problem, 60) : Promise.reject(error)),
  );
  const { user, system } = process.cpuUsage(before);
  const peak = Math.round(process.resourceUsage().maxRSS / 1024);
  console.log(`${((user + system) / 1e6).toFixed(2).padStart(5)} s CPU ${String(peak).padStart(5)} MB  ${result}`);
}

const [wanted = "", root] = process.argv.slice(2);
if (root) await load(root);
let previous = 0;
for (const [name, make] of Object.entries(INPUTS).filter(([name]) => !root && name.includes(wanted))) {
  const folder = mkdtempSync(join(tmpdir(), "ratchet-limits-"));
  const files = { "skills/a/SKILL.md": "---\nname: a\ndescription: A.\n---\nDo.\n", ...make() };
  for (const [path, text] of Object.entries(files)) writeAtomic(join(folder, path), text);
  const args = ["--max-old-space-size=1024", ...process.execArgv, fileURLToPath(import.meta.url), name, folder];
  const { status, signal, stdout } = spawnSync(process.execPath, args, { encoding: "utf8", timeout: 90_000 });
  const seconds = Number.parseFloat(stdout);
  const growth =
    previous && name.startsWith("cases: 10000") ? `, ${(seconds / previous).toFixed(1)}x the time for 4x` : "";
  previous = name.startsWith("cases: 2500") ? seconds : 0;
  console.log(name.padEnd(40), status === 0 ? stdout.trimEnd() + growth : `CRASHED (${signal ?? status})`);
  if (status !== 0) process.exitCode = 1;
  rmSync(folder, { recursive: true });
}
