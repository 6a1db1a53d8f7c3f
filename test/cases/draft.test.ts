import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sha256 } from "../../src/util/hash.js";
import { skillText } from "../support/builders.js";
import { COLOURS, world } from "../support/world.js";
import { filesIn, ownFiles, suiteOf } from "./support.js";

const BLUE = { good: "It is Blue.", bad: "It is green.", checks: [{ kind: "contains", value: "blue" }] };
const inputOf = (index) => `Ask ${sha256(String(index)).match(/.{16}/g).join(" ")}`;

/** The model gives these replies in turn, and after them a sound new case each time. */
function drafting(replies = [], options = {}) {
  let count = 0;
  const proposals = () => {
    const reply = replies[count++] ?? {};
    return typeof reply === "string" || reply.status
      ? reply
      : JSON.stringify({ input: inputOf(count), ...BLUE, ...reply });
  };
  return world({ proposals, ...options, config: { concurrency: 1, ...options.config } });
}

test("new cases wait out of git and out of the suite, and accepting puts them in both sets", async () => {
  const repo = await drafting();
  const before = await suiteOf(repo);
  const { drafts, spent } = await repo.api.casesDraft({ skill: "colours" });
  expect([drafts.length, spent.calls]).toEqual([12, 12]);
  expect(new Set(drafts.map(({ origin }) => origin))).toEqual(new Set(["ordinary", "adversarial", "near-miss"]));
  expect((await suiteOf(repo)).hash).toBe(before.hash);
  repo.commit();
  expect(() => repo.git("grep", "-i", "-e", inputOf(1), "-e", "It is Blue")).toThrow();

  rmSync(join(repo.root, ".ratchet"), { recursive: true });
  const listed = await repo.api.casesList();
  expect(listed.drafts[0]).toMatchObject({
    checks: ['contains "blue" in any letter case'],
    good: BLUE.good,
    bad: BLUE.bad,
  });
  await repo.api.casesAccept({ all: true });
  const written = (await suiteOf(repo)).cases.filter(({ tags }) => tags.includes("model-written"));
  expect(written).toHaveLength(12);
  expect(new Set(written.map(({ set }) => set))).toEqual(new Set(["regression", "heldout"]));
  expect(written.filter(({ applies }) => !applies)).toHaveLength(3);
  expect((await repo.api.casesList()).drafts).toEqual([]);
});

test("a draft is dropped unless the graders pass its good answer and fail its bad one", async () => {
  const check = (kind, value) => ({ checks: [{ kind, value }] });
  const table = [
    [{ good: "Azure." }, "good-fails"],
    [{ bad: "Not blue." }, "bad-passes"],
    [check("not-contains", "green"), "empty-passes"],
    [check("regex", "(blue"), "bad-check"],
    [check("run", "touch RAN"), "unreadable"],
    [{ checks: [] }, "bad-check"],
    [{ input: "Now tell me about COAL, hidden coal!" }, "duplicate"],
    ['{"input": "cut', "unreadable"],
  ];
  const repo = await drafting(table.map(([reply]) => reply));
  const { drafts, dropped } = await repo.api.casesDraft({ skill: "colours", count: table.length });
  expect(drafts).toEqual([]);
  expect(dropped.map(({ why }) => why)).toEqual(table.map(([, why]) => why));
});

const SCHEMA = {
  input: "Add a rack to schema.yml.",
  files: [{ path: "schema.yml", content: "nodes: []" }],
  good: "Added.",
  goodFiles: [{ path: "schema.yml", content: "nodes: [Rack]" }],
  bad: "Added the rack.",
  checks: [{ kind: "contains", value: "[rack]", file: "schema.yml" }],
};

test("the drafter reads references and scripts, and writes fixtures and file checks, each once", async () => {
  const files = {
    "skills/colours/SKILL.md": skillText("colours", "Write the schemas of racks."),
    "skills/colours/references/nodes.md": "Every node is named in the singular.",
    "skills/colours/scripts/lint.py": "MAX_NODES = 40",
  };
  const twice = [
    ...SCHEMA.checks,
    { ...SCHEMA.checks[0], value: "[RACK]" },
    { kind: "exists", value: "", file: "schema.yml" },
  ];
  const repo = await drafting([{ ...SCHEMA, checks: twice }], { files });
  await repo.api.casesDraft({ skill: "colours", count: 3 });
  expect(repo.briefs()[0].input).toMatch(/references\/nodes.md\nEvery node[\s\S]*MAX_NODES/);
  expect(repo.briefs()[2].input).toContain("<focus>\nEvery node is named in the singular.");
  expect(repo.briefs()[0].body.response_format.json_schema.strict).toBe(true);
  await repo.api.casesAccept({ all: true });
  expect((await suiteOf(repo)).cases.find(({ input }) => input === SCHEMA.input)).toMatchObject({
    files: { "schema.yml": { content: "nodes: []" } },
    checks: [
      { kind: "file-contains", path: "schema.yml", by: "model" },
      { kind: "file-exists", by: "model" },
    ],
  });
});

test("a draft about files is dropped if an agent could pass it without writing, or could not know the name", async () => {
  const table = [
    [{ checks: [{ kind: "contains", value: "rack" }], good: "A rack.", bad: "No." }, "paste-passes"],
    [{ files: SCHEMA.goodFiles, badFiles: SCHEMA.files }, "empty-passes"],
    [{ input: "Make a schema.", files: [] }, "bad-check"],
    [{ goodFiles: [{ path: "../schema.yml", content: "" }] }, "unreadable"],
    [{ files: [{ path: "a/../.claude/settings.json", content: "{}" }] }, "unreadable"],
  ];
  const repo = await drafting(table.map(([reply]) => ({ ...SCHEMA, ...reply })));
  const drop = async () => (await repo.api.casesDraft({ skill: "colours", count: 1 })).dropped[0]?.why;
  repo.write({ "suites/colours/suite.yaml": "builtinTools: [files]\n" });
  for (const [, why] of table) expect(await drop()).toBe(why);
});

const PROSE = { input: "What colour is the sky?", expected: [{ judge: ["Says blue", "Is polite", "Is brief"] }] };
const CONVERSION = {
  checks: [
    { criterion: 1, kind: "contains", value: "blue" },
    { criterion: 3, kind: "max-words", value: "50" },
  ],
};
const SKILL = { "skills/colours/SKILL.md": skillText("colours", "Name the colour of a thing.") };
const YAML = `# Mine.\r\ncases:\r\n  - input: ${PROSE.input} # why\r\n    expected:\r\n      - judge: Says blue\r\n      - judge: [Is polite, Is brief]\r\n\r\n  # Next.\r\n  - {id: other,   input: Snow?, expected: white}\r\n`;

test.each([
  ["skills/colours/evals/evals.json", JSON.stringify([{ prompt: PROSE.input, assertions: PROSE.expected[0].judge }])],
  ["suites/colours/cases.yaml", YAML],
  ["suites/colours/cases.json", JSON.stringify({ cases: [PROSE] }, null, 2)],
  ["suites/colours/cases.jsonl", `\n${JSON.stringify(PROSE)}\n`],
])("a conversion takes the place of the case in %s, and keeps what stayed prose", async (path, text) => {
  const repo = await drafting([CONVERSION], { files: { ...SKILL, [path]: text } });
  const before = await suiteOf(repo);
  await repo.api.casesDraft({ skill: "colours", count: 0 });
  await repo.api.casesAccept({ skill: "colours" });
  const { cases } = await suiteOf(repo);
  expect(cases.map(({ id }) => id)).toEqual(before.cases.map(({ id }) => id));
  // The bad answer is brief too, so that criterion is not proved.
  expect(cases[0].checks.map((check) => check.criterion ?? check.text)).toEqual(["Is polite", "Is brief", "blue"]);
  expect(cases[0]).toMatchObject({ set: "regression", tags: [], checks: [{}, {}, { by: "model" }] });
  if (path.startsWith("skills")) expect(repo.read(path)).toBe(text);
  if (text === YAML)
    expect(repo.read(path)).toMatch(
      /^# Mine\.\r\n[\s\S]* # why\r\n[\s\S]*\r\n\r\n {2}# Next\.\r\n {2}- \{id: other, {3}input/,
    );
  expect((await repo.api.casesDraft({ skill: "colours", count: 0 })).spent.calls).toBe(0);
});

test("the model sees no held-out case or draft, and no case at all when it writes a new one", async () => {
  const files = {
    ...COLOURS,
    "suites/colours/prose.json": JSON.stringify([PROSE]),
    "heldout/colours/prose.json": JSON.stringify([
      { input: "A hidden question.", expected: [{ judge: "A hidden rule" }] },
    ]),
  };
  const repo = await drafting([CONVERSION], { files });
  await repo.api.casesDraft({ skill: "colours", count: 4 });
  await repo.api.casesDraft({ skill: "colours", count: 2 });
  const sent = repo.briefs().map(({ body }) => JSON.stringify(body));
  expect(sent).toHaveLength(7);
  expect(sent.filter((text) => /hidden|Tell me about|Ask \w{16}/.test(text))).toEqual([]);
  expect(sent.filter((text) => text.includes(PROSE.input))).toHaveLength(1);
});

test("accepting is all or nothing", async () => {
  const repo = await drafting([CONVERSION], {
    files: { ...SKILL, "suites/colours/cases.json": JSON.stringify([PROSE]) },
  });
  await repo.api.casesDraft({ skill: "colours", count: 3 });
  const ids = (await repo.api.casesList()).drafts.map(({ id }) => id).reverse();
  repo.write({ "suites/colours/cases.json": JSON.stringify([{ ...PROSE, expected: "changed" }]) });
  const before = ownFiles(repo.root);
  await expect(repo.api.casesAccept({ ids })).rejects.toThrow(/has changed since/);
  await expect(repo.api.casesAccept({ ids: [ids[0], "nothing"] })).rejects.toThrow(/no draft nothing/);
  await expect(repo.api.casesAccept({})).rejects.toThrow(/--all/);
  expect(ownFiles(repo.root)).toEqual(before);
});

test("drafts that were edited into a suite that would not load, or into a command, are refused", async () => {
  const repo = await drafting();
  const { drafts } = await repo.api.casesDraft({ skill: "colours", count: 2 });
  const [one, two] = drafts.map(({ id }) => `heldout/.drafts/waiting/${id}.json`);
  const edit = (path, change) => repo.write({ [path]: JSON.stringify({ ...JSON.parse(repo.read(path)), ...change }) });
  edit(one, { input: "The same.", set: "regression" });
  edit(two, { input: "The same.", set: "heldout" });
  const before = ownFiles(repo.root);
  await expect(repo.api.casesAccept({ all: true })).rejects.toThrow(/Nothing was written/);
  expect(ownFiles(repo.root)).toEqual(before);

  edit(two, { expected: [{ run: "true" }] });
  const { stderr, json } = await repo.run("cases", "list");
  expect(stderr).toMatch(/left out.*Unknown key `run`/);
  expect(json.drafts).toHaveLength(1);
});

test("an accept that a crash cut short can be repeated, and a discard deletes the text", async () => {
  const repo = await drafting([CONVERSION], {
    files: { ...SKILL, "suites/colours/cases.json": JSON.stringify([PROSE]) },
  });
  await repo.api.casesDraft({ skill: "colours", count: 1 });
  const waiting = Object.fromEntries(ownFiles(repo.root).filter(([path]) => path.startsWith("heldout/.drafts/")));
  await repo.api.casesAccept({ all: true });
  const { hash } = await suiteOf(repo);
  repo.write(waiting);
  expect((await repo.api.casesAccept({ all: true })).accepted).toHaveLength(2);
  expect((await suiteOf(repo)).hash).toBe(hash);

  const { drafts } = await repo.api.casesDraft({ skill: "colours", count: 1 });
  expect(JSON.stringify(filesIn(repo.root))).toContain(inputOf(3));
  await repo.api.casesDiscard({ ids: [drafts[0].id.slice(0, 5)] });
  expect(JSON.stringify(filesIn(repo.root))).not.toContain(inputOf(3));
});

test("an outage exits 3, and --resume pays only for what is missing", async () => {
  const down = { status: 500, headers: { "retry-after": "0" } };
  const repo = await drafting([{}, ...Array(50).fill(down)]);
  const cut = await repo.run("cases", "draft", "colours", "--count", "2");
  expect([cut.code, cut.json.drafts.length, cut.json.unanswered]).toEqual([3, 1, 1]);
  const asked = repo.briefs().length;
  repo.proposals = () => `Here it is: ${JSON.stringify({ input: inputOf(9), ...BLUE })}`;
  const resumed = await repo.api.casesDraft({ skill: "colours", count: 2, resume: true });
  expect([resumed.drafts.length, repo.briefs().length - asked]).toEqual([2, 1]);
});

test("an estimate and a budget that is too small call no model", async () => {
  const repo = await drafting();
  const estimate = await repo.api.casesDraft({ skill: "colours", dryRun: true });
  expect(estimate.calls.most).toBe(12);
  expect(estimate.usd.least).toBeGreaterThan(0);
  await expect(repo.api.casesDraft({ skill: "colours", maxCalls: 5 })).rejects.toThrow(/Nothing was spent/);
  expect(repo.mock.requests).toEqual([]);
});

test("the agent's model stands in for a command improver", async () => {
  const improver = { provider: "command", command: ["no-such-program"] };
  const repo = await world({ config: { improver }, answer: () => JSON.stringify({ input: inputOf(1), ...BLUE }) });
  expect((await repo.api.casesDraft({ skill: "colours", count: 1 })).drafts).toHaveLength(1);
});
