import { expect, test } from "vitest";
import { perform } from "../../src/ops/perform.js";
import { operation } from "../../src/ops/prepare.js";
import { sha256 } from "../../src/util/hash.js";
import { ownFiles, suiteOf } from "../cases/support.js";
import { skillText } from "../support/builders.js";
import { literalJudge } from "../support/judge.js";
import { world } from "../support/world.js";

const TOPICS = ["rack", "cable", "switch", "router", "site", "vlan"];
const FILES = {
  "skills/colours/SKILL.md": skillText("colours", "Write each schema to a file."),
  "skills/colours/evals/evals.json": JSON.stringify({
    evals: TOPICS.map((topic, id) => ({
      id,
      prompt: `Model a ${topic} in ${topic}.yml.`,
      assertions: topic === "site" ? ["Is helpful"] : [`Writes ${topic}`, "Says saved"],
    })),
  }),
};

/** One mock is the drafter and the judge. It can script only the criterion about the rack. */
async function unprepared(files = {}) {
  let count = 0;
  const proposals = (request) => {
    if (!request.system.includes("test cases")) return literalJudge(request);
    const rack = { criterion: 1, kind: "contains", value: "rack", file: "rack.yml" };
    const answers = { good: "Blue.", bad: "Green." };
    if (request.input.includes("<criteria>")) {
      const checks = request.input.includes("rack.yml") ? [rack] : [];
      return JSON.stringify({ ...answers, goodFiles: [{ path: "rack.yml", content: "rack" }], checks });
    }
    const input = sha256(`${count++}`).match(/.{16}/g).join(" ");
    return JSON.stringify({ input, ...answers, checks: [{ kind: "contains", value: "blue" }] });
  };
  return world({ files: { ...FILES, ...files }, proposals, config: { concurrency: 1 } });
}

test("takes a skill with prose evals to a suite that gates, for what it said, and does nothing twice", async () => {
  const repo = await unprepared();
  repo.write({ "ratchet.yaml": `# Mine.\r\n${JSON.stringify(repo.settings)}\r\n` });
  const estimate = await repo.api.prepare({ dryRun: true, cases: 6 });
  const { skills, judge, night, spent } = await repo.api.prepare({ yes: true, cases: 6 });
  expect(skills).toMatchObject([
    {
      ready: true,
      done: { imported: 6, converted: 1, drafted: 3, heldOut: 2 },
      cases: { all: 9, gating: 6, shouldNotApply: 2, modelWritten: 3 },
      checks: { judged: 9, scripted: 2, modelWritten: 2 },
      failedCriteria: [{ case: "eval-4", suggestion: "Try: Better wording 1." }],
      missing: [],
    },
  ]);
  expect([judge, night.usd.least > 0]).toEqual(["improver", true]);
  expect(spent.calls).toBeLessThanOrEqual(estimate.calls.most);
  expect(spent.calls).toBeGreaterThan(estimate.calls.least * 0.8);
  expect(repo.read("ratchet.yaml")).toMatch(/^# Mine\.\r\n/);
  expect(repo.read("skills/colours/evals/evals.json")).toBe(FILES["skills/colours/evals/evals.json"]);
  expect((await suiteOf(repo)).settings.judgeGates).toBe(true);

  const before = ownFiles(repo.root);
  const again = await repo.text("prepare", "--cases", "6");
  expect([again.code, repo.mock.requests.length]).toEqual([0, spent.calls]);
  expect(ownFiles(repo.root)).toEqual(before);
  expect(again.stdout).toMatch(
    /^1 of 1 skill can be improved tonight[\s\S]*Is helpful[\s\S]*A night takes[\s\S]*ratchet sweep/,
  );
});

test("shows its cost and asks once, and without a yes it writes and spends nothing", async () => {
  const repo = await unprepared();
  const before = ownFiles(repo.root);
  await expect(repo.api.prepare()).rejects.toThrow(/name improver as the judge[\s\S]*\d+ calls \(\$[\s\S]*--yes/);
  const questions = [];
  const asking = (answer) =>
    perform(
      operation,
      { cases: 0 },
      {
        directory: repo.root,
        emit() {},
        signal: new AbortController().signal,
        confirm: async (text) => questions.push(text) && answer,
      },
    );
  await expect(asking(false)).rejects.toMatchObject({ kind: "refused" });
  expect([ownFiles(repo.root), repo.mock.requests]).toEqual([before, []]);
  expect((await asking(true)).exitCode).toBe(0);
  expect(questions).toHaveLength(2);
});

test("keeps the owner's choice that the judge does not gate, and a broken suite stops no other skill", async () => {
  const repo = await unprepared({
    "suites/colours/suite.yaml": "judge: {gates: false}\n",
    "skills/broken/SKILL.md": skillText("broken", "Be brief."),
    "suites/broken/cases.yaml": "- {input: Hi, expeted: x}\n",
  });
  const { code, json } = await repo.run("prepare", "--yes", "--cases", "4");
  expect([code, json.judge]).toEqual([1, null]);
  expect(json.skills).toMatchObject([
    { name: "broken", ready: false, missing: [expect.stringContaining("cases.yaml:1")] },
    { ready: true, checks: { judged: 0 }, missing: [expect.stringContaining("a judge that gates")] },
  ]);
});

test("names a judge only once prose is left for one, and again if the config loses it", async () => {
  const evals = [{ prompt: "Model a rack in rack.yml.", assertions: ["Writes rack"] }, { prompt: "Say hello." }];
  const repo = await unprepared({ "skills/colours/evals/evals.json": JSON.stringify({ evals }) });
  const config = repo.read("ratchet.yaml");
  const prepare = () => repo.api.prepare({ yes: true, cases: 0 });
  const { judge, skills } = await prepare();
  expect([judge, repo.read("ratchet.yaml")]).toEqual([null, config]);
  expect(skills[0].missing).toContain("checks for 1 case with none");

  repo.write({ "suites/colours/more.yaml": "- {input: Save it., expected: [{judge: Says saved}]}\n" });
  expect((await prepare()).judge).toBe("improver");
  repo.write({ "ratchet.yaml": config });
  expect(await prepare()).toMatchObject({ judge: "improver", spent: { calls: 0 } });
});

test("a name that two folders share costs nothing, until the owner chooses one", async () => {
  const repo = await unprepared({ "skills/old/SKILL.md": FILES["skills/colours/SKILL.md"] });
  const { skills, spent } = await repo.api.prepare();
  expect([skills[0].missing[0], spent.calls]).toEqual([expect.stringContaining("More than one"), 0]);
  expect((await repo.api.prepare({ skills: ["skills/colours"], yes: true, cases: 1 })).skills[0].ready).toBe(true);
});

test("a budget that runs out is said, and the next run pays only for the rest", async () => {
  const [whole, cut] = [await unprepared(), await unprepared()];
  const { spent } = await whole.api.prepare({ yes: true, cases: 0 });
  const first = await cut.api.prepare({ yes: true, cases: 0, maxCalls: 16 });
  expect([operation.exitCode(first), first.stopped, first.skills[0].ready]).toEqual([3, "calls", false]);
  const second = await cut.api.prepare({ yes: true, cases: 0 });
  expect([second.skills[0].ready, second.spent.calls]).toEqual([true, spent.calls - 16]);
});
