import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder, skillText } from "../support/builders.js";
import { obey, rule, rules, skillFiles, world } from "../support/world.js";

const SKILL = "skills/colours/SKILL.md";
const edited = (repo, from, to) => folder({ "SKILL.md": repo.read(SKILL).replace(from, to) });
const fixed = (repo) => edited(repo, rule("sky", "green"), rule("sky", "blue"));

test("a base at 0.4 and a candidate at 1.0 differ by +0.6", async () => {
  const right = { a: "yes", b: "yes", c: "yes", d: "yes", e: "yes" };
  const repo = await world({ files: skillFiles("colours", { ...right, a: "no", b: "no", c: "no" }, right) });
  const { code, json } = await repo.run(
    "propose",
    "colours",
    "--from",
    folder({ "SKILL.md": skillText("colours", rules(right)) }),
  );
  expect([code, json.verdict, json.state]).toEqual([0, "improved", "queued"]);
  expect((await repo.api.show({ id: json.id })).evidence).toMatchObject({
    gain: 0.6,
    before: { alone: { mean: 0.4 } },
    after: { alone: { mean: 1 } },
  });
});

test("takes a git ref, and gives the same version as a folder would", async () => {
  const repo = await world();
  const from = fixed(repo);
  repo.git("checkout", "-qb", "mend");
  repo.write({ [SKILL]: repo.read(SKILL).replace("sky say green", "sky say blue") });
  repo.commit();
  repo.git("checkout", "-q", "main");
  const first = await repo.api.propose({ skill: "colours", from: "mend" });
  expect(first.verdict).toBe("improved");
  expect(await repo.api.propose({ skill: "colours", from })).toMatchObject({ id: first.id, spent: { calls: 0 } });
  await expect(repo.api.propose({ skill: "colours", from: "--nothing" })).rejects.toThrow(
    /neither a folder nor a git ref/,
  );
});

test("a link in a ref cannot bring held-out cases into a skill", async () => {
  const repo = await world();
  repo.git("checkout", "-qb", "linked");
  symlinkSync("../../heldout/colours/cases.json", join(repo.root, "skills/colours/notes.md"));
  repo.commit();
  repo.git("checkout", "-q", "main");
  expect(await repo.api.propose({ skill: "colours", from: "linked" })).toMatchObject({
    verdict: "invalid",
    reasons: ["It changes nothing."],
  });
});

test("a change that only does harm is regressed and exits 1, and is invalid the second time", async () => {
  const repo = await world();
  const from = edited(repo, rule("snow", "white"), rule("snow", "red"));
  const { code, json } = await repo.run("propose", "colours", "--from", from);
  expect([code, json.verdict]).toEqual([1, "regressed"]);
  expect(await repo.api.propose({ skill: "colours", from })).toMatchObject({ verdict: "invalid", spent: { calls: 0 } });
});

test("an identical copy is invalid and costs nothing", async () => {
  const repo = await world();
  expect(await repo.api.propose({ skill: "colours", from: "HEAD" })).toMatchObject({ verdict: "invalid", trials: 0 });
  expect(repo.mock.requests).toEqual([]);
});

test("a budget that ends in the gate is inconclusive, and the next try goes on from its wealth", async () => {
  const repo = await world();
  const from = fixed(repo);
  const { code, json } = await repo.run("propose", "colours", "--from", from, "--max-calls", "22");
  expect([code, json.verdict]).toEqual([3, "inconclusive"]);
  expect(json.reasons.join(" ")).toMatch(/About \d+ more trials/);
  const cut = (await repo.api.show({ id: json.id })).proof;
  expect(cut.value).toBeGreaterThan(1);

  expect(await repo.api.propose({ skill: "colours", from })).toMatchObject({ id: json.id, verdict: "improved" });
  const { proof } = await repo.api.show({ id: json.id });
  expect(proof).toMatchObject({ threshold: cut.threshold, pairs: cut.pairs });
});

test("a second sweep on one version faces four times the threshold", async () => {
  const repo = await world();
  const thresholds = [];
  for (const replace of ["For sky say blue.", "Mind this. For sky say blue."]) {
    repo.proposals = [{ file: "SKILL.md", find: rule("sky", "green"), replace, why: "Blue." }];
    const [{ id }] = (await repo.api.improve({ skill: "colours" })).candidates;
    thresholds.push((await repo.api.show({ id })).proof.threshold);
    await repo.api.reject({ id, reason: "No" });
  }
  expect(thresholds.map(Math.round)).toEqual([33, 133]);
});

const PADDING = "and do take your time over this, weighing each shade with the greatest of care, ".repeat(6);
const wordy = (body) => ({
  ...skillFiles("colours", {}, { sky: "blue", snow: "white" }),
  [SKILL]: skillText("colours", body),
});

test("a shorter wording of a rule that a case needs is leaner", async () => {
  const repo = await world({ files: wordy(`- Look up, ${PADDING}then: For sky say blue.\n- For snow say white.`) });
  const candidate = await repo.api.propose({ skill: "colours", from: edited(repo, `Look up, ${PADDING}then: `, "") });
  expect(candidate).toMatchObject({ verdict: "leaner", state: "queued" });
  const { cost } = (await repo.api.show({ id: candidate.id })).evidence;
  expect(cost.after.tokens).toBeLessThan(cost.before.tokens / 2);
});

test("deleting a rule that no case needs is not", async () => {
  const safety = `- Never paint the cat, ${PADDING}ever.`;
  const repo = await world({ files: wordy(`- For sky say blue.\n- For snow say white.\n${safety}`), answer: obey });
  const candidate = await repo.api.propose({ skill: "colours", from: edited(repo, safety, "") });
  expect(candidate.verdict).toBe("no-gain");
  expect(candidate.reasons[0]).toMatch(/No case was seen to depend on ".*Never paint the cat/);
});
