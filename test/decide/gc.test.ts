import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { change, FIX, obey, world } from "../support/world.js";

test("drops uncited transcripts and finished branches, and keeps a queued candidate whole", async () => {
  const repo = await world({ proposals: [change("sky", "green", "red"), change("sky", "green", "pink"), FIX] });
  const [dropped, edited, queued] = (await repo.api.improve({ skill: "colours" })).candidates;
  repo.git("branch", "-f", edited.branch, "HEAD");
  const shown = await repo.api.show({ id: queued.id, transcripts: true });
  const answersOf = async ({ id }) =>
    Object.values((await repo.api.show({ id, transcripts: true })).transcripts).map(
      ({ transcript }) => transcript.output,
    );
  expect(await answersOf(dropped)).toContain("red");
  expect(await repo.api.gc({ keepDays: 1 })).toEqual({ transcripts: 0, bytes: 0, branches: [] });

  const collected = await repo.api.gc();
  expect(collected.branches).toEqual([dropped.branch]);
  expect(collected.transcripts).toBeGreaterThan(Object.keys(shown.transcripts).length);
  expect(await repo.api.show({ id: queued.id, transcripts: true })).toEqual(shown);
  expect(await answersOf(dropped)).not.toContain("red");
  expect(await repo.api.ledgerVerify()).toMatchObject({ ok: true, findings: [] });
});

test("keeps what an interrupted run still needs", async () => {
  const repo = await world();
  await repo.api.improve({ skill: "colours", maxCalls: 30 });
  expect((await repo.api.gc()).transcripts).toBe(0);
  expect((await repo.api.improve({ skill: "colours", resume: true })).outcome).toBe("queued");
});

test("a large run's trials are compressed, and are still verified and resumed", async () => {
  const repo = await world({ answer: (request) => (repo.trials().length === 7 ? { status: 400 } : obey(request)) });
  const flags = { arms: ["alone"], repeats: 240 };
  await repo.api.eval(flags);
  await repo.api.eval({ ...flags, resume: true });
  expect(repo.trials()).toHaveLength(1201);
  const [file] = readdirSync(join(repo.root, "ledger/trials"));
  expect(file).toMatch(/\.jsonl\.gz$/);
  expect((await repo.api.ledgerVerify()).ok).toBe(true);
  writeFileSync(join(repo.root, "ledger/trials", file), "x");
  expect((await repo.api.ledgerVerify()).findings).toContainEqual(expect.objectContaining({ code: "trials-altered" }));
});
