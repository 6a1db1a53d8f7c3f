import { expect, test } from "vitest";
import { CATALOGUE } from "../../src/ops/catalogue.js";
import { folder } from "../support/builders.js";
import { at, repository, start } from "../support/repo.js";
import { COLOURS, FIX, world } from "../support/world.js";

const HOSTED = { ...COLOURS, "ratchet.yaml": "agent:\n  provider: anthropic\n  model: some-model\n" };

async function expectBadInput(repo, args, message) {
  const { code, stderr, json } = await repo.run(...args);
  expect(stderr).toMatch(message);
  expect(stderr.trimEnd().split("\n")).toHaveLength(1);
  expect([code, json.error.kind]).toEqual([2, "input"]);
}

test("no git repository, and no commit yet", async () => {
  const repo = at(folder(HOSTED));
  await expectBadInput(repo, ["improve", "colours"], /not in a git repository. Run `git init`/);
  repo.git("init", "-q");
  await expectBadInput(repo, ["improve", "colours"], /no commit yet/);
});

test.each([
  ["no key", {}, ["improve", "colours"], /ANTHROPIC_API_KEY/],
  ["no agent", { "ratchet.yaml": "repeats: 2\n" }, ["eval"], /ratchet.yaml: .*no `agent`/],
  ["a bad config", { "ratchet.yaml": "sandbox: auto\nrepaets: 2\n" }, ["queue"], /ratchet.yaml:2: .*repeats/],
  [
    "an unknown skill in a deployment",
    { "ratchet.yaml": "deployments:\n  one:\n    - colors\n" },
    ["eval"],
    /ratchet.yaml:3: .*colours/,
  ],
  [
    "a broken case",
    { "suites/colours/more.yaml": "- id: a\n  input: b\n  expeted: c\n" },
    ["eval"],
    /more.yaml:3: .*expected/,
  ],
  [
    "an empty suite",
    { "suites/colours/cases.json": "[]", "heldout/colours/cases.json": "[]" },
    ["eval", "colours"],
    /no cases/,
  ],
  ["an unknown skill", {}, ["improve", "colors"], /colors.*colours/],
  ["an unknown id", {}, ["adopt", "abcd1234", "--reason", "Good"], /no candidate "abcd1234"/],
  ["no reason", {}, ["reject", "abcd1234"], /--reason: It is required/],
  ["a flag that is no number", {}, ["eval", "--repeats", "many"], /--repeats: .*number/],
  ["an unknown arm", {}, ["eval", "--arms", "alone,solo"], /--arms: .*"together"/],
  ["an unknown command", {}, ["improv"], /Unknown command.*improve/],
])("%s gets one message and exit 2, and nothing is written", async (_name, files, args, message) => {
  const repo = repository({ ...HOSTED, ...files });
  await expectBadInput(repo, args, message);
  expect(repo.git("status", "--porcelain")).toBe("");
});

test("a model's control characters are shown as text", async () => {
  const hostile = "\u001b]0;owned\u0007\u009b2J\u202e";
  const repo = await world({ proposals: [{ ...FIX, why: `Because ${hostile}` }] });
  const improved = await repo.text("improve", "colours");
  const [{ id }] = (await repo.api.queue()).candidates;
  const shown = [improved, await repo.text("show", id, "--transcripts"), await repo.run("show", id)];
  for (const { stdout, stderr } of shown) {
    for (const character of ["\u001b", "\u0007", "\u009b", "\u202e"]) expect(stdout + stderr).not.toContain(character);
  }
  expect(shown[1].stdout).toContain("Because \\x1b]0;owned\\x07");
  expect(shown[2].json.why).toContain(hostile);
});

test("every operation is in the help and has a view", async () => {
  const [brief, { stdout, code }] = await Promise.all([start(["--help"]).done, start(["--help", "--all"]).done]);
  expect([brief.code, code]).toEqual([0, 0]);
  expect(brief.stdout.trimEnd().split("\n").length).toBeLessThanOrEqual(45);
  for (const name of Object.keys(CATALOGUE)) {
    expect(brief.stdout).toMatch(new RegExp(`^  (.*, |and )?${name.split(" ")[0]}\\b`, "m"));
    expect(stdout).toMatch(new RegExp(`^  ${name.split(" ")[0]}\\b`, "m"));
    expect((await import(`../../src/cli/views/${name.replace(" ", "-")}.ts`)).view).toBeTypeOf("function");
  }
});
