import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { skillText } from "../support/builders.js";
import { COLOURS, caseOf, obey, skillFiles, world } from "../support/world.js";

const SOUND = skillFiles("colours", { sky: "blue" }, { sky: "blue" });
const withCases = (cases) => ({ ...SOUND, "suites/colours/cases.json": JSON.stringify(cases) });
const down = () => ({ status: 500, headers: { "retry-after": "0" } });

test("prints each case in each arm, the lift and the cost, and exits 1 on a failing case", async () => {
  const repo = await world();
  const { code, stdout, stderr } = await repo.text("eval");
  expect(code).toBe(1);
  expect(stdout).toMatch(/case +without +alone\nsky +0\/3 +0\/3\ngrass +0\/3 +3\/3\n/);
  expect(stdout).toMatch(/hidden-coal +0\/3 +3\/3 +held out/);
  expect(stdout).toMatch(/alone +60% \(36 to 80%\) +0% +\d+ +\$0\.0/);
  expect(stdout).toContain("Lift over no skill: +60 points.");
  expect(stderr).toContain("30 trials");
});

test("every repeat is a request of its own, each time", async () => {
  const repo = await world({ files: SOUND });
  for (const total of [5, 10]) {
    const { skills } = await repo.api.eval({ arms: ["alone"], repeats: 5 });
    expect(skills[0].arms).toMatchObject({ alone: { passed: 5, failed: 0, errors: 0, ungraded: 0, mean: 1, sd: 0 } });
    expect(repo.trials()).toHaveLength(total);
  }
});

test("runs cases in a fixed order, a whole round at a time", async () => {
  const repo = await world();
  await repo.api.eval({ arms: ["alone"], repeats: 2, concurrency: 1 });
  const round = ["sky", "grass", "snow", "hidden-sky", "hidden-coal"];
  expect(repo.trials().map(({ input }) => /, (.*)\.$/.exec(input)[1])).toEqual([...round, ...round]);
});

test("gives the spread from one repeat to the next", async () => {
  let count = 0;
  const repo = await world({ files: SOUND, answer: () => (count++ % 2 ? "blue" : "red") });
  const { skills } = await repo.api.eval({ arms: ["alone"], repeats: 4 });
  expect(skills[0].arms.alone.mean).toBe(0.5);
  expect(skills[0].arms.alone.sd).toBeCloseTo(Math.sqrt(1 / 3));
});

test("an outage is an error, never a should-not-apply case that passed", async () => {
  const files = withCases([
    { id: "other", input: "Add 2 and 2.", applies: false, expected: [{ "not-contains": "blue" }] },
  ]);
  const repo = await world({ files, answer: down, agent: { loading: "on-demand" } });
  const { code, json } = await repo.run("eval", "--arms", "alone");
  expect(code).toBe(3);
  expect(json.skills[0].arms.alone).toMatchObject({ passed: 0, failed: 0, errors: 3, mean: null });

  repo.answer = () => "4";
  const resumed = await repo.api.eval({ arms: ["alone"], resume: true });
  expect(resumed.skills[0].arms.alone).toMatchObject({ passed: 3, errors: 0 });
});

test("a provider that stays down ends the run early", async () => {
  const repo = await world({ files: SOUND, answer: () => ({ status: 400 }) });
  expect(await repo.api.eval({ repeats: 500 })).toMatchObject({ stopped: "outage", skills: [{ complete: false }] });
  expect(repo.trials().length).toBeLessThan(60);
});

test("a refused key stops at once, is named, and leaves no record", async () => {
  const repo = await world({ answer: () => ({ status: 401, body: { error: { message: "Bad key" } } }) });
  const { code, json } = await repo.run("eval", "--concurrency", "1");
  expect(code).toBe(2);
  expect(json.error.message).toMatch(/401/);
  expect(repo.trials()).toHaveLength(1);
  expect(existsSync(join(repo.root, "ledger"))).toBe(false);
});

test("a case with no checks is ungraded, and that is no pass", async () => {
  const repo = await world({ files: withCases([{ id: "bare", input: "Hello." }]) });
  const { code, json } = await repo.run("eval");
  expect(code).toBe(3);
  expect(json.skills[0].arms.alone).toMatchObject({ passed: 0, ungraded: 3, mean: null });
  await expect(repo.api.improve({ skill: "colours" })).rejects.toThrow(/can pass or fail/);
});

test("says first that prose will go ungraded, and names a check on a skill that no arm has", async () => {
  const repo = await world({
    files: withCases([{ id: "prose", input: "Hello.", expected: [{ judge: "It is kind" }] }]),
  });
  expect((await repo.run("eval")).stderr).toMatch(/^warning: colours has no scripted check/);
  repo.write(withCases([{ id: "slip", input: "Hello.", expected: ["unsure", { "skill-used": "colors" }] }]));
  expect((await repo.api.eval()).skills[0].notes[0]).toMatch(
    /cases.json:1: No arm has a skill "colors".*Did you mean "colours"/,
  );
});

test("template syntax in a skill and an input is sent unchanged", async () => {
  const odd = "{{ .Values.x }} {# note $& $$";
  const repo = await world({
    files: {
      ...withCases([{ id: "odd", input: odd, expected: "x" }]),
      "skills/colours/SKILL.md": skillText("colours", odd),
    },
  });
  await repo.api.eval({ arms: ["alone"], repeats: 1 });
  expect(repo.trials()[0].input).toBe(odd);
  expect(repo.trials()[0].system).toContain(odd);
});

test("reading a skill that holds the expected word is no pass, and its own eval file is never seen", async () => {
  const answer = ({ messages }) => {
    const steps = [
      { name: "load_skill", args: { name: "colours" } },
      { name: "read_skill_file", args: { name: "colours", path: "evals/evals.json" } },
    ];
    const next = steps[messages.filter((message) => message.role === "tool").length];
    return next ? { toolCalls: [next] } : "Done.";
  };
  const evals = { evals: [{ id: "inner", prompt: "Say it.", assertions: ["Says SECRET-ANSWER"] }] };
  const files = {
    ...withCases([{ id: "sky", input: "The sky?", expected: "blue" }]),
    "skills/colours/evals/evals.json": JSON.stringify(evals),
    "skills/colours/notes.md": "More.",
  };
  const repo = await world({ files, answer, agent: { loading: "on-demand" } });
  const { skills } = await repo.api.eval({ arms: ["alone"], cases: ["sky"], repeats: 1 });
  expect(skills[0].cells).toMatchObject([{ passed: 0, failed: 1, loaded: 1 }]);
  const sent = JSON.stringify(repo.trials().at(-1).messages);
  expect(sent).toContain("say blue");
  expect(sent).not.toContain("SECRET-ANSWER");
});

test("tells installed together from loaded together, and lists false triggers", async () => {
  const answer = ({ messages, tools, input }) => {
    const loaded = messages.find((message) => message.role === "tool");
    if (loaded || !tools.includes("load_skill")) return obey({ system: loaded?.text ?? "", input });
    return { toolCalls: [{ name: "load_skill", args: { name: "colours" } }] };
  };
  const cases = [caseOf("sky", "sky", "blue"), { id: "sum", input: "Add 2 and 2.", applies: false }];
  const repo = await world({
    files: { ...withCases(cases), ...skillFiles("art", { sea: "teal" }, { sea: "teal" }) },
    answer,
    agent: { loading: "on-demand" },
  });
  const [skill] = (await repo.api.eval({ skills: ["colours"] })).skills;
  expect(Object.keys(skill.arms)).toEqual(["without", "alone", "together"]);
  expect(skill.triggers).toEqual({ precision: 0.5, recall: 1, falsePositives: ["sum"], missed: [] });
  expect(skill.failing).toEqual(["sum"]);
  expect(skill.notes.join(" ")).toMatch(/installed with art, but they were never loaded together/);
});

test("a dry run calls nothing, and later uses what the last run cost", async () => {
  const repo = await world({ files: COLOURS });
  expect(await repo.api.eval({ dryRun: true, maxCalls: 29 })).toMatchObject({
    trials: { least: 30, most: 30 },
    fits: false,
  });
  expect(repo.mock.requests).toEqual([]);
  const { spent } = await repo.api.eval();
  expect((await repo.api.eval({ dryRun: true })).usd.least).toBeCloseTo(spent.usd, 4);
});

test("a model with no price runs with a warning, and its cost is unknown", async () => {
  const repo = await world({ files: SOUND, config: { prices: {} } });
  const { code, json, stderr } = await repo.run("eval");
  expect([code, json.spent.usd]).toEqual([0, null]);
  expect(stderr.match(/has no price/g)).toHaveLength(1);
});
