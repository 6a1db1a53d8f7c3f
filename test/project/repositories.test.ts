import { describe, expect, test } from "vitest";
import { folder } from "../support/builders.js";
import { at } from "../support/repo.js";
import { COLOURS, FIX, skillFiles, world } from "../support/world.js";

const { "skills/colours/SKILL.md": SKILL, ...SUITE } = COLOURS;

describe("a skill at the top of the repository", () => {
  const files = { ...SUITE, "SKILL.md": SKILL };

  test("is not shown to the improver with a report in it", async () => {
    const repo = await world({ files });
    await repo.api.eval();
    repo.write({ "report.html": "<td>hidden-coal</td><pre>Tell me about coal, hidden-coal.</pre>" });
    await expect(repo.api.improve({ skill: "colours" })).rejects.toThrow(/report.html.*held-out case hidden-coal/);
    expect(repo.briefs()).toEqual([]);
  });

  test("is not made stale by its own digest", async () => {
    const repo = await world({ files });
    await expect(repo.api.sweep({ markdown: "digest.md" })).rejects.toThrow(/part of the skill colours/);
    expect(repo.mock.requests).toEqual([]);
    await repo.api.sweep({ markdown: ".ratchet/digest.md" });
    expect((await repo.api.queue()).candidates).toMatchObject([{ state: "queued" }]);
  });
});

test("a change to one of two folders of a name never lands in the other", async () => {
  const repo = await world({ files: { ...COLOURS, ".claude/skills/colours/SKILL.md": SKILL } });
  await expect(repo.api.improve({ skill: "skills/colours" })).rejects.toThrow(/is also called "colours"/);
  expect((await repo.api.sweep()).skills).toMatchObject([{ skipped: "error" }]);
  expect(repo.mock.requests).toEqual([]);
  expect((await repo.api.sweep({ skills: [".claude/skills/colours"] })).skills).toMatchObject([{ outcome: "queued" }]);
});

test("the branch of a skill that git ignores ends with the change alone", async () => {
  const repo = await world({
    files: { ...SUITE, ".gitignore": ".claude\n", ".claude/skills/colours/SKILL.md": SKILL },
  });
  const [{ branch }] = (await repo.api.improve({ skill: "colours" })).candidates;
  expect(repo.git("show", "--numstat", "--format=", branch)).toBe("1\t1\t.claude/skills/colours/SKILL.md");
});

test("doctor says when converted line ends make other clones' verdicts stale", async () => {
  const repo = await world();
  const clone = at(folder());
  clone.git("clone", "-q", "-c", "core.autocrlf=true", repo.root, ".");
  const said = async ({ api }) => JSON.stringify(await api.doctor({ offline: true }));
  expect(await said(clone)).toContain("CRLF here and LF in git");
  expect(await said(repo)).not.toContain("CRLF");
});

test("a budget of money that the baseline would exceed is said before the first call", async () => {
  const repo = await world();
  await expect(repo.api.improve({ skill: "colours", maxUsd: 0.001 })).rejects.toThrow(/needs about \$/);
  expect(repo.mock.requests).toEqual([]);
});

test.each([
  ["a case in a script without spaces", "这个改动没有处理请告诉我煤炭的颜色这种问题", "煤炭的颜色"],
  ["a neighbour's case", "It is shaky on water's held-out hidden-lagoon.", "lagoon"],
])("an owner's reason that quotes %s is kept from the improver", async (_name, reason, secret) => {
  const files = {
    ...COLOURS,
    ...skillFiles("water", { sea: "blue", lagoon: "teal" }, { sea: "blue" }, { lagoon: "teal" }),
    "heldout/colours/more.json": JSON.stringify([{ id: "mei", input: "请告诉我煤炭的颜色", expected: "unsure" }]),
  };
  const repo = await world({ files, proposals: [FIX] });
  const [{ id }] = (await repo.api.improve({ skill: "colours" })).candidates;
  await repo.api.reject({ id, reason });
  await repo.api.improve({ skill: "colours" });
  const heard = JSON.stringify(repo.briefs().at(-1));
  expect(heard).toContain("the reason is withheld");
  expect(heard).not.toContain(secret);
});

test("a suite that this agent leaves wholly ungraded is handed off, not called sound", async () => {
  const repo = await world({
    files: {
      "skills/colours/SKILL.md": SKILL,
      "suites/colours/cases.yaml": "- { id: a, input: Hi, applies: false }\n",
    },
    config: { agent: { provider: "command", command: ["node", "-p", "1"] }, repeats: 1 },
  });
  expect(await repo.api.improve({ skill: "colours" })).toMatchObject({
    outcome: "handoff",
    handoff: { reason: expect.stringContaining("Nothing was graded") },
  });
});
