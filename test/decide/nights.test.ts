// Whole nights on fresh clones, with what a team does between them.
import { describe, expect, test, vi } from "vitest";
import { ratchet } from "../../src/index.js";
import { mockGitHub } from "../support/mock-github.js";
import { SKILL, stateOf } from "../support/team.js";
import { COLOURS, FIX, world } from "../support/world.js";

const queued = async (repo) => (await repo.api.queue()).candidates.map(({ id }) => id);

async function published(night = {}) {
  const repo = await world({ proposals: () => FIX });
  const hub = await mockGitHub(repo);
  const first = hub.clone();
  const [{ candidates }] = (await first.api.sweep(night)).skills;
  await first.api.publish();
  return { repo, hub, ...candidates[0] };
}

describe("the night after a pull request", () => {
  test.each(["merge", "squash"])("records a %s, and has nothing left to offer", async (method) => {
    const { hub, id } = await published();
    hub.comment(1, "ann", "The sky is blue.");
    hub.merge(1, "ann", method);
    const next = hub.clone();
    expect((await next.api.sweep()).skills).toMatchObject([{ candidates: [] }]);
    expect((await next.api.show({ id })).decision).toMatchObject({ by: "@ann", reason: "The sky is blue." });
    expect([await stateOf(next, id), (await next.api.publish()).pullRequests]).toEqual(["adopted", []]);
    expect(await next.api.ledgerVerify()).toMatchObject({ ok: true, findings: [] });
  });

  test.each([
    ["sweep", {}],
    ["improve", { skill: "colours" }],
  ])("was closed: %s tells the improver why, and offers that change no more", async (command, input) => {
    const { repo, hub, id } = await published();
    hub.comment(1, "ann", "Not our voice.");
    hub.close(1, "ann");
    const next = hub.clone();
    const [calls, briefs] = [hub.calls.length, repo.briefs().length];
    await next.api[command]({ ...input, dryRun: true });
    expect([hub.calls.length, next.git("status", "--porcelain", "ledger")]).toEqual([calls, ""]);

    await next.api[command](input);
    expect([await stateOf(next, id), await queued(next)]).toEqual(["rejected", []]);
    expect(JSON.stringify(repo.briefs().slice(briefs))).toContain("Not our voice.");
    await next.api.publish();
    expect(hub.pulls).toHaveLength(1);
  });

  test("that is still open pays for nothing, and one that cannot reach GitHub says so and goes on", async () => {
    const { hub, id } = await published();
    const next = hub.clone();
    expect([(await next.api.sweep()).spent.calls, await queued(next)]).toEqual([0, [id]]);
    for (const [token, words] of [
      ["", /Published records are missing here/],
      ["wrong", /were not looked for.*401/],
    ]) {
      vi.stubEnv("GITHUB_TOKEN", token);
      const notes = [];
      const api = ratchet({ directory: hub.clone().root, onEvent: (event) => notes.push(event.message) });
      expect((await api.sweep()).skills).toMatchObject([{ outcome: "queued" }]);
      expect(notes).toContainEqual(expect.stringMatching(words));
    }
  });
});

test("an unfinished stack travels with the ledger, and a fresh clone finishes it under its own id", async () => {
  const { repo, hub, id, verdict } = await published({ maxCalls: 32 });
  expect([verdict, hub.pulls]).toEqual(["inconclusive", []]);
  repo.proposals = [];
  const next = hub.clone();
  await next.api.sweep();
  expect((await next.api.publish()).pullRequests).toMatchObject([{ action: "opened", candidates: [id] }]);
});

describe("between two sweeps", () => {
  const swept = async (repo) => {
    await repo.api.sweep();
    if (repo.git("status", "--porcelain")) repo.commit("Night");
    return queued(repo);
  };

  test("an adoption is reverted, and the change can be decided anew", async () => {
    const repo = await world({ proposals: () => FIX });
    await repo.api.adopt({ id: (await swept(repo))[0], reason: "Good" });
    repo.git("revert", "--no-edit", "HEAD");
    const ids = await swept(repo);
    expect(ids).toHaveLength(1);
    await repo.api.adopt({ id: ids[0], reason: "Good after all" });
    await repo.api.rollback({ skill: "colours", reason: "No" });
    expect([repo.read(SKILL), await swept(repo)]).toEqual([COLOURS[SKILL], []]);
  });

  test("two branches each queue the change, and one's rejection bars it on the other or names the clash", async () => {
    const repo = await world({ proposals: () => FIX });
    repo.git("checkout", "-qb", "other");
    await repo.api.reject({ id: (await swept(repo))[0], reason: "Not our voice" });
    repo.git("checkout", "-q", "main");
    const [id] = await swept(repo);
    repo.git("checkout", "-qb", "undecided");
    repo.git("merge", "--no-edit", "other");
    expect([await stateOf(repo, id), await swept(repo)]).toEqual(["rejected", []]);

    repo.git("checkout", "-q", "main");
    await repo.api.adopt({ id, reason: "Good" });
    repo.git("merge", "--no-edit", "other");
    await swept(repo);
    expect((await repo.api.ledgerVerify()).findings).toMatchObject([{ code: "decision-clash" }]);
    await repo.api.rollback({ skill: "colours", reason: "They are right" });
    expect((await repo.api.ledgerVerify()).ok).toBe(true);
  });
});
