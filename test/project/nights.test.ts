// What the owner is told of each kind of night. The nights are real, and the model is simulated.
import { expect, test } from "vitest";
import { view as sweepText } from "../../src/cli/views/sweep.js";
import { caseOf, change, obey, rule, skillFiles, world } from "../support/world.js";

const AIR = skillFiles(
  "air",
  { sky: "red", cloud: "red", wind: "right" },
  { sky: "right", cloud: "right", wind: "right" },
  { sky: "right" },
);
const files = { ...AIR, ...skillFiles("water", { sea: "right" }, { sea: "right" }) };
const [SKY, CLOUD] = ["sky", "cloud"].map((topic) => change(topic, "red", "right"));
const mended = ({ system }, topic) => system.includes(rule(topic, "right"));
const JARGON = /\b(fresh pairs?|cells?|wealth|odds|the gate|bindings?)\b|\d to 1\b/i;

async function told(repo, id) {
  const { account } = await repo.api.show({ id });
  const text = account.sections
    .flatMap(({ blocks }) => blocks.flatMap((block) => block.text ?? block.items ?? []))
    .join("\n");
  expect(text).not.toMatch(JARGON);
  return { ...account, text };
}

test("a stack reads alike everywhere, and a lower change says what is known of it alone", async () => {
  const answer = (asked) =>
    mended(asked, "sky") && !mended(asked, "cloud") && asked.input.includes("sea") ? "rough" : obey(asked);
  const repo = await world({ files, proposals: [SKY, CLOUD], answer });
  const digest = await repo.api.sweep({ markdown: ".ratchet/digest.md" });
  const [lower, top] = (await repo.api.queue()).candidates;
  const whole = await told(repo, top.id);
  const water = (await repo.api.status()).skills[1].version.slice(0, 8);
  expect(whole.summary).toMatch(/^3 cases better, none worse/);
  expect(whole.text).toMatch(new RegExp(`Nothing got worse in water \\(1 case\\).*installed: water ${water}`, "s"));
  expect(whole.text).toContain(`took ${lower.trials + top.trials} trials`);

  await repo.api.report({ out: ".ratchet/page.html" });
  const [pull] = (await repo.api.publish({ dryRun: true })).pullRequests;
  const posted = [repo.read(".ratchet/digest.md"), pull.body, pull.title];
  for (const text of [...posted, top.summary, sweepText(digest, { all: false }), repo.read(".ratchet/page.html")]) {
    expect(text).toContain(whole.summary);
  }
  expect(posted.join()).not.toContain("hidden");
  expect(sweepText(digest, { all: false })).toMatch(/\nNext: ratchet review.*$/);

  expect(await told(repo, lower.id)).toMatchObject({
    status: `ready as a part of ${top.id}`,
    text: expect.stringContaining("not checked without the later ones"),
  });
  await repo.api.sweep();
  const harmful = await told(repo, lower.id);
  expect(harmful).toMatchObject({ tone: "bad", summary: expect.stringContaining("worse without the later changes") });
  expect(harmful.text).toMatch(/^Do not adopt it without.*sea.*Yes, if you adopt only this far/s);
  expect(JSON.stringify(harmful.commands)).not.toContain("adopt");
  expect((await told(repo, top.id)).text).not.toContain("Do not adopt");
});

test("a trade's counts are those that adopting it records", async () => {
  const more = JSON.stringify(["dawn", "dusk", "noon"].map((id) => caseOf(id, "sky", "right")));
  const repo = await world({
    files: { ...files, "suites/air/more.json": more },
    proposals: [CLOUD, SKY],
    answer: (asked) => (mended(asked, "sky") && asked.input.includes("wind") ? "gusty" : obey(asked)),
  });
  await repo.api.sweep();
  const [{ id, parent, trade }] = (await repo.api.queue()).offered;
  const { summary, text } = await told(repo, id);
  expect(summary).toContain(`${trade.gained.length} cases better, ${trade.lost.length} worse`);
  expect(text).toMatch(new RegExp(`on top of ${parent}.*got worse: wind\\. Nothing got worse in water`, "s"));
});

test("a stack that an outage cut short is said to go on, and the outage is told once", async () => {
  const answer = (asked) => (mended(asked, "sky") && asked.input.includes("sea") ? { status: 400 } : obey(asked));
  const repo = await world({ files, proposals: [SKY, CLOUD], answer });
  const digest = await repo.api.sweep();
  const printed = sweepText(digest, { all: false });
  expect(printed.match(/an outage/g)).toHaveLength(1);
  expect(printed).toMatch(/--resume.*Not finished: the next run goes on\n {2}- air/s);
  expect(printed).not.toMatch(JARGON);
  await repo.api.report({ out: ".ratchet/page.html" });
  expect(repo.read(".ratchet/page.html")).toContain("not finished: the next run goes on");
  const { status, text } = await told(repo, digest.skills.find(({ skill }) => skill === "air").candidates.at(-1).id);
  expect(status).toBe("testing did not finish");
  expect(text).toMatch(/not queued yet.*with the changes that it builds on.*Not known/s);
});

test("the digest names no held-out case that could not be measured, and a budget too small to begin is called that", async () => {
  const answer = (asked) => (asked.input.includes("hidden") ? { status: 400 } : obey(asked));
  const repo = await world({ files: AIR, proposals: [], answer });
  expect(sweepText(await repo.api.sweep({ maxCalls: 1 }))).toContain("too small to begin: raise --max-calls.");
  const digest = await repo.api.sweep({ markdown: ".ratchet/digest.md" });
  expect(sweepText(digest)).toContain("hidden-sky");
  expect(repo.read(".ratchet/digest.md")).toMatch(/air: .*a held.+out case/);
  expect(repo.read(".ratchet/digest.md")).not.toContain("hidden");
});
