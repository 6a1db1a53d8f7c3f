import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { folder } from "../support/builders.js";
import { at } from "../support/repo.js";
import { change, obey, rule, skillFiles, world } from "../support/world.js";

const TOPICS = { air: "sky", land: "grass", water: "sea" };
const THREE = Object.assign(
  {},
  ...Object.entries(TOPICS).map(([name, topic]) => skillFiles(name, { [topic]: "red" }, { [topic]: "right" })),
);

/** Mends whichever wrong rule the skill that it is shown still has. */
function mend({ input }) {
  const topic = /For (\w+) say red\./.exec(input)?.[1];
  return topic ? change(topic, "red", "right") : { giveUp: "No idea." };
}
const outcomes = ({ skills }) =>
  Object.fromEntries(skills.map(({ skill, outcome, skipped }) => [skill, skipped ?? outcome]));
const states = async (repo) => (await repo.api.queue()).candidates.map(({ state }) => state);

describe("a night", () => {
  test("queues three co-deployed fixes that can be adopted in a row, with no model call", async () => {
    const repo = await world({ files: THREE, proposals: mend });
    const { code, json } = await repo.run("sweep", "--markdown", ".ratchet/digest.md");
    expect([code, outcomes(json)]).toEqual([0, { air: "queued", land: "queued", water: "queued" }]);
    expect(json.together).toMatchObject([{ verdict: "held", candidates: { length: 3 } }]);
    expect(json.spent.calls).toBe(repo.mock.requests.length);
    expect(repo.read(".ratchet/digest.md")).toMatch(
      /Spent: .*## Queued\n\n- air \w{8}: ready to adopt.*got better: sky/s,
    );

    const calls = repo.mock.requests.length;
    expect(outcomes(await repo.api.sweep())).toEqual({ air: "unchanged", land: "unchanged", water: "unchanged" });
    for (const { id } of (await repo.api.queue()).candidates) await repo.api.adopt({ id, reason: "Good" });
    expect(repo.mock.requests).toHaveLength(calls);
    expect((await repo.api.eval({ arms: ["together"] })).skills.map(({ failing }) => failing)).toEqual([[], [], []]);
  });

  test("catches two fixes that conflict, and keeps the third covered", async () => {
    const answer = (request) =>
      request.system.includes(rule("sky", "right")) && request.system.includes(rule("sea", "right"))
        ? "confused"
        : obey(request);
    const repo = await world({ files: THREE, proposals: mend, answer });
    const { together } = await repo.api.sweep();
    expect(together.map(({ verdict }) => verdict)).toEqual(["held", "regressed"]);
    const candidates = (await repo.api.queue()).candidates.sort((a, b) => a.skill.localeCompare(b.skill));
    expect(candidates[2].notes.join(" ")).toContain(candidates[0].id);

    await repo.api.adopt({ id: candidates[0].id, reason: "Good" });
    await repo.api.adopt({ id: candidates[1].id, reason: "Good" });
    expect(await states(repo)).toEqual(["stale"]);
    await expect(repo.api.adopt({ id: candidates[2].id, reason: "Good" })).rejects.toThrow(/air has changed/);
  });

  test("lets a skill that was handed off rest until a binding changes or it is named", async () => {
    const repo = await world({ files: skillFiles("air", { sky: "grey" }, { sky: "right" }), proposals: mend });
    expect(outcomes(await repo.api.sweep())).toEqual({ air: "handoff" });
    expect(await repo.api.sweep()).toMatchObject({
      skills: [{ skipped: "resting", outcome: "handoff" }],
      spent: { calls: 0 },
    });
    expect(outcomes(await repo.api.sweep({ skills: ["air"] }))).toEqual({ air: "handoff" });
    repo.write(skillFiles("air", { sky: "red" }, { sky: "right" }));
    expect(outcomes(await repo.api.sweep())).toEqual({ air: "queued" });
  });

  test("goes on past a broken suite and a tool that cannot start", async () => {
    const files = {
      ...THREE,
      "suites/air/cases.json": "[{",
      "suites/land/suite.yaml": "mcp: [{ name: gone, command: [no-such-program] }]\n",
    };
    const repo = await world({ files, proposals: mend, config: { deployments: {} } });
    const { code, json } = await repo.run("sweep");
    expect([code, outcomes(json)]).toEqual([3, { air: "error", land: "error", water: "queued" }]);
    expect(json.skills.find(({ skill }) => skill === "air").handoff.reason).toContain("suites/air/cases.json:1");
  });

  test("spends first where failures are most, and never a call too many", async () => {
    const files = { ...THREE, ...skillFiles("water", { sea: "red", lake: "grey" }, { sea: "right", lake: "right" }) };
    const repo = await world({ files, proposals: mend, config: { deployments: {} } });
    await repo.api.eval({});
    repo.mock.requests.length = 0;
    const digest = await repo.api.sweep({ maxCalls: 30 });
    expect(repo.briefs()[0].input).toContain(rule("sea", "red"));
    expect(digest.stopped).toBe("calls");
    expect(repo.mock.requests.length).toBeLessThanOrEqual(30);

    const resumed = await repo.api.sweep({ resume: true });
    expect(outcomes(resumed)).toEqual({ air: "queued", land: "queued", water: "queued" });
    expect(resumed.spent.calls).toBe(repo.mock.requests.length);
  });

  test("begins no baseline that it cannot finish, and estimates without a call", async () => {
    const repo = await world({ files: THREE, proposals: mend });
    expect((await repo.api.sweep({ dryRun: true })).trials.least).toBe(18);
    const { code, json } = await repo.run("sweep", "--max-calls", "5");
    expect([code, outcomes(json)]).toEqual([0, { air: "budget", land: "budget", water: "budget" }]);
    expect(repo.mock.requests).toEqual([]);
  });

  test("reports a skill that drifted, and what changed", async () => {
    const repo = await world({ files: skillFiles("air", { sky: "right" }, { sky: "right" }), proposals: mend });
    await repo.api.sweep();
    repo.answer = () => "different";
    expect((await repo.api.sweep({ model: "newer" })).drifted).toMatchObject([
      { skill: "air", cases: ["sky"], moved: [{ binding: "model" }] },
    ]);
  });

  test("cannot be trampled by a second one", async () => {
    let release;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    const repo = await world({ files: THREE, proposals: mend, answer: (request) => held.then(() => obey(request)) });
    const first = repo.api.sweep();
    await expect.poll(() => repo.trials().length, { timeout: 60_000 }).toBeGreaterThan(0);
    const second = await repo.run("sweep");
    await expect(repo.api.improve({ skill: "air" })).rejects.toThrow(/Another Ratchet process/);
    release();
    expect([second.code, second.json.error.message]).toEqual([
      3,
      expect.stringMatching(/Another Ratchet process is sweeping/),
    ]);
    expect(Object.values(outcomes(await first))).toEqual(["queued", "queued", "queued"]);
  });
});

test("a sweep in one clone is adopted in another, and both clones' records merge with plain git", async () => {
  const night = await world({ files: THREE, proposals: mend });
  const bare = folder();
  execFileSync("git", ["init", "-q", "--bare", "-b", "main", bare]);
  night.git("remote", "add", "origin", bare);
  night.git("push", "-qu", "origin", "main");
  const morning = at(folder());
  morning.git("clone", "-q", bare, ".");
  morning.signIn();

  await night.api.sweep();
  night.commit("Night");
  night.git("push", "-q");
  await morning.api.eval({ skills: ["air"] });
  morning.commit("Morning");
  morning.git("pull", "-q", "--no-rebase", "--no-edit");

  expect(await states(morning)).toEqual(["queued", "queued", "queued"]);
  const [first, second] = (await morning.api.queue()).candidates;
  expect(Object.keys((await morning.api.show({ id: first.id, transcripts: true })).transcripts).length).toBeGreaterThan(
    1,
  );
  await morning.api.adopt({ id: first.id, reason: "Good" });
  await morning.api.reject({ id: second.id, reason: "No" });
  morning.git("push", "-q");

  await night.api.eval({ skills: ["air"] });
  night.commit("Later");
  night.git("pull", "-q", "--rebase");
  expect((await night.api.queue({ all: true })).candidates.map(({ state }) => state)).toEqual([
    "adopted",
    "rejected",
    "queued",
  ]);
  expect(await night.api.ledgerVerify()).toMatchObject({ ok: true, findings: [] });
});
