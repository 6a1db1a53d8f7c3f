import { appendFileSync, cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Ledger } from "../../src/ledger/ledger.js";
import { recordPath } from "../../src/ledger/record-file.js";
import { verifyLedger } from "../../src/ledger/verify.js";
import { hashOf } from "../../src/util/hash.js";
import { folder } from "../support/builders.js";
import { at } from "../support/repo.js";
import { world } from "../support/world.js";

const note = (reason) => ({
  type: "reject",
  skill: "a",
  candidates: ["b"],
  by: "c",
  reason,
  baseline: null,
  version: null,
});
const codes = ({ findings }) => findings.map(({ code }) => code);

describe("a ledger with a queued candidate", () => {
  let original;
  let id;
  async function copy() {
    if (!original) {
      original = await world();
      id = (await original.api.improve({ skill: "colours" })).candidates[0].id;
      original.commit();
    }
    const repo = at(folder());
    cpSync(original.root, repo.root, { recursive: true });
    const find = (part, text = "") =>
      readdirSync(join(repo.root, "ledger", part), { recursive: true })
        .map((name) => `ledger/${part}/${name}`)
        .findLast((name) => name.includes(text));
    return { repo, find, path: (name) => join(repo.root, name) };
  }

  test.each([
    [
      "an edited record",
      "record-altered",
      ({ repo, find }) =>
        repo.write({
          [find("records", "verdict")]: repo.read(find("records", "verdict")).replace('"trials": ', '"trials": 1'),
        }),
    ],
    ["a deleted record", "record-missing", ({ find, path }) => rmSync(path(find("records", "measurement")))],
    [
      "an edited trial",
      "trials-altered",
      ({ repo, find }) => repo.write({ [find("trials")]: repo.read(find("trials")).replace('"fail"', '"pass"') }),
    ],
    ["deleted trials", "trials-missing", ({ find, path }) => rmSync(path(find("trials")))],
    [
      "an edited file of the candidate",
      "file-altered",
      ({ find, path }) => appendFileSync(path(find("files")), "More."),
    ],
    [
      "an edited transcript",
      "transcript-altered",
      ({ find, path }) => writeFileSync(path(find("transcripts", ".gz")), "x"),
    ],
    ["a deleted transcript", "transcript-missing", ({ find, path }) => rmSync(path(find("transcripts", ".gz")))],
  ])("shows %s, and nothing is adopted from it", async (_name, code, damage) => {
    const handles = await copy();
    damage(handles);
    const result = await handles.repo.api.ledgerVerify();
    expect([result.ok, codes(result)]).toEqual([false, expect.arrayContaining([code])]);
    await expect(handles.repo.api.adopt({ id, reason: "Good" })).rejects.toMatchObject({ kind: "refused" });
  });

  test("shows that its newest record was deleted, even in a commit", async () => {
    const { repo, find } = await copy();
    repo.git("rm", "-q", find("records"));
    repo.commit();
    const { code, json } = await repo.run("ledger", "verify");
    expect([code, codes(json)]).toEqual([1, expect.arrayContaining(["record-deleted"])]);
  });

  test("says that it was started anew, once a new one has begun", async () => {
    const { repo, path } = await copy();
    rmSync(path("ledger"), { recursive: true });
    expect((await repo.api.ledgerVerify()).ok).toBe(false);
    new Ledger(repo.root).append(note("Anew"));
    expect(await repo.api.ledgerVerify()).toMatchObject({ ok: true, findings: [{ code: "ledger-restarted" }] });
  });

  test("is read the same with a deleted, a torn or an edited index", async () => {
    const { repo, path } = await copy();
    const expected = await repo.api.queue();
    const index = ".ratchet/index.json";
    for (const damage of [
      () => rmSync(path(".ratchet"), { recursive: true }),
      () => repo.write({ [index]: repo.read(index).slice(0, 200) }),
      () => repo.write({ [index]: repo.read(index).replace('"improved"', '"regressed"') }),
    ]) {
      damage();
      expect(await repo.api.queue()).toEqual(expected);
    }
    expect(expected.candidates).toHaveLength(1);
    expect(repo.git("status", "--porcelain")).toBe("");
  });
});

test("any text survives a record, in the order written", () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: "binary" }), { maxLength: 4 }), (reasons) => {
      const root = folder();
      const ledger = new Ledger(root);
      for (const reason of reasons) ledger.append(note(reason));
      const { records, findings } = verifyLedger(root);
      expect([records.map(({ reason }) => reason), findings]).toEqual([reasons, []]);
    }),
    { numRuns: 25 },
  );
});

test("the next record joins those of two writers", () => {
  const root = folder();
  const writers = [new Ledger(root), new Ledger(root)];
  for (const writer of writers) writer.records();
  const heads = writers.map((writer, index) => writer.append(note(`Writer ${index}`)).hash);
  expect(new Ledger(root).append(note("Later")).parents.sort()).toEqual(heads.sort());
});

test("a later release's type is passed over, and its format is refused by name", () => {
  const root = folder();
  const first = new Ledger(root).append(note("First"));
  const plant = (format) => {
    const content = { format, at: "2099-01-01T00:00:00.000Z", parents: [first.hash], type: "novelty" };
    const record = { hash: hashOf(content), ...content };
    writeFileSync(join(root, recordPath(record)), JSON.stringify(record));
  };
  plant(1);
  expect(new Ledger(root).records()).toHaveLength(1);
  plant(2);
  expect(() => new Ledger(root).records()).toThrow(/format 2.*Upgrade/);
});
