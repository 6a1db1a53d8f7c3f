import { mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ratchet } from "../../src/index.js";
import { skillText } from "../support/builders.js";
import { repository } from "../support/repo.js";
import { byTopic, loading, ON_DEMAND, RIGHT, recordsOfKind, SHAPES, SKILL, SOUND, saying } from "../support/studies.js";
import { caseOf, obey, skillFiles, world } from "../support/world.js";

const reword = (repo) => repo.write({ [SKILL]: `${repo.read(SKILL)}\nBe brief.\n` });
const remove = (repo, path) => rmSync(join(repo.root, path), { recursive: true });

describe("a change that is run", () => {
  test("passes when it is harmless, within 180 trials for six cases", async () => {
    const six = { ...RIGHT, coal: "black", sun: "yellow", blood: "red" };
    const repo = await world({ files: skillFiles("colours", six, six) });
    reword(repo);
    const { code, json } = await repo.run("check", "--base", "HEAD");
    expect(code).toBe(0);
    expect(json.skills).toMatchObject([{ name: "colours", verdict: "no-gain", passed: true, change: "edited" }]);
    expect(repo.trials().length).toBeLessThanOrEqual(180);
    expect(json.skills[0].reasons.join()).not.toContain("budget");
    expect(repo.git("status", "--porcelain", "--untracked-files=no")).toBe(` M ${SKILL}`);
  });

  test("is regressed, naming the case, when the mean rises and one case breaks", async () => {
    const expects = { ...RIGHT, coal: "black" };
    const files = skillFiles("colours", { ...expects, sky: "red", grass: "red" }, expects);
    const cases = JSON.parse(files["suites/colours/cases.json"]);
    cases[2].id = 'snow<&">|';
    const repo = await world({ files: { ...files, "suites/colours/cases.json": JSON.stringify(cases) } });
    repo.git("checkout", "-qb", "change");
    repo.write(saying({ ...expects, snow: "grey" }));
    repo.commit();
    const args = ["--base", "main", "--markdown", "out/check.md", "--junit", "out/check.xml"];
    const { code, stdout } = await repo.text("check", ...args);
    expect(code).toBe(1);
    expect(stdout).toMatch(/regressed\n {2}- It broke snow/);
    expect(repo.read("out/check.md")).toMatch(/check: failed[\s\S]*\| snow&#60;&#38;"&#62;\\\| \| alone .* broke \|/);
    expect(repo.read("out/check.xml")).toContain('name="snow&#60;&#38;&#34;&#62;| (alone)"><failure');
    expect(repo.read("out/check.xml")).toContain('tests="5" failures="2" errors="0"');
  });

  test("is regressed when it breaks a neighbour's case", async () => {
    const repo = await world({ files: { ...SOUND, ...SHAPES } });
    repo.write(saying({ ball: "round", sky: "grey" }, "shapes"));
    const { skills } = await repo.api.check({ base: "HEAD" });
    expect(skills).toMatchObject([{ name: "shapes", verdict: "regressed", passed: false }]);
    expect(skills[0].reasons[0]).toContain("colours's sky");
  });

  test("is caught when two changed skills each break the same case", async () => {
    const files = { ...SOUND, ...saying({ a: "b" }, "one"), ...saying({ a: "b" }, "two") };
    const repo = await world({ files });
    repo.write({ ...saying({ sky: "grey" }, "one"), ...saying({ sky: "grey" }, "two") });
    const { skills } = await repo.api.check({ base: "HEAD" });
    expect(skills.map(({ verdict }) => verdict)).toEqual(["regressed", "regressed"]);
    expect(skills[0].reasons[1]).toContain("The cause may be the change to two");
  });

  test("says what a small budget could have missed, and that skills never met", async () => {
    const repo = await world({ files: { ...SOUND, ...SHAPES }, agent: ON_DEMAND, answer: loading(byTopic) });
    reword(repo);
    const { skills, spent, stopped } = await repo.api.check({ base: "HEAD", maxCalls: 70 });
    expect({ stopped, verdict: skills[0].verdict }).toEqual({ stopped: null, verdict: "no-gain" });
    expect(spent.calls).toBeLessThanOrEqual(70);
    expect(skills[0].reasons.join(" ")).toMatch(/could have missed a loss of up to \d+ points/);
    expect(skills[0].limits.join(" ")).toContain("installed with shapes, but they were never loaded together");
  });

  test("runs a neighbour's case that loads the skill only now and then, and leaves out one that never does", async () => {
    const shapes = skillFiles("shapes", { ball: "round", die: "square" }, { ball: "round", die: "square" });
    let turn = 0;
    const choose = (request) =>
      request.input.includes("ball") && request.messages.at(-1).role === "user" && turn++ > 1
        ? ["shapes", "colours"]
        : byTopic(request);
    const repo = await world({ files: { ...SOUND, ...shapes }, agent: ON_DEMAND, answer: loading(choose) });
    repo.write(saying({ ...RIGHT, ball: "red" }));
    const [{ reasons, limits }] = (await repo.api.check({ base: "HEAD" })).skills;
    expect(reasons[0]).toContain("It broke shapes's ball");
    expect(limits.join(" ")).toContain("1 case of co-deployed skills never loaded this skill");
  });

  test("is inconclusive, with nothing spent, under one pair for each case", async () => {
    const repo = await world({ files: SOUND });
    reword(repo);
    const { code, json } = await repo.run("check", "--base", "HEAD", "--max-calls", "5");
    expect([code, json.skills[0].verdict, repo.trials().length]).toEqual([3, "inconclusive", 0]);
    expect(json.skills[0].reasons.join(" ")).toContain("could have missed");
  });

  test("is inconclusive when one side keeps failing to answer", async () => {
    const answer = (request) => (request.system.includes("Be brief") ? { status: 400 } : obey(request));
    const repo = await world({ files: SOUND, answer });
    reword(repo);
    expect((await repo.api.check({ base: "HEAD" })).skills[0]).toMatchObject({ verdict: "inconclusive" });
  });

  test("is told that it deletes and edits cases, and wears the held-out ones", async () => {
    const repo = await world({ files: skillFiles("colours", RIGHT, RIGHT, { sky: "blue" }) });
    repo.write(saying({ sky: "blue", grass: "red" }));
    repo.write({
      "suites/colours/cases.json": JSON.stringify([caseOf("sky", "sky", "blue"), caseOf("grass", "grass", "red")]),
    });
    const { skills } = await repo.api.check({ base: "HEAD", maxCalls: 24 });
    expect(skills[0].notes).toEqual([
      expect.stringContaining("deletes 1 case of colours (snow)"),
      expect.stringContaining("edits 1 case of colours (grass)"),
    ]);
    expect((await recordsOfKind(repo, "check"))[0].consulted).toHaveLength(1);
  });

  test("compares a new skill with not having it", async () => {
    const repo = await world({ files: SOUND });
    repo.write(SHAPES);
    const [entry] = (await repo.api.check({ base: "HEAD", maxCalls: 40 })).skills;
    expect(entry).toMatchObject({ name: "shapes", change: "new", verdict: "no-gain" });
    expect(entry.evidence).toMatchObject({ before: { alone: { mean: 0 } }, after: { alone: { mean: 1 } } });
  });
});

describe("with no model", () => {
  test("passes when only the base has moved on, or ignored files differ", async () => {
    const repo = repository({ ...SOUND, ".gitignore": "*.log\n" });
    repo.git("branch", "change");
    reword(repo);
    repo.commit();
    repo.git("checkout", "-q", "change");
    repo.write({ "skills/colours/out.log": "x", "suites/colours/cases.json": "[]" });
    const { code, json } = await repo.run("check", "--base", "main");
    expect([code, json.skills]).toEqual([0, []]);
    expect(json.notes).toEqual([expect.stringContaining("deletes 3 cases of colours")]);
  });

  test("gives deleted, moved, broken and suite-less skills each an entry", async () => {
    const names = ["bare", "broken", "gone", "moved"];
    const repo = repository(Object.assign({}, ...names.map((name) => saying({ [name]: "b" }, name))));
    repo.write({ ...saying({ a: "c" }, "bare"), "skills/broken/SKILL.md": "" });
    remove(repo, "skills/gone");
    mkdirSync(join(repo.root, "skills/group"));
    renameSync(join(repo.root, "skills/moved"), join(repo.root, "skills/group/moved"));
    const { code, json } = await repo.run("check", "--base", "HEAD");
    expect(json.skills.map(({ name, change, verdict, passed }) => [name, change, verdict, passed])).toEqual([
      ["bare", "edited", "inconclusive", false],
      ["broken", "edited", "invalid", false],
      ["moved", "moved", "no-gain", true],
      ["gone", "deleted", "no-gain", true],
    ]);
    expect(code).toBe(1);
  });

  test("a skill that owes no suite passes as untested, unless it breaks a neighbour", async () => {
    const draft = (body) => ({
      "skills/rough/SKILL.md": `---\nname: rough\ndescription: Rough.\nmetadata: { status: draft }\n---\n${body}\n`,
    });
    const config = { deployments: { both: ["colours", "links"] } };
    const repo = await world({ files: { ...SOUND, ...saying({ a: "b" }, "links"), ...draft("One.") }, config });
    const standing = { waivers: { links: "It only lists addresses." } };
    repo.write({ "ratchet.yaml": JSON.stringify({ ...repo.settings, standing }) });
    repo.write({ ...saying({ a: "c" }, "links"), ...draft("Two.") });
    expect(await repo.api.check({ base: "HEAD" })).toMatchObject({
      passed: true,
      notes: ["This change also waives the suite of links."],
      skills: [
        { reasons: [expect.stringMatching(/untested.*only lists addresses/), expect.stringContaining("No loss")] },
        { reasons: [expect.stringMatching(/untested.*draft/)], trials: 0 },
      ],
    });
    repo.write(saying({ sky: "grey" }, "links"));
    expect((await repo.api.check({ base: "HEAD" })).skills[0].verdict).toBe("regressed");
  });

  test("works in a project below the repository's top", async () => {
    const repo = repository({ "app/ratchet.yaml": "", "app/skills/a/SKILL.md": skillText("a", "One."), other: "x" });
    const api = ratchet({ directory: join(repo.root, "app") });
    expect((await api.check({ base: "HEAD" })).skills).toEqual([]);
    repo.write({ "app/skills/a/SKILL.md": skillText("a", "Two.") });
    expect((await api.check({ base: "HEAD" })).skills).toMatchObject([{ name: "a", change: "edited" }]);
  });

  test("sees a skill that the config lists beside the project's folder", async () => {
    const repo = repository({ "app/ratchet.yaml": "skills: [../shared]", "shared/a/SKILL.md": skillText("a", "One.") });
    const api = ratchet({ directory: join(repo.root, "app") });
    expect((await api.check({ base: "HEAD" })).skills).toEqual([]);
    repo.write({ "shared/a/SKILL.md": skillText("a", "Two.") });
    expect((await api.check({ base: "HEAD" })).skills).toMatchObject([{ name: "a", change: "edited" }]);
  });

  test("refuses an unknown ref, and a report path that is a folder", async () => {
    const repo = repository(SOUND);
    await expect(repo.api.check({ base: "origin/main" })).rejects.toThrow(/not a git ref.*fetch/);
    await expect(repo.api.check({ base: "HEAD", junit: "skills" })).rejects.toThrow(/cannot be written/);
  });
});
