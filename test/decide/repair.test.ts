import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Ledger } from "../../src/ledger/ledger.js";
import { skillText } from "../support/builders.js";
import { afterNight, judgeAgain, SKILL, stateOf } from "../support/team.js";
import { COLOURS, FIX, world } from "../support/world.js";

const copy = afterNight();
const codes = ({ findings }) => [...new Set(findings.map(({ code }) => code))].sort();
const recordFiles = (repo) => readdirSync(join(repo.root, "ledger/records")).map((name) => `ledger/records/${name}`);

/** Something later, which names the newest records as its parents. */
function goOn(repo) {
  const run = { skill: "colours", file: "a.test.ts", passed: 1, failed: 0, skipped: 0, version: "", fileHash: "" };
  new Ledger(repo.root).append({ type: "test", ...run, commit: null });
  repo.commit("Later");
}

function forget(repo) {
  for (const branch of repo.git("branch", "--format=%(refname:short)").split("\n"))
    if (branch !== "main") repo.git("branch", "-D", branch);
  repo.git("reflog", "expire", "--expire=now", "--all");
}

/** Repairs, and checks that this only added files and left the ledger whole. */
async function repair(repo, input) {
  const head = repo.git("rev-parse", "HEAD");
  const result = await repo.api.ledgerRepair(input);
  expect(repo.git("diff", "--name-only", "--no-renames", "--diff-filter=a", head)).toBe("");
  expect([result.ok, (await repo.api.ledgerVerify()).ok, repo.git("status", "--porcelain")]).toEqual([true, true, ""]);
  return result;
}

describe("after a revert of an adoption", () => {
  test("that held the whole ledger, the next night's candidate can be adopted", async () => {
    const repo = await world({ proposals: [FIX] });
    const night = async () => (await repo.api.improve({ skill: "colours" })).candidates[0].id;
    await repo.api.adopt({ id: await night(), reason: "Good" });
    goOn(repo);
    repo.git("revert", "--no-edit", "HEAD^");
    repo.proposals = [FIX];
    const id = await night();
    await repo.api.adopt({ id, reason: "Good after all" });
    expect([await stateOf(repo, id), repo.read(SKILL)]).toEqual(["adopted", expect.stringContaining("sky say blue")]);
    await repair(repo);
    await repo.api.rollback({ skill: "colours", reason: "No" });
    expect(repo.read(SKILL)).toBe(COLOURS[SKILL]);
  });

  test("the candidate waits again, and a repair brings the evidence back but not the decision", async () => {
    const { repo, id } = await copy();
    await repo.api.adopt({ id, reason: "Good" });
    goOn(repo);
    repo.git("revert", "--no-edit", "HEAD^");
    expect(codes(await repo.api.ledgerVerify())).toEqual(["ledger-restarted", "record-missing"]);
    const { done } = await repair(repo);
    expect(done).toEqual([expect.stringMatching(/^Brought \d+ files/), expect.stringContaining(`adopted ${id}`)]);
    expect(await stateOf(repo, id)).toBe("queued");
    expect(await repo.api.ledgerRepair()).toEqual({ ok: true, done: [], findings: [], record: null });
    expect((await repo.api.reject({ id, reason: "No" })).candidates).toEqual([id]);
  });

  test("that kept its record, the state follows the skill's bytes", async () => {
    const { repo, id } = await copy();
    await repo.api.adopt({ id, reason: "Good" });
    repo.git("checkout", "HEAD^", "--", "skills");
    repo.commit();
    expect(await stateOf(repo, id)).toBe("rolled-back");
    await expect(repo.api.rollback({ skill: "colours", reason: "No" })).rejects.toThrow(/no adoption/);
    await repair(repo);
    repo.write({ [SKILL]: `${COLOURS[SKILL]}Mine.\n` });
    expect(await stateOf(repo, id)).toBe("rolled-back");
    repo.git("checkout", ".");
    expect((await repo.api.adopt({ id, reason: "Yes" })).forced).toBe(false);
    expect(await stateOf(repo, id)).toBe("adopted");
  });
});

test.each([
  ["a cherry-pick of the adoption alone", true, (git) => [git("checkout", "-q", "main"), git("cherry-pick", "work^")]],
  ["a rebase that drops the night", true, (git) => git("rebase", "-q", "--onto", "main", "work~2")],
  ["a rebase that drops the adoption", false, (git) => git("rebase", "-q", "--onto", "work~2", "work^")],
  [
    "a squash",
    true,
    (git) => [git("checkout", "-q", "main"), git("merge", "--squash", "work"), git("commit", "-m", "All")],
  ],
  ["a reset", false, (git) => [git("reset", "-q", "--hard", "work~2"), git("cherry-pick", "work@{1}")]],
])("decisions work after %s, also once git has forgotten the rest", async (_name, adopted, move) => {
  const { repo, id } = await copy();
  repo.git("checkout", "-qb", "work");
  repo.commit("Night");
  await repo.api.adopt({ id, reason: "Good" });
  goOn(repo);
  move(repo.git);
  repo.git("checkout", "-qB", "main");
  forget(repo);
  if (adopted) await repo.api.rollback({ skill: "colours", reason: "No" });
  else await repo.api.adopt({ id, reason: "Again" });
  expect(repo.read(SKILL).includes("sky say blue")).toBe(!adopted);
  await repair(repo);
});

test("whichever record git drops, everything can still be read", async () => {
  const { repo, id } = await copy();
  await repo.api.adopt({ id, reason: "Good" });
  for (const file of recordFiles(repo)) {
    const text = repo.read(file);
    rmSync(join(repo.root, file));
    const { api } = repo;
    const [{ skills }] = await Promise.all([api.status(), api.queue({ all: true }), api.report({ out: "page.html" })]);
    expect(skills).toHaveLength(1);
    repo.write({ [file]: text });
  }
});

test("a repair leaves an altered record alone, and says how to put it back", async () => {
  const { repo, id } = await copy();
  repo.commit("Night");
  const file = recordFiles(repo).find((name) => name.includes("verdict"));
  repo.write({ [file]: repo.read(file).replace('"trials": ', '"trials": 1') });
  repo.commit("Edit");
  const { code, stdout } = await repo.text("ledger", "repair");
  expect([code, repo.git("log", "-1", "--format=%s"), repo.git("status", "--porcelain")]).toEqual([1, "Edit", ""]);
  repo.git(.../`git (restore .*?)`/.exec(stdout)[1].split(" "));
  expect((await repo.api.adopt({ id, reason: "Good" })).type).toBe("adopt");
});

test("a candidate that git merged counts as adopted, and a repair records by whom", async () => {
  const { repo, id, candidate } = await copy();
  repo.git("merge", "--squash", candidate.branch);
  repo.git("commit", "--author", "Ann <ann@example.com>", "-m", "Blue is right");
  expect(await stateOf(repo, id)).toBe("adopted");
  await repair(repo);
  const { decision } = await repo.api.show({ id });
  expect(decision).toMatchObject({ type: "adopt", by: "Ann <ann@example.com>", reason: "Blue is right" });
  await repo.api.rollback({ skill: "colours", reason: "No" });
  expect(repo.read(SKILL)).toBe(COLOURS[SKILL]);
});

describe("one branch adopts and another rejects", () => {
  async function merged() {
    const { repo, id } = await copy();
    repo.commit("Night");
    repo.git("checkout", "-qb", "other");
    await repo.api.reject({ id, reason: "Not our voice" });
    repo.git("checkout", "-q", "main");
    await repo.api.adopt({ id, reason: "Good" });
    repo.git("merge", "--no-edit", "other");
    return { repo, id };
  }

  test("the clash is named until the change is rolled back", async () => {
    const { repo, id } = await merged();
    const message = expect.stringMatching(new RegExp(`colours .*${id}.*adopted \\("Good"\\).*rejected \\("Not our`));
    for (const result of [await repo.api.ledgerVerify(), await repo.api.verify(), await repo.api.ledgerRepair()])
      expect(result.findings).toContainEqual(expect.objectContaining({ code: "decision-clash", message }));
    expect((await repo.api.show({ id })).notes).toContainEqual(message);
    await repo.api.rollback({ skill: "colours", reason: "They are right" });
    expect([(await repo.api.ledgerVerify()).ok, repo.read(SKILL)]).toEqual([true, COLOURS[SKILL]]);
  });

  test("or kept, with a reason", async () => {
    const { repo, id } = await merged();
    await expect(repo.api.ledgerRepair({ keep: [id] })).rejects.toThrow(/needs --reason/);
    expect((await repair(repo, { keep: [id], reason: "We talked" })).record.reason).toBe("We talked");
    expect(await stateOf(repo, id)).toBe("adopted");
    await expect(repo.api.ledgerRepair({ keep: [id], reason: "Again" })).rejects.toThrow(/No decisions clash/);
  });
});

describe("a rejection", () => {
  test("bars the same version from another branch, even if it comes without its verdict", async () => {
    const { repo, id } = await copy();
    judgeAgain(repo, id, { candidate: "00000000" });
    const twin = recordFiles(repo).at(-1);
    repo.git("checkout", "-qb", "other");
    repo.commit("Night");
    await repo.api.reject({ id, reason: "Not our voice" });
    repo.git("checkout", "-q", "main");
    repo.git("checkout", "other", "--", twin, "ledger/files");
    repo.commit("Another night");
    expect(await stateOf(repo, "00000000")).toBe("queued");
    repo.git("cherry-pick", "other");
    expect([await stateOf(repo, "00000000"), (await repo.api.queue()).candidates]).toEqual(["rejected", []]);
    await expect(repo.api.adopt({ id: "00000000", reason: "Good" })).rejects.toThrow(/was rejected/);
  });

  test("survives a rename of the skill", async () => {
    const repo = await world({ proposals: [FIX, { giveUp: "No more." }] });
    const [{ id }] = (await repo.api.improve({ skill: "colours" })).candidates;
    await repo.api.reject({ id, reason: "Not our voice" });
    for (const part of ["skills", "suites", "heldout"]) repo.git("mv", `${part}/colours`, `${part}/hues`);
    repo.write({ "skills/hues/SKILL.md": COLOURS[SKILL].replace("name: colours", "name: hues") });
    repo.commit();
    repo.proposals = [FIX];
    const { candidates } = await repo.api.improve({ skill: "hues" });
    expect([candidates.length, (await repo.api.queue()).candidates]).toEqual([1, []]);
    await expect(repo.api.adopt({ id: candidates[0].id, reason: "Good" })).rejects.toThrow(/rejected/);
  });
});

test("a large deployment's roster that git drops is named, and brought back", async () => {
  const others = Array.from({ length: 9 }, (_, at) => [`skills/s${at}/SKILL.md`, skillText(`s${at}`, "Be brief.")]);
  const repo = await world({ files: { ...COLOURS, ...Object.fromEntries(others) } });
  await repo.api.eval({ skills: ["colours"] });
  repo.commit("Measure");
  repo.git("rm", "-rq", "ledger/files");
  repo.commit("Drop");
  expect(codes(await repo.api.ledgerVerify())).toEqual(["file-missing"]);
  expect((await repair(repo)).record.restored).toHaveLength(1);
});
