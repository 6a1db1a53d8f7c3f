// Takes copies of real repositories through init, prepare and sweep, and counts how many of their own cases then gate on
// the agent's work. Every model is a mock, so this measures Ratchet's handling of real files and nothing of any model.
// Usage: npm run bench:prepare -- <repository>…
import { cpSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { recordsOf } from "../src/core/record.js";
import { type Case, MODEL_WRITTEN } from "../src/core/suite.js";
import { openProject } from "../src/project/project.js";
import { gatesOnWork, suiteOf } from "../src/setup/readiness.js";
import { trialsOf } from "../src/studies/runs.js";
import { sha256 } from "../src/util/hash.js";
import { judgeBy } from "../test/support/judge.js";
import { mockModel } from "../test/support/mock-model.js";
import { at } from "../test/support/repo.js";

const WANTED_SHARE = 0.8;
const BOUNDS = { maxCalls: 100_000, maxMinutes: 120 };

const wordsIn = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]{4,}/gu) ?? [];

/** A criterion is met where the work has half of its longer words. So another case's answer can fool it. */
const judge = judgeBy((criterion, { reply, files }) => {
  const seen = new Set(wordsIn([reply, ...Object.values(files)].join(" ")));
  const words = wordsIn(criterion);
  return 2 * words.filter((word) => seen.has(word)).length >= Math.max(1, words.length);
});

let drafts = 0;
/** It turns no prose into a script, and its new cases are not counted. */
function drafter({ input }): string {
  const answers = { good: "Written.", bad: "No.", goodFiles: [{ path: "out.md", content: "done" }] };
  if (input.includes("<criteria>")) return JSON.stringify({ ...answers, checks: [] });
  const request = `Write out.md: ${sha256(String(drafts++)).match(/.{8}/g)?.join(" ")}`;
  return JSON.stringify({ ...answers, input: request, checks: [{ kind: "contains", value: "done", file: "out.md" }] });
}

function answer(request) {
  if (request.system.startsWith("You write test cases")) return drafter(request);
  if (request.input.includes("The criteria:")) return judge(request);
  if (!request.tools?.length) return JSON.stringify({ giveUp: "A mock has no ideas." });
  const write = { name: "write_file", args: { path: "out.md", content: request.input } };
  return request.messages.length === 1 ? { toolCalls: [write] } : "I wrote out.md.";
}

/** Nothing from a stranger's repository is run here, so such a case counts against the share. */
function runsCode({ checks }: Case): boolean {
  return checks.some(({ kind }) => kind === "run" || kind === "module");
}

async function measure(source: string, url: string) {
  const repo = at(realpathSync(mkdtempSync(join(tmpdir(), "ratchet-bench-"))));
  try {
    cpSync(source, repo.root, { recursive: true, verbatimSymlinks: true });
    repo.git("init", "-q", "-b", "main");
    repo.signIn();
    repo.commit("As it is");
    await repo.api.init({ provider: "openai", model: "mock", baseUrl: url });
    const prepared = await repo.api.prepare({ yes: true, ...BOUNDS });
    repo.commit("Prepare");

    const before = await openProject(repo.root);
    const usable = before.skills.filter((_skill, index) => prepared.skills[index]?.cases.all);
    const suites = await Promise.all(usable.map((skill) => suiteOf(before, skill)));
    if (suites.some(({ settings }) => settings.tools.length + settings.mcp.length > 0))
      throw new Error(`${source} has a suite with tools of its own.`);
    const swept = usable.filter((_skill, index) => !suites[index]?.cases.some(runsCode));
    await repo.api.sweep({ skills: swept.map(({ path }) => path), repeats: 1, maxAttempts: 1, ...BOUNDS });
    // A sweep takes whole suites. The harmless cases of the others are run by name.
    for (const skill of usable.filter((each) => !swept.includes(each))) {
      const cases = suites[usable.indexOf(skill)]?.cases.filter((item) => !runsCode(item)).map(({ id }) => id);
      if (cases?.length) await repo.api.eval({ skills: [skill.path], cases, arms: ["alone"], repeats: 1, ...BOUNDS });
    }

    const project = await openProject(repo.root);
    const trials = recordsOf(project.ledger.records(), "run").flatMap(({ run }) => trialsOf(project, run));
    const decided = trials.filter(({ outcome }) => outcome === "pass" || outcome === "fail");
    const graded = new Set(decided.map((trial) => `${trial.skill} ${trial.case}`));
    const own = suites.flatMap((suite) =>
      suite.cases.filter(({ tags }) => !tags.includes(MODEL_WRITTEN)).map((item) => ({ suite, item })),
    );
    const able = own.filter(({ suite, item }) => gatesOnWork(project, suite, item));
    const gating = able.filter(({ suite, item }) => graded.has(`${suite.skill} ${item.id}`));
    return {
      skills: prepared.skills.length,
      ready: prepared.skills.filter(({ ready }) => ready).length,
      "own cases": own.length,
      "gate on the work": gating.length,
      share: Number((gating.length / own.length).toFixed(3)),
      "not run: commands": able.filter(({ item }) => runsCode(item)).length,
      "criteria dropped": prepared.skills.flatMap(({ failedCriteria }) => failedCriteria).length,
    };
  } finally {
    rmSync(repo.root, { recursive: true, force: true });
  }
}

const sources = process.argv.slice(2);
if (sources.length === 0) {
  console.error("Usage: npm run bench:prepare -- <repository>…");
  process.exit(2);
}
const mock = await mockModel(answer, { record: false });
const rows: Record<string, Awaited<ReturnType<typeof measure>>> = {};
for (const source of sources) rows[basename(source)] = await measure(source, mock.url);
await mock.close();
console.log("The agent, the judge and the drafter are mocks.");
console.table(rows);
process.exitCode = Object.values(rows).every(({ share }) => share >= WANTED_SHARE) ? 0 : 1;
