import { chmodSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { HARMS_ALONE } from "../../src/core/candidate.js";
import { Ledger } from "../../src/ledger/ledger.js";
import { folder, skillText } from "../support/builders.js";
import { judgeAgain } from "../support/team.js";
import { COLOURS, caseOf, change, FIX, obey, rules, skillFiles, world } from "../support/world.js";

const SKILL = "skills/colours/SKILL.md";

async function queued(options) {
  const repo = await world(options);
  const [candidate] = (await repo.api.improve({ skill: "colours" })).candidates;
  const state = async () => (await repo.api.show({ id: candidate.id })).state;
  return { repo, candidate, id: candidate.id, state };
}

function hook(repo, script) {
  repo.write({ ".git/hooks/pre-commit": `#!/bin/sh\n${script}\n` });
  chmodSync(join(repo.root, ".git/hooks/pre-commit"), 0o755);
}

describe("adopt", () => {
  test("makes the exact version active in one commit, and takes nothing else with it", async () => {
    const { repo, candidate, id, state } = await queued();
    repo.write({ "staged.txt": "staged", "loose.txt": "loose" });
    repo.git("add", "staged.txt");
    const head = repo.git("rev-parse", "HEAD");
    const tested = repo.git("show", `${candidate.branch}:${SKILL}`);
    repo.git("branch", "-f", candidate.branch, "HEAD");

    const { code, json } = await repo.run("adopt", id.slice(0, 4), "--reason", "The sky is blue");

    expect(code).toBe(0);
    expect(json).toMatchObject({
      type: "adopt",
      by: "Owner <owner@example.com>",
      reason: "The sky is blue",
      baseline: candidate.base,
      version: candidate.version,
      forced: false,
    });
    expect(repo.git("rev-parse", "HEAD^")).toBe(head);
    expect(repo.git("show", `HEAD:${SKILL}`)).toBe(tested);
    expect(repo.git("status", "--porcelain")).toBe("A  staged.txt\n?? loose.txt");
    expect(await state()).toBe("adopted");
    expect((await repo.api.log()).records.at(-1)).toEqual(json);
    await expect(repo.api.adopt({ id, reason: "Again" })).rejects.toThrow(/already been adopted/);
  });

  test("refuses after an edit, which survives, and the verdict returns with the bytes", async () => {
    const { repo, id, state } = await queued();
    const original = repo.read(SKILL);
    repo.write({ [SKILL]: `${original}Mine.\n` });
    const { code, stderr } = await repo.run("adopt", id, "--reason", "Good", "--force");
    expect([code, await state()]).toEqual([1, "stale"]);
    expect(stderr).toContain("The skill has changed");
    expect(repo.read(SKILL)).toBe(`${original}Mine.\n`);
    repo.write({ [SKILL]: original });
    expect(await state()).toBe("queued");
  });

  test("refuses when any other binding has moved", async () => {
    const files = {
      ...COLOURS,
      ...skillFiles("art", { sea: "teal" }, { sea: "teal" }),
      "suites/colours/suite.yaml": "builtinTools: []\nproduct: { name: paint, version: '1', contract: contract.md }\n",
      "contract.md": "One.",
    };
    const { repo, id, state } = await queued({ files });
    repo.commit();
    const config = (agent, more) =>
      JSON.stringify({ ...repo.settings, agent: { ...repo.settings.agent, ...agent }, ...more });
    const moves = [
      ["skill", { "skills/colours/references/more.md": "New." }],
      ["suite", { "heldout/colours/more.json": JSON.stringify([caseOf("more", "coal", "black")]) }],
      ["contract", { "contract.md": "Two." }],
      ["neighbour", { "skills/art/SKILL.md": skillText("art", "Other.") }],
      ["neighbour", { "skills/new/SKILL.md": skillText("new", "New.") }],
      ["neighbour", { "ratchet.yaml": config({}, { deployments: { one: ["colours"] } }) }],
      ["agent", { "ratchet.yaml": config({ temperature: 1 }) }],
      ["model", { "ratchet.yaml": config({ model: "other" }) }],
    ];
    for (const [binding, changed] of moves) {
      repo.write(changed);
      expect((await repo.api.show({ id })).moved.map((each) => each.binding)).toEqual([binding]);
      await expect(repo.api.adopt({ id, reason: "Good" })).rejects.toMatchObject({ kind: "refused" });
      repo.git("checkout", "-q", ".");
      repo.git("clean", "-qfd");
    }
    expect(await state()).toBe("queued");

    repo.answer = (request) => ({ text: obey(request), model: "agent-of-next-month" });
    await repo.api.eval({ skills: ["art"], repeats: 1 });
    expect((await repo.api.show({ id })).moved).toEqual([
      { binding: "model", message: "agent answered then, and agent-of-next-month has answered since." },
    ]);
  });

  test("against the verdict needs --force, and is recorded as that", async () => {
    const { repo, id } = await queued({ proposals: [change("sky", "green", "red")] });
    await expect(repo.api.adopt({ id, reason: "I like red" })).rejects.toThrow(/no-gain.*--force/);
    expect(await repo.api.adopt({ id, reason: "I like red", force: true })).toMatchObject({ forced: true });
    expect(repo.read(SKILL)).toContain("sky say red");
  });

  test("a trade needs --accept-trade, and the record names the cases given up", async () => {
    const { repo, id, state } = await queued();
    const ledger = new Ledger(repo.root);
    const trade = { gained: ["sky", "sea"], lost: ["grass"] };
    const verdict = ledger.open(ledger.records().findLast(({ type }) => type === "verdict"));
    ledger.append({ ...verdict, verdict: "regressed", trade });
    expect(await state()).toBe("offered");
    await expect(repo.api.adopt({ id, reason: "Worth it" })).rejects.toThrow(/gives up grass.*--accept-trade/);
    expect(await repo.api.adopt({ id, reason: "Worth it", acceptTrade: true })).toMatchObject({ trade, forced: false });
    expect([await state(), repo.git("log", "-1", "--format=%b")]).toEqual([
      "adopted",
      expect.stringContaining("Gives up: grass"),
    ]);
  });

  test("a placeholder is no reason", async () => {
    const { repo, id } = await queued();
    for (const reason of ["…", "...", '"…"', "<why>", "<your reason>", "[reason]", "$REASON", "WHY", " - "]) {
      await expect(repo.api.adopt({ id, reason })).rejects.toThrow(/placeholder/);
      await expect(repo.api.reject({ id, reason })).rejects.toThrow(/placeholder/);
    }
    expect((await repo.api.adopt({ id, reason: "好" })).reason).toBe("好");
  });

  test.each([
    ["fails", "echo 'Lint says no' >&2; exit 1", /Lint says no/],
    ["fails in silence", "exit 1", /commit failed/],
    ["rewrites the skill", `echo More >> ${SKILL}; git add ${SKILL}`, /hook rewrote/],
  ])("leaves no trace when a hook %s", async (_name, script, message) => {
    const { repo, id, state } = await queued();
    const snapshot = () => [
      repo.git("rev-parse", "HEAD"),
      repo.git("status", "--porcelain", "-uall"),
      repo.read(SKILL),
    ];
    const before = snapshot();
    hook(repo, script);
    await expect(repo.api.adopt({ id, reason: "Good" })).rejects.toThrow(message);
    expect(snapshot()).toEqual(before);
    expect(await state()).toBe("queued");
    hook(repo, "exit 0");
    await repo.api.adopt({ id, reason: "Good" });
    expect(await state()).toBe("adopted");
  });

  test("works in a folder of a larger repository", async () => {
    const repo = await world();
    repo.write({ "team a/keep": "" });
    repo.git("mv", "ratchet.yaml", "skills", "suites", "heldout", "team a");
    repo.commit();
    const run = (...args) => repo.run("-C", join(repo.root, "team a", "skills"), ...args);
    const [{ id, branch }] = (await run("improve", "colours")).json.candidates;
    expect(repo.git("diff", "--name-only", "HEAD", branch)).toBe(`team a/${SKILL}`);
    expect((await run("propose", "colours", "--from", branch)).json.id).toBe(id);
    expect((await run("adopt", id, "--reason", "Good")).code).toBe(0);
    expect(repo.git("show", `HEAD:team a/${SKILL}`)).toContain("sky say blue");
    expect(repo.git("status", "--porcelain")).toBe("");
  });
});

test("reject records who, why and the baseline, and leaves the skill alone", async () => {
  const { repo, candidate, id, state } = await queued();
  const text = repo.read(SKILL);
  expect(await repo.api.reject({ id, reason: "Not our voice" })).toMatchObject({
    by: "Owner <owner@example.com>",
    reason: "Not our voice",
    baseline: candidate.base,
  });
  expect([await state(), repo.read(SKILL), repo.git("status", "--porcelain")]).toEqual(["rejected", text, ""]);
  await expect(repo.api.adopt({ id, reason: "Good" })).rejects.toThrow(/was rejected/);
});

describe("rollback", () => {
  test("after two adoptions restores the previous version byte for byte, and then the first", async () => {
    const text = `\uFEFF${skillText("colours", rules({ sky: "green", sun: "blue" })).replaceAll("\n", "\r\n")}  `;
    const repo = await world({
      files: { ...skillFiles("colours", {}, { sky: "blue", sun: "yellow" }), [SKILL]: text },
      proposals: [FIX, change("sun", "blue", "yellow")],
    });
    const { candidates } = await repo.api.improve({ skill: "colours" });
    const versions = [];
    for (const { id } of candidates) {
      versions.push(readFileSync(join(repo.root, SKILL)));
      await repo.api.adopt({ id, reason: "Good" });
    }
    expect(versions).toHaveLength(2);
    for (const version of versions.reverse()) {
      await repo.api.rollback({ skill: "colours", reason: "Complaints" });
      expect(readFileSync(join(repo.root, SKILL))).toEqual(version);
    }
    expect((await repo.api.queue({ all: true })).candidates.map(({ state }) => state)).toEqual([
      "rolled-back",
      "rolled-back",
    ]);
    expect(repo.git("status", "--porcelain")).toBe("");
    await expect(repo.api.rollback({ skill: "colours", reason: "More" })).rejects.toThrow(/no adoption/);
  });

  test("brings back deleted files and their modes, and removes added ones", async () => {
    const binary = Buffer.from([0, 255, 10, 13, 10]);
    const repo = await world({ files: { ...COLOURS, "skills/colours/scripts/tool": binary } });
    const tool = join(repo.root, "skills/colours/scripts/tool");
    chmodSync(tool, 0o755);
    repo.commit();
    const tree = () => repo.git("rev-parse", "HEAD:skills");
    const before = tree();
    const from = folder({
      "SKILL.md": repo.read(SKILL).replace("sky say green", "sky say blue"),
      "references/é *.md": "",
    });
    const { id, branch } = await repo.api.propose({ skill: "colours", from });
    await repo.api.adopt({ id, reason: "Good" });
    expect(tree()).toBe(repo.git("rev-parse", `${branch}:skills`));
    await repo.api.rollback({ skill: "colours", reason: "Bad" });
    expect([tree(), readFileSync(tool), statSync(tool).mode & 0o100, repo.git("status", "--porcelain")]).toEqual([
      before,
      binary,
      0o100,
      "",
    ]);
  });

  test("refuses to lose a later edit", async () => {
    const { repo, id } = await queued();
    await repo.api.adopt({ id, reason: "Good" });
    repo.write({ [SKILL]: `${repo.read(SKILL)}Mine.\n` });
    await expect(repo.api.rollback({ skill: "colours", reason: "Bad" })).rejects.toThrow(/would lose that edit/);
    expect(repo.read(SKILL)).toContain("Mine.");
  });
});

test("CODEOWNERS, or else the config, says whose queue a proposal is in", async () => {
  const { repo, id } = await queued({
    files: { ...COLOURS, ".github/CODEOWNERS": "* @all\n/skills/colours/ @paint @ann # colours\n/skills/* @none\n" },
  });
  const ids = async (owner) => (await repo.api.queue({ owner })).candidates.map((candidate) => candidate.id);
  expect([await ids("paint"), await ids("@Ann"), await ids("all")]).toEqual([[id], [id], []]);
  rmSync(join(repo.root, "ratchet.yaml"));
  repo.write({ "ratchet.yaml": JSON.stringify({ ...repo.settings, owners: { "*": "all" } }) });
  expect([await ids("paint"), await ids("all")]).toEqual([[], [id]]);
});

test("a lower change that was guarded only in its stack says so, and one that did harm alone needs --force", async () => {
  const { repo, id } = await queued();
  judgeAgain(repo, id, { guardedIn: "bbbb2222" });
  repo.commit("Night");
  expect((await repo.text("adopt", id, "--reason", "Good")).stderr).toMatch(/only as a part of its stack.*bbbb2222/s);
  repo.git("reset", "-q", "--hard", "HEAD^");

  judgeAgain(repo, id, { notes: [`${HARMS_ALONE} By itself: it breaks grass.`] });
  expect((await repo.api.publish({ dryRun: true })).pullRequests).toEqual([]);
  await expect(repo.api.adopt({ id, reason: "Good" })).rejects.toThrow(/breaks grass.*--force/);
  expect((await repo.api.adopt({ id, reason: "Good", force: true })).forced).toBe(true);
});
