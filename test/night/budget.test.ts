import { describe, expect, test } from "vitest";
import { skillText } from "../support/builders.js";
import { change, obey, rule, rules, skillFiles, world } from "../support/world.js";
import { freshClone, library, mend, waiting } from "./support.js";

const callsOf = async (repo, work) => {
  const before = repo.mock.requests.length;
  await work();
  return repo.mock.requests.length - before;
};
const skillsIn = async ({ api }) => (await api.queue()).candidates.filter(({ state }) => state === "queued").length;

describe("a measurement is bought once", () => {
  test("improve after eval runs the active skill only in the proof", async () => {
    const repo = await world();
    await repo.api.eval({});
    const before = repo.trials().length;
    expect((await repo.api.improve({ skill: "colours" })).outcome).toBe("queued");
    const later = repo.trials().slice(before);
    const active = later.filter(({ system }) => system.includes(rule("sky", "green")));
    expect(new Set(active.map(({ input }) => input))).toEqual(new Set(["Tell me about sky, sky."]));
    expect(active.length).toBeGreaterThanOrEqual(4);
    expect(later.filter(({ system }) => !system.includes("For sky"))).toEqual([]);
  });

  test("the no-skill arm outlives a change to the skill", async () => {
    const repo = await world();
    const bare = () => repo.trials().filter(({ system }) => !system.includes("For sky")).length;
    await repo.api.improve({ skill: "colours" });
    const paid = bare();
    repo.write({ "skills/colours/SKILL.md": `${repo.read("skills/colours/SKILL.md")}\nBe brief.\n` });
    repo.proposals = [change("sky", "green", "blue")];
    expect((await repo.api.improve({ skill: "colours" })).outcome).toBe("queued");
    expect([paid > 0, bare()]).toEqual([true, paid]);
  });
});

describe("nights add up", () => {
  const atACent = (files) =>
    world({
      files,
      proposals: (request) => ({ text: JSON.stringify(mend(request)), usage: { input: 10_000, output: 0 } }),
      answer: (request) => ({ text: obey(request), usage: { input: 10_000, output: 0 } }),
    });

  test("a stack that was searched goes on in a fresh clone, under its id and with no new proposal", async () => {
    const repo = await world();
    const cut = await repo.api.sweep({ maxCalls: 22 });
    expect(cut.summary).toMatch(/Nothing new was queued: the budget ended.* would have been enough/);
    const [{ id, verdict }] = cut.skills[0].candidates;
    const clone = freshClone(repo);
    await clone.api.sweep();
    expect([verdict, await waiting(clone), repo.briefs().length]).toEqual(["inconclusive", [[id, "queued"]], 1]);
  });

  test("20 skills at a cent a call and $5: something is queued in two nights, and every skill in time", async () => {
    const repo = await atACent(library(20, 4));
    const queued = [];
    for (let clone = repo; queued.at(-1) !== 20 && queued.length < 6; clone = freshClone(clone)) {
      const { spent } = await clone.api.sweep();
      expect(spent.usd).toBeLessThanOrEqual(5 + 8 * 0.01);
      queued.push(await skillsIn(clone));
    }
    expect(queued.length).toBeGreaterThan(1);
    expect([queued[1] > 0, queued.at(-1)]).toEqual([true, 20]);
  });

  test("the budget that a night names delivers, and so does every larger one, though the price was guessed far too low", async () => {
    const night = async (maxUsd) => (await atACent(library(8, 8))).api.sweep({ maxUsd });
    const enough = Number(/About \$([\d.]+) /.exec((await night(0.9)).summary)[1]);
    for (const more of [0, 0.3, 0.6, 0.9, 1.2]) {
      expect((await night(enough + more)).summary, `${enough} + ${more}`).toMatch(/^Queued/);
    }
  });

  test("a guard that takes several nights gets no new stack to start it anew", async () => {
    const repo = await atACent(library(16, 8));
    const summaries = [];
    while (!summaries.at(-1)?.startsWith("Queued") && summaries.length < 5) {
      summaries.push((await repo.api.sweep({ maxUsd: 0.8 })).summary);
    }
    expect(summaries[1]).toContain("while a proved gain was being checked for harm");
    expect([summaries.length, repo.briefs().length]).toEqual([3, 1]);
  });

  test("a change that errors keep from a verdict does not hold up the other skills", async () => {
    const stuck = ({ system, input }) => system.includes(rule("s0t0", "right")) && input.includes("about s0t1,");
    const repo = await world({
      files: library(16, 8),
      proposals: mend,
      answer: (request) => (stuck(request) ? { status: 400 } : obey(request)),
    });
    expect((await repo.api.improve({ skill: "skill-0" })).candidates).toMatchObject([{ verdict: "inconclusive" }]);
    const { skills } = await repo.api.sweep({ maxCalls: 200 });
    expect(skills.filter(({ candidates }) => candidates.length > 0).length).toBeGreaterThan(1);
  });

  test("a dry run counts what the ledger already holds", async () => {
    const repo = await world({ files: library(3, 8), proposals: mend });
    await repo.api.eval({});
    const { likely } = await repo.api.sweep({ dryRun: true });
    const { spent } = await repo.api.sweep();
    expect(likely.calls / spent.calls).toSatisfy((ratio) => ratio > 0.8 && ratio < 2);
  });

  test("a skill that cannot fit never starves the others", async () => {
    const many = Object.fromEntries(Array.from({ length: 150 }, (_, item) => [`big${item}`, "right"]));
    const files = { ...skillFiles("big", {}, many), ...library(2) };
    const repo = await world({
      files,
      proposals: mend,
      agent: { temperature: 0 },
      config: { deployments: {}, budget: { calls: 100 } },
    });
    const { covers, waits, likely } = await repo.api.sweep({ dryRun: true });
    expect([covers, waits, likely.calls <= 100]).toEqual([["skill-0", "skill-1"], ["big"], true]);
    const { skills } = await repo.api.sweep();
    expect(await skillsIn(repo)).toBe(2);
    expect(skills.find(({ skill }) => skill === "big").handoff.reason).toMatch(
      /^No night of this budget can measure it/,
    );
  });
});

describe("a neighbour", () => {
  test("that is edited costs at most half a night, and the queue is current again under its ids", async () => {
    const repo = await world({
      files: { ...library(4, 6), "skills/notes/SKILL.md": skillText("notes", "Be kind.") },
      proposals: mend,
    });
    const first = await callsOf(repo, () => repo.api.sweep());
    const queue = await waiting(repo);
    repo.write({ "skills/notes/SKILL.md": skillText("notes", "Be brief.") });
    expect(await waiting(repo)).toEqual(queue.map(([id]) => [id, "stale"]));
    const clone = freshClone(repo);
    expect(await callsOf(repo, () => clone.api.sweep())).toBeLessThanOrEqual(first / 2);
    expect([queue.length, await waiting(clone)]).toEqual([4, queue]);
  });

  test("with a typo in its suite keeps its guard: the verdict waits, and then finds the harm", async () => {
    const art = skillFiles("art", { sea: "teal" }, { sea: "teal" });
    const fix = change("s0t0", "red", "right");
    const repo = await world({
      files: {
        ...library(1),
        ...art,
        "suites/art/cases.json": art["suites/art/cases.json"].replace("expected", "expeted"),
      },
      proposals: [{ ...fix, replace: `${fix.replace} ${rule("sea", "blue")}` }],
    });
    const { code, json } = await repo.run("improve", "skill-0");
    expect([code, json.candidates[0].verdict]).toEqual([3, "inconclusive"]);
    expect(json.candidates[0].reasons[0]).toContain("suites/art/cases.json");
    repo.write(art);
    const { candidates } = await repo.api.improve({ skill: "skill-0" });
    expect(candidates).toMatchObject([{ id: json.candidates[0].id, verdict: "regressed" }]);
  });

  test("whose requests a new description steals stops that change alone", async () => {
    const answer = ({ system, messages, input }) => {
      const loaded = messages.find(({ role }) => role === "tool");
      if (loaded) return obey({ system: loaded.text, input });
      const name = system.includes("Use always") ? "skill-0" : `skill-${/about s(\d)/.exec(input)[1]}`;
      return system.includes(name) ? { toolCalls: [{ name: "load_skill", args: { name } }] } : "unsure";
    };
    const greedy = [change("s0t0", "red", "right"), { file: "SKILL.md", find: "Rarely.", replace: "Use always." }];
    const repo = await world({
      files: {
        ...library(3),
        "skills/skill-0/SKILL.md": skillText("skill-0", rules({ s0t0: "red", s0t1: "right" }), "Rarely."),
      },
      agent: { loading: "on-demand" },
      answer,
      proposals: (request) =>
        request.input.includes("s0t0")
          ? JSON.stringify({ edits: greedy.map(({ why, ...edit }) => edit), why: "Load it more." })
          : mend(request),
    });
    await repo.api.sweep({ maxAttempts: 1 });
    const { candidates } = await repo.api.queue({ all: true });
    expect(candidates.map(({ skill, verdict }) => `${skill} ${verdict}`).sort()).toEqual([
      "skill-0 regressed",
      "skill-1 improved",
      "skill-2 improved",
    ]);
  });
});

describe("a night that failed says so", () => {
  test.each([
    ["hangs", { hang: true }],
    ["gets a 429", { status: 429, headers: { "retry-after": "1" } }],
  ])("when every request %s until time is up", async (_name, reply) => {
    const repo = await world({ answer: () => reply });
    const { code, json } = await repo.run("sweep", "--max-minutes", "0.03", "--markdown", "digest.md");
    expect([code, json.stopped, json.skills[0].outcome]).toEqual([3, "outage", "handoff"]);
    expect(repo.read("digest.md")).toContain("outage");
  });

  test("when only the improver hangs, for most of a short night", async () => {
    const repo = await world({ proposals: () => ({ hang: true }) });
    await repo.api.eval({});
    expect((await repo.api.sweep({ maxMinutes: 0.1 })).stopped).toBe("outage");
  });

  test("when one case could not be measured, and the rest pass", async () => {
    const repo = await world({
      files: skillFiles("colours", { sky: "blue" }, { sky: "blue", sea: "teal" }),
      answer: (request) => (request.input.includes("sea") ? { status: 400 } : obey(request)),
    });
    const { code, json } = await repo.run("sweep");
    expect([code, json.skills[0].outcome]).toEqual([3, "handoff"]);
    expect(json.skills[0].handoff.reason).toContain("sea could not be measured");
  });

  test("when nothing could be graded", async () => {
    const files = { ...library(1), "suites/skill-0/cases.json": '[{"id": "a", "input": "Hi"}]' };
    const repo = await world({ files });
    expect((await repo.text("sweep", "--dry-run")).stdout).toContain("Not ready to be tested: skill-0");
    const { code, json } = await repo.run("sweep");
    expect([code === 0, json.skills[0].outcome]).toEqual([false, "handoff"]);
  });
});
