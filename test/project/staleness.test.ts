import { describe, expect, test } from "vitest";
import { repository } from "../support/repo.js";
import { COLOURS, change, obey, rule, skillFiles, world } from "../support/world.js";

const TWO = {
  ...skillFiles("air", { sky: "red" }, { sky: "right" }),
  ...skillFiles("water", { sea: "red" }, { sea: "right" }),
};
const STACKED = { ...TWO, ...skillFiles("air", { sky: "red", fog: "red" }, { sky: "right", fog: "right" }) };

function mend({ input }) {
  const topic = /For (\w+) say red\./.exec(input)?.[1];
  return topic ? change(topic, "red", "right") : { giveUp: "No idea." };
}
const clashing = (a, b) => (request) =>
  [a, b].every((topic) => request.system.includes(rule(topic, "right"))) ? "confused" : obey(request);
const queueOf = async (repo, skill) => (await repo.api.queue({ skill })).candidates;
const statesOf = async (repo, skill) => (await queueOf(repo, skill)).map(({ state }) => state);
const adoptFirst = async (repo, skill) => repo.api.adopt({ id: (await queueOf(repo, skill))[0].id, reason: "Good" });

describe("a joint guard", () => {
  test("does not cover a change that was stacked on later", async () => {
    const repo = await world({ files: STACKED, proposals: mend });
    await repo.api.sweep({ maxAttempts: 1 });
    await repo.api.improve({ skill: "air" });
    await adoptFirst(repo, "water");
    expect(await statesOf(repo, "air")).toEqual(["queued", "stale"]);
  });

  test("does not cover a stack that conflicts", async () => {
    const repo = await world({ files: STACKED, proposals: mend, answer: clashing("fog", "sea") });
    expect((await repo.api.sweep()).together.map(({ verdict }) => verdict)).toEqual(["regressed"]);
    await adoptFirst(repo, "water");
    expect(await statesOf(repo, "air")).toEqual(["stale", "stale"]);
  });

  test("covers a neighbour's whole stack, and not the part of it that was never run", async () => {
    const files = { ...STACKED, ...skillFiles("water", { sea: "red", bay: "red" }, { sea: "right", bay: "right" }) };
    const repo = await world({ files, proposals: mend });
    await repo.api.sweep();
    for (const state of ["stale", "queued"]) {
      await adoptFirst(repo, "water");
      expect(await statesOf(repo, "air")).toEqual([state, state]);
    }
  });

  test("is taken again after a retest on another model", async () => {
    const repo = await world({ files: TWO, proposals: mend });
    await repo.api.sweep();
    repo.write({
      "ratchet.yaml": JSON.stringify({ ...repo.settings, agent: { ...repo.settings.agent, model: "newer" } }),
    });
    repo.answer = clashing("sky", "sea");
    for (const { id } of await queueOf(repo)) await repo.api.retest({ id });
    expect((await repo.api.sweep()).together).toMatchObject([{ verdict: "regressed" }]);
    await adoptFirst(repo, "water");
    expect(await statesOf(repo, "air")).toEqual(["stale"]);
  });
});

describe("trying again", () => {
  const edit = (repo, from, to) =>
    repo.write({ "draft/SKILL.md": repo.read("skills/colours/SKILL.md").replace(from, to) });
  const draft = { skill: "colours", from: "draft" };

  test("does not wash out a confirmed loss until a binding moves", async () => {
    const answer = (request) =>
      request.system.includes(rule("sky", "blue")) && request.input.includes("snow") ? "grey" : obey(request);
    const repo = await world({ answer });
    edit(repo, rule("sky", "green"), rule("sky", "blue"));
    const { id, verdict } = await repo.api.propose(draft);
    repo.answer = obey;
    expect([verdict, await repo.api.retest({ id })]).toMatchObject(["regressed", { verdict, spent: { calls: 0 } }]);
    expect((await repo.api.retest({ id, model: "newer" })).verdict).toBe("improved");
  });

  test("does not buy a gain on held-out cases", async () => {
    const answer = (request) => (request.input.includes("hidden-sky") ? "green" : obey(request));
    const repo = await world({ answer, config: { gate: { requireHeldoutGain: true } } });
    edit(repo, rule("sky", "green"), rule("sky", "blue"));
    const { id } = await repo.api.propose(draft);
    expect(await repo.api.retest({ id })).toMatchObject({ verdict: "no-gain", spent: { calls: 0 } });
  });

  test("under other bindings raises the bar, though the id is the same", async () => {
    const repo = await world({ config: { budget: { attempts: 1 } } });
    edit(repo, rule("sky", "green"), rule("sky", "blue"));
    const { id } = await repo.api.propose(draft);
    for (const model of ["second", "third"]) await repo.api.retest({ id, model });
    expect((await repo.api.show({ id })).proof.threshold).toBeCloseTo(9 / (0.6 * 0.05));
  });

  test("with --resume never bets twice on pairs that a retest went on from", async () => {
    const repo = await world();
    edit(repo, rule("sky", "green"), rule("sky", "blue"));
    const { id } = await repo.api.propose({ ...draft, maxCalls: 22 });
    await repo.api.retest({ id, maxCalls: 2 });
    expect(await repo.api.show({ id })).toMatchObject({
      verdict: "inconclusive",
      proof: { pairs: expect.any(Number) },
    });
    await repo.api.propose({ ...draft, resume: true });
    const verdicts = (await repo.api.log()).records.filter(({ type }) => type === "verdict");
    expect(new Set(verdicts.map(({ run }) => run)).size).toBe(3);
  });
});

test("a script that the agent's command names inside an argument is bound", async () => {
  const repo = repository(COLOURS);
  const agent = { provider: "command", command: ["sh", "-c", `node ${repo.root}/agent.mjs`] };
  repo.write({ "ratchet.yaml": JSON.stringify({ agent, sandbox: "off" }) });
  const agentOf = async () => {
    await repo.api.eval({ arms: ["alone"], cases: ["sky"], repeats: 1 });
    return (await repo.api.log()).records.at(-1).agent;
  };
  repo.write({ "agent.mjs": 'console.log("blue")' });
  const before = await agentOf();
  repo.write({ "agent.mjs": 'console.log("red")' });
  expect(await agentOf()).not.toBe(before);
});
