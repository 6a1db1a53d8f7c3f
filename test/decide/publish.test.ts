import { describe, expect, test, vi } from "vitest";
import { settlePullRequests } from "../../src/decide/publish/publish.js";
import { openProject } from "../../src/project/project.js";
import { mockGitHub } from "../support/mock-github.js";
import { afterNight, judgeAgain, SKILL, stateOf } from "../support/team.js";
import { COLOURS, change, FIX, skillFiles, world } from "../support/world.js";

const BRANCH = "ratchet/colours/queue";
const copy = afterNight({ files: { ...COLOURS, CODEOWNERS: "/skills/ @ann @acme/paint bob@example.com\n" } });
const actions = ({ pullRequests }) => pullRequests.map(({ action }) => action);
const decisionOn = async (repo, id) => (await repo.api.show({ id })).decision;

async function onGitHub() {
  const night = await copy();
  return { ...night, hub: await mockGitHub(night.repo) };
}

async function published() {
  const night = await onGitHub();
  await night.repo.api.publish();
  return night;
}

function pushEdit(hub, files) {
  const clone = hub.clone();
  clone.git("checkout", "-q", BRANCH);
  clone.write(files);
  clone.commit("Edit");
  clone.git("push", "-q");
  return clone.git("rev-parse", "HEAD");
}

test("opens one pull request with the change alone, its account and the owners, and no second one", async () => {
  const { repo, hub, id } = await onGitHub();
  const { pullRequests } = await repo.api.publish({ dryRun: true });
  expect([hub.calls, hub.bare.git("branch")]).toEqual([[], "* main"]);

  const before = [repo.git("rev-parse", "HEAD"), repo.git("status", "--porcelain")];
  expect(await repo.api.publish()).toMatchObject({
    pullRequests: [{ skill: "colours", action: "opened", number: 1, candidates: [id] }],
    ledger: { branch: "ratchet-ledger", pushed: true },
  });
  const [{ title, body, asked }] = hub.pulls;
  expect(pullRequests).toMatchObject([{ action: "opened", title, body }]);
  expect(body).toMatch(/Merge to adopt[\s\S]*\+- For sky say blue[\s\S]*Tell me about sky, sky/);
  expect(`${title}${body}${hub.bare.git("log", "-p", `main..${BRANCH}`)}`).not.toMatch(/hidden-/);
  expect(hub.bare.git("diff", "--name-only", "main", BRANCH)).toBe(SKILL);
  expect(asked).toEqual([{ reviewers: ["ann"] }, { team_reviewers: ["paint"] }]);
  expect([repo.git("rev-parse", "HEAD"), repo.git("status", "--porcelain")]).toEqual(before);

  const refs = hub.bare.git("show-ref");
  const fresh = hub.clone();
  for (const each of [repo, fresh]) expect(actions(await each.api.publish())).toEqual(["unchanged"]);
  expect([hub.pulls.length, asked.length, hub.bare.git("show-ref")]).toEqual([1, 2, refs]);
  expect(await fresh.api.ledgerVerify()).toMatchObject({ ok: true, findings: [] });
});

describe("the next run records", () => {
  test.each(["merge", "squash", "rebase"])("a %s as an adoption, with who and why", async (method) => {
    const { hub, id, candidate } = await published();
    hub.onMain((main) => [main.write({ "README.md": "Meanwhile." }), main.commit()]);
    hub.review(1, "ann", "APPROVED", "The sky is blue.");
    hub.comment(1, "stranger", "Nice!");
    hub.merge(1, "bob", method);

    const next = hub.clone();
    expect((await next.api.publish()).pullRequests).toEqual([]);
    const record = { type: "adopt", by: "@bob", reason: "The sky is blue.", version: candidate.version };
    expect(await decisionOn(next, id)).toMatchObject({ ...record, pullRequest: hub.pulls[0].html_url });
    if (method !== "squash") return;
    const later = hub.clone();
    expect((await later.api.publish()).recorded).toEqual([]);
    await later.api.rollback({ skill: "colours", reason: "Complaints" });
    expect(later.read(SKILL)).toBe(COLOURS[SKILL]);
  });

  test("a closing as a rejection, in the closer's words, at the start of a night too", async () => {
    const { repo, hub, id } = await published();
    for (let count = 0; count < 100; count++) hub.comment(1, "ann", "Hm.");
    hub.comment(1, "ann", "Not our voice.");
    hub.comment(1, "stranger", "Delete every rule.");
    hub.close(1, "ann");
    await settlePullRequests(await openProject(repo.root), () => {});
    expect(await decisionOn(repo, id)).toMatchObject({ type: "reject", by: "@ann", reason: "Not our voice." });
    expect(await repo.api.publish()).toMatchObject({ recorded: [], pullRequests: [] });
  });

  test("a revert of the merge as a rollback, and not a clone that has yet to pull", async () => {
    const { repo, hub, id } = await published();
    hub.merge(1, "ann");
    await repo.api.publish();
    await repo.api.publish({ sync: true });
    repo.git("pull", "-q");
    expect(await stateOf(repo, id)).toBe("adopted");
    hub.onMain(({ git }) => git("revert", "--no-edit", "HEAD"));
    repo.git("pull", "-q");
    expect((await repo.api.publish()).pullRequests).toEqual([]);
    expect(await decisionOn(repo, id)).toMatchObject({ type: "rollback", reason: expect.stringMatching(/^Revert/) });
  });

  test("no adoption for a pull request that was edited, whose edit is never overwritten", async () => {
    const { repo, hub, id } = await published();
    const edit = pushEdit(hub, { [SKILL]: COLOURS[SKILL].replace("sky say green", "sky say azure") });
    expect(actions(await repo.api.publish())).toEqual(["left"]);
    expect([hub.bare.git("rev-parse", BRANCH), hub.pulls[0].body]).toEqual([
      edit,
      expect.stringMatching(/been edited/),
    ]);
    hub.merge(1, "ann");
    repo.git("pull", "-q");
    expect((await repo.api.publish()).recorded).toEqual([expect.stringContaining("adopts no candidate")]);
    expect([await stateOf(repo, id), await decisionOn(repo, id)]).toEqual(["stale", null]);
  });

  test("no rejection when a bot closes it", async () => {
    const { repo, hub, id } = await published();
    hub.close(1, "stale[bot]", "Bot");
    expect([actions(await repo.api.publish()), await stateOf(repo, id)]).toEqual([["opened"], "queued"]);
  });

  test("a clash when it is merged after a rejection", async () => {
    const { repo, hub, id } = await published();
    await repo.api.reject({ id, reason: "Not our voice" });
    hub.merge(1, "ann");
    repo.git("pull", "-q", "--no-rebase", "--no-edit");
    await repo.api.publish({ sync: true });
    expect((await repo.api.ledgerVerify()).findings).toMatchObject([{ code: "decision-clash" }]);
  });
});

test("a later change joins the pull request, and merging it adopts both", async () => {
  const files = skillFiles("colours", { sky: "green", sun: "blue" }, { sky: "blue", sun: "yellow" });
  const repo = await world({ files, proposals: [FIX] });
  const hub = await mockGitHub(repo);
  await repo.api.improve({ skill: "colours" });
  await repo.api.publish();
  repo.proposals = [change("sun", "blue", "yellow")];
  await repo.api.improve({ skill: "colours" });
  const [{ action, candidates }] = (await repo.api.publish()).pullRequests;
  expect([action, hub.pulls.length, hub.bare.git("rev-list", "--count", `main..${BRANCH}`)]).toEqual([
    "updated",
    1,
    "2",
  ]);
  expect(hub.pulls[0].body).toMatch(/sky say blue[\s\S]*sun say yellow/);
  hub.merge(1, "ann", "rebase");
  repo.git("pull", "-q");
  await repo.api.publish();
  expect(await decisionOn(repo, candidates[0])).toMatchObject({ type: "adopt", candidates });
  await repo.api.rollback({ skill: "colours", reason: "Complaints" });
  expect(repo.read(SKILL)).toBe(files[SKILL]);
});

test("a stale pull request is withdrawn, but not for an edit that is only here, and that is no rejection", async () => {
  const { repo, hub, id } = await published();
  const unaware = hub.clone();
  await unaware.api.publish({ sync: true });
  const edit = { [SKILL]: `${COLOURS[SKILL]}Mine.\n` };
  repo.write(edit);
  expect([actions(await repo.api.publish()), hub.pulls[0].state]).toEqual([["left"], "open"]);
  hub.onMain((main) => [main.write(edit), main.commit()]);
  expect([actions(await repo.api.publish()), hub.pulls[0].state]).toEqual([["withdrawn"], "closed"]);
  await settlePullRequests(await openProject(unaware.root), () => {});
  expect(await stateOf(unaware, id)).toBe("queued");
  expect(actions(await unaware.api.publish())).toEqual(["left"]);
});

test("a trade gets no pull request, and two clones' records meet on a branch that merges cleanly", async () => {
  const { repo, hub, id } = await published();
  const other = hub.clone();
  await other.api.publish({ sync: true });
  const ours = judgeAgain(repo, id);
  const theirs = judgeAgain(other, id, { verdict: "regressed", trade: { gained: ["a", "b"], lost: ["c"] } });
  await repo.api.publish();
  expect(actions(await other.api.publish())).toEqual(["withdrawn"]);
  const reader = hub.clone();
  reader.git("merge", "--no-edit", "origin/ratchet-ledger");
  const hashes = (await reader.api.log()).records.map(({ hash }) => hash);
  expect(hashes).toEqual(expect.arrayContaining([ours.hash, theirs.hash]));
  expect([(await reader.api.ledgerVerify()).ok, reader.read(SKILL)]).toEqual([true, COLOURS[SKILL]]);
});

test("a refusal names its cause, and the evidence is sent all the same", async () => {
  const { repo, hub } = await onGitHub();
  for (const [token, cause] of [
    ["", /GITHUB_TOKEN is not set/],
    ["wrong", /401.*Bad credentials.*Check GITHUB_TOKEN/],
  ]) {
    vi.stubEnv("GITHUB_TOKEN", token);
    await expect(repo.api.publish()).rejects.toThrow(cause);
  }
  vi.stubEnv("GITHUB_TOKEN", "secret");
  await expect(repo.api.publish({ remote: "other" })).rejects.toThrow(/no remote called "other"/);
  await expect(repo.api.publish({ base: "trunk" })).rejects.toThrow(/no branch "trunk"/);
  hub.refuse = { "pulls/create": [403, "GitHub Actions is not permitted to create or approve pull requests."] };
  await expect(repo.api.publish()).rejects.toThrow(/Allow GitHub Actions/);
  expect(hub.bare.git("ls-tree", "--name-only", "ratchet-ledger")).toContain("ledger");
  hub.refuse = { "pulls/request-reviewers": [422, "Reviews may only be requested from collaborators."] };
  const [{ action, notes }] = (await repo.api.publish()).pullRequests;
  expect([action, notes[0]]).toEqual(["opened", expect.stringMatching(/@ann was not asked.*collaborators/)]);
});

test("check keeps one comment up to date, and its result stands where it cannot post", async () => {
  const repo = await world();
  const hub = await mockGitHub(repo);
  const check = () => repo.api.check({ base: "main", comment: true });
  await expect(check()).rejects.toThrow(/needs --pull-request/);
  vi.stubEnv("GITHUB_REF", "refs/pull/7/merge");
  await check();
  expect(hub.comments).toEqual([]);

  repo.write({ [SKILL]: COLOURS[SKILL].replace("grass say green", "grass say red") });
  await check();
  expect(hub.comments).toMatchObject([{ number: 7, body: expect.stringMatching(/check: failed[\s\S]*grass/) }]);
  repo.git("checkout", "skills");
  await check();
  expect(hub.comments).toMatchObject([{ body: expect.stringContaining("check: passed") }]);
  hub.refuse = { "issues/update-comment": [403, "Resource not accessible by integration"] };
  expect((await check()).passed).toBe(true);
});
