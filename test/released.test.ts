// What users stored with a released version must open whole in every later one. Never make these fixtures again:
// add a folder for each new format. The runs in them are of a simulated model.
import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { ratchet } from "../src/index.js";
import { folder } from "./support/builders.js";
import { at } from "./support/repo.js";

function released(name) {
  const repo = at(folder());
  cpSync(`test/fixtures/released/${name}`, repo.root, { recursive: true });
  repo.git("init", "-q");
  repo.signIn();
  repo.commit();
  return repo;
}

test("a repository of format 1 opens whole", async () => {
  const repo = released("format-1");
  const { records } = await repo.api.log();
  const types = ["adopt", "joint", "loop", "measurement", "reject", "rollback", "run", "study", "test", "verdict"];
  expect([...new Set(records.map(({ type }) => type))].sort()).toEqual(types);
  expect(await repo.api.ledgerVerify()).toEqual({ ok: true, records: records.length, findings: [] });
  const { candidates } = await repo.api.queue({ all: true });
  expect(candidates.map(({ skill, state }) => `${skill} ${state}`).sort()).toEqual([
    "air adopted",
    "ice dropped",
    "ice rolled-back",
    "land rejected",
    "sea queued",
  ]);
  expect((await repo.api.status()).skills.map(({ cases }) => cases.regression + cases.heldout)).toEqual([2, 1, 1, 4]);
  expect(await repo.run("receipt", "verify", "air.receipt.json", "skills/air")).toMatchObject({ code: 0 });
  await repo.api.report({ out: "report.html" });
  expect(repo.read("report.html")).toContain("Grass is not blue");
});

test("its queued verdict is still current and can be adopted, and its adoption rolled back", async () => {
  const repo = released("format-1");
  const [{ id }] = (await repo.api.queue()).candidates;
  expect(Object.keys((await repo.api.show({ id, transcripts: true })).transcripts).length).toBeGreaterThan(1);
  await repo.api.adopt({ id, reason: "Still good" });
  await repo.api.rollback({ skill: "air", reason: "Still possible" });
  expect(repo.read("skills/sea/SKILL.md")).toContain("For wave say blue.");
  expect(repo.read("skills/air/SKILL.md")).toContain("For sky say red.");
});

test("the library exports what it did", async () => {
  expect(Object.keys(await import("../src/index.js")).sort()).toEqual(["RatchetError", "ratchet"]);
  const methods = `demo init doctor eval improve sweep propose queue show adopt reject rollback log gc ledgerVerify report
    check retest calibrate ablate conflicts canary regrade judge heldoutSplit heldoutRotate import harvest
    casesDraft casesAdd casesList casesAccept casesDiscard status explain verify record docs receipt
    receiptVerify`;
  expect(Object.keys(ratchet())).toEqual(expect.arrayContaining(methods.split(/\s+/)));
});
