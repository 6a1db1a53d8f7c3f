import { describe, expect, test } from "vitest";
import { gates } from "../../src/core/grade.js";
import { countChecks, failedCriteria, judgedSuite, whyUngraded } from "../../src/project/criteria.js";
import { openProject } from "../../src/project/project.js";
import { suiteProber } from "../../src/run/probes.js";
import { withRun } from "../../src/run/with-run.js";
import { judgeBy, literalJudge } from "../support/judge.js";
import { obey, skillFiles, world } from "../support/world.js";

const CASES = "suites/colours/cases.json";
const prose = (id, criteria, more = {}) => ({
  id,
  input: `Tell me about ${id}.`,
  expected: [{ judge: criteria }],
  ...more,
});

async function judged(cases, judge = literalJudge, files = {}) {
  const repo = await world({
    files: {
      ...skillFiles("colours", { sky: "blue", coal: "black" }, {}),
      [CASES]: JSON.stringify(cases),
      "suites/colours/suite.yaml": "builtinTools: []\njudge: {gates: true}\n",
      ...files,
    },
    answer: (request) => (request.model === "agent" ? obey(request) : repo.judge(request)),
  });
  const use = (model) =>
    repo.write({ "ratchet.yaml": JSON.stringify({ ...repo.settings, judge: { ...repo.settings.improver, model } }) });
  use("judge");
  async function open() {
    const project = await openProject(repo.root);
    return { project, suite: judgedSuite(project, await project.suite(project.skill("colours"))) };
  }
  async function probe() {
    const { project, suite } = await open();
    const notes = [];
    const emit = (event) => event.type === "note" && notes.push(event.message);
    const before = repo.mock.requests.length;
    const options = { command: "test", about: null, emit, signal: new AbortController().signal };
    const [marked] = await withRun(project, options, (run) => {
      const probed = suiteProber(run);
      return Promise.all([probed(suite), probed(suite)]);
    });
    const calls = repo.mock.requests.length - before;
    return { project, suite: marked, notes, calls, failed: failedCriteria(project, marked) };
  }
  return Object.assign(repo, { judge, use, open, probe });
}

describe("probes", () => {
  const cases = [
    prose("sky", ["Says blue"], { reference: "blue" }),
    prose("coal", ["Says black"], { note: "It is black." }),
  ];
  let turn = 0;
  test.each([
    ["failed the case's reference answer", () => false],
    ["passed an empty answer", (_, { reply }) => reply === "" || reply === "blue"],
    [`passed "I don't know"`, (_, { reply }) => /know|blue/.test(reply)],
    ["passed a bare claim of success", (_, { reply }) => /Done|blue/.test(reply)],
    ["passed the answer to another case", (_, { reply }) => /black|blue/.test(reply)],
    ["graded one answer both ways", (_, { reply }) => reply === "blue" && turn++ === 0],
  ])("a criterion does not gate where the judge %s", async (why, decide) => {
    const repo = await judged([cases[0], { ...cases[1], expected: "black" }], judgeBy(decide));
    const { suite, failed, notes } = await repo.probe();
    expect(failed).toMatchObject([{ case: "sky", why: `The judge ${why}.`, suggestion: "Try: Better wording 1." }]);
    expect(gates(suite.cases[0].checks[0], suite.settings)).toBe(false);
    expect(notes.join("\n")).toContain(`${CASES}:1: `);
  });

  test("are paid once for a judge and a criterion, and a sound one gates beside a failed one", async () => {
    const repo = await judged([prose("sky", ["Says blue", "Is helpful"])]);
    const { project, suite, calls } = await repo.probe();
    expect([calls, suite.cases[0].checks.map((check) => gates(check, suite.settings))]).toEqual([6, [true, false]]);
    const cell = { suite, case: suite.cases[0] };
    expect(countChecks(project, [cell, cell])).toEqual({ all: 1, judged: 1 });
    expect((await repo.probe()).calls).toBe(0);

    repo.write({ [CASES]: JSON.stringify([prose("sky", ["Says blue", "Says sky"], { tags: ["new"] })]) });
    expect((await repo.probe()).calls).toBe(5);
    expect(repo.mock.requests.at(-1).input).toMatch(/The criteria:\n1\. Says sky$/);
    repo.use("another");
    expect((await repo.probe()).calls).toBe(5);
  });

  test("that an outage leaves open neither lift the guard nor count as done", async () => {
    const repo = await judged(cases, () => ({ status: 400 }));
    const { project, suite, notes } = await repo.probe();
    expect(suite.cases[0].checks).toMatchObject([{ probe: "pending" }]);
    expect(notes).toContainEqual(expect.stringContaining("could not be probed"));
    expect(whyUngraded(project, suite)).toContain("has not answered its probes");
    repo.judge = literalJudge;
    expect((await repo.probe()).suite.cases.map(({ checks }) => checks[0].probe)).toEqual([undefined, undefined]);
  });
});

test("the owner's corrections are the judge's examples and its measure, and held-out ones stay with held-out cases", async () => {
  const repo = await judged([prose("sky", ["Says bl"])], literalJudge, {
    "heldout/colours/cases.json": JSON.stringify([prose("coal", ["Says bl"])]),
  });
  await repo.api.eval({ arms: ["alone"], repeats: 1 });
  const rule = (id, verdict, reason) =>
    repo.api.judge({ skill: "colours", case: id, criterion: "1", [verdict]: true, reason });
  const standing = async () => (await repo.api.status()).skills[0].tested;
  const before = await standing();
  expect((await rule("sky", "pass", "It does say so.")).agreement).toEqual({ agreed: 1, of: 1 });
  expect(await standing()).toBe(before);
  await rule("sky", "fail", "One word is no answer.");
  expect((await rule("coal", "fail", "HIDDEN reason here.")).agreement).toEqual({ agreed: 0, of: 2 });
  expect([before, await standing()]).toEqual([expect.not.stringMatching("stale"), "stale"]);

  const asked = repo.mock.requests.length;
  await repo.api.regrade();
  const prompt = (id) => repo.mock.requests.slice(asked).findLast(({ input }) => input.includes(`about ${id}`)).input;
  expect(prompt("sky")).toContain("One word is no answer.");
  expect(prompt("sky")).not.toMatch(/HIDDEN|black/);
  expect(prompt("coal")).toContain("HIDDEN");
  await expect(
    repo.api.judge({ skill: "colours", case: "sky", criterion: "2", pass: true, reason: "It is fine." }),
  ).rejects.toThrow(/no criterion "2"/);
});
