import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeLines } from "../../src/studies/merge.js";
import { folder, skillText } from "../support/builders.js";
import { RIGHT, SKILL } from "../support/studies.js";
import { change, FIX, rule, rules, skillFiles, world } from "../support/world.js";

const WRONG = { ...RIGHT, sky: "green" };
const files = skillFiles("colours", WRONG, { sky: "blue" });
const edit = (repo, from, to) => repo.write({ [SKILL]: repo.read(SKILL).replace(from, to) });
const queued = async (repo) => (await repo.api.queue()).candidates.map(({ id }) => id);
const propose = (repo, says) =>
  repo.api.propose({ skill: "colours", from: folder({ "SKILL.md": skillText("colours", rules(says)) }) });

test("keeps its id when only the suite moved, and costs nothing while it is current", async () => {
  const repo = await world({ files });
  const { id } = await propose(repo, RIGHT);
  expect(await repo.api.retest({ id })).toMatchObject({ id, state: "queued", spent: { calls: 0 } });
  repo.write({ "suites/colours/more.yaml": "- {id: lawn, input: And about grass?, expected: green}" });
  expect((await repo.api.show({ id })).state).toBe("stale");
  const { code, json } = await repo.run("retest", id);
  expect([code, json.id, json.state]).toEqual([0, id, "queued"]);
});

test("merges a handwritten change with an edit of the next line, and replaces the old candidate", async () => {
  const repo = await world({ files });
  const old = await propose(repo, RIGHT);
  edit(repo, rule("grass", "green"), `${rule("grass", "green")} Always.`);
  const fresh = await repo.api.retest({ id: old.id });
  expect(fresh).toMatchObject({ replaces: old.id, state: "queued", author: "owner" });
  expect(await queued(repo)).toEqual([fresh.id]);
  expect((await repo.api.retest({ id: old.id })).id).toBe(fresh.id);
  await repo.api.adopt({ id: fresh.id, reason: "Good" });
  expect(repo.read(SKILL)).toMatch(/sky say blue[\s\S]*Always/);
});

test("refuses a conflict, a change that is already there, and a rejected candidate, before spending", async () => {
  const repo = await world({ files });
  const { id } = await propose(repo, RIGHT);
  const spent = repo.trials().length;
  edit(repo, "sky say green", "sky say pink");
  await expect(repo.api.retest({ id })).rejects.toThrow(/SKILL.md: .* conflicts/);
  edit(repo, "sky say pink", "sky say blue");
  await expect(repo.api.retest({ id })).rejects.toThrow(/already has this change/);
  edit(repo, "sky say blue", "sky say green");
  await repo.api.reject({ id, reason: "No" });
  await expect(repo.api.retest({ id })).rejects.toThrow(/was rejected/);
  expect(repo.trials()).toHaveLength(spent);
});

test("stacks on a parent that is current, and leaves out one that was rejected", async () => {
  const two = skillFiles("colours", { ...WRONG, snow: "red" }, { sky: "blue", snow: "white" });
  const repo = await world({ files: two, proposals: [FIX, change("snow", "red", "white")] });
  const [first, second] = (await repo.api.improve({ skill: "colours" })).candidates;
  edit(repo, /$/, "\nBe brief.\n");
  const parent = await repo.api.retest({ id: first.id });
  const child = await repo.api.retest({ id: second.id });
  expect(child).toMatchObject({ parent: parent.id, base: parent.version, state: "queued" });

  await repo.api.reject({ id: parent.id, reason: "No" });
  await expect(repo.api.retest({ id: first.id })).rejects.toThrow(/was rejected/);
  const alone = await repo.api.retest({ id: child.id });
  expect(alone).toMatchObject({ parent: null, state: "queued" });
  expect(alone.notes.join()).toContain(`leaves out the change of ${parent.id} (rejected)`);
  expect(repo.git("show", `${alone.branch}:${SKILL}`)).toMatch(/sky say green[\s\S]*snow say white[\s\S]*Be brief/);
});

test("settles an inconclusive candidate", async () => {
  const repo = await world({ files });
  const from = folder({ "SKILL.md": skillText("colours", rules(RIGHT)) });
  const { id, verdict } = await repo.api.propose({ skill: "colours", from, maxCalls: 12 });
  expect(verdict).toBe("inconclusive");
  expect(await repo.api.retest({ id })).toMatchObject({ id, verdict: "improved" });
});

test("a merge keeps edits to different lines, and refuses different edits to one", () => {
  const line = fc.nat(7);
  const text = (edits) => Buffer.from(Array.from({ length: 8 }, (_, n) => edits[n] ?? `line ${n}\r\n`).join(""));
  fc.assert(
    fc.property(line, line, fc.constantFrom("", "é\n", "a\nb\n"), (ours, theirs, written) => {
      const merged = mergeLines(text({}), text({ [ours]: written }), text({ [theirs]: "theirs\n" }));
      expect(merged).toEqual(ours === theirs ? null : text({ [ours]: written, [theirs]: "theirs\n" }));
    }),
    { seed: 1 },
  );
});
