import { expect, test } from "vitest";
import { forgeJoint, forgeTrade } from "../support/verdicts.js";
import { COLOURS, change, FIX, skillFiles, world } from "../support/world.js";

test("improve, queue, show and the digest give one account, and a trade is apart from the queue", async () => {
  const repo = await world();
  const { accounts, skills } = await repo.api.sweep({ markdown: "digest.md" });
  const [{ id }] = skills[0].candidates;
  const { account } = await repo.api.show({ id });
  expect(account.summary).toMatch(/^\d cases? better, none worse/);
  expect(accounts.map(({ summary }) => summary)).toEqual([account.summary]);
  expect(await repo.api.queue()).toMatchObject({ candidates: [{ id, summary: account.summary }], offered: [] });
  for (const file of ["digest.md", `candidates/${id}/evidence.md`]) {
    expect(repo.read(file)).toContain(account.summary);
    expect(repo.read(file)).not.toContain("hidden");
  }
  expect((await repo.text("show", id)).stdout).toMatch(
    /ready to adopt.*\{\+blue\+\}.*Why: The sky is blue.*before │ green\nafter +│ blue.*worse\?\nNo\..*costs.*not tested.*ratchet adopt.*Statistics/s,
  );

  forgeTrade(repo, id);
  expect(await repo.api.queue()).toMatchObject({ candidates: [], offered: [{ id, state: "offered" }] });
  expect((await repo.text("queue")).stdout).toMatch(/^Trades.*\n.*better, 1 worse/);
});

test("a conflict is on both candidates until one is rejected", async () => {
  const repo = await world({
    files: { ...COLOURS, ...skillFiles("sounds", { cat: "woof" }, { cat: "meow" }) },
    proposals: ({ input }) => (input.includes("For cat say woof") ? change("cat", "woof", "meow") : FIX),
  });
  await repo.api.sweep();
  const { candidates } = await repo.api.queue();
  const [first, second] = candidates.map(({ id }) => id);
  const warning = async (id) => JSON.stringify((await repo.api.show({ id })).account.sections[0]);
  expect(await warning(first)).not.toContain("onflict");
  forgeJoint(repo, candidates, "regressed");
  expect(await warning(first)).toMatch(new RegExp(`Conflict.*${second}.*break grass`));
  expect(await warning(second)).toMatch(new RegExp(`Conflict.*${first}`));
  expect((await repo.api.queue()).candidates.map(({ inConflict }) => inConflict)).toEqual([true, true]);
  await repo.api.reject({ id: second, reason: "It conflicts." });
  expect(await warning(first)).not.toContain("onflict");
});
