import { existsSync, readdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { skillText } from "../support/builders.js";
import { COLOURS, caseOf, obey, rules, skillFiles, world } from "../support/world.js";
import { connect } from "./client.js";

const SAYS = { sky: "green", grass: "green", snow: "white", zqtopic: "black" };
const version = (changes) => ({ "SKILL.md": skillText("colours", rules({ ...SAYS, ...changes })) });
const proposal = (changes) => ({ skill: "colours", files: version(changes), why: "A change." });

/** Every part of a held-out case, and every answer to one, is marked with "zqheld". */
const MARKED = {
  ...skillFiles("colours", SAYS, { sky: "blue", grass: "green", snow: "white" }),
  "heldout/colours/zqheld-file.json": JSON.stringify([
    caseOf("zqheld-passes", "zqtopic", "black zqheld-answer", { tags: ["zqheld-tag"] }),
    caseOf("zqheld-fails", "fog", "zqheld-expected"),
  ]),
};
const marking = (request) => obey(request) + (request.input.includes("zqheld") ? " zqheld-answer" : "");
const marked = (more = {}) => world({ files: MARKED, answer: marking, config: { repeats: 2 }, ...more });

describe("held-out cases", () => {
  it("leave no trace in anything that the server sends", async () => {
    const repo = await marked();
    const [owners] = (await repo.api.eval()).skills;
    repo.write({ "draft/SKILL.md": version({ snow: "zqheld" })["SKILL.md"] });
    const handwritten = await repo.api.propose({ skill: "colours", from: "draft", why: "For zqheld-fails." });
    const { client, call, heard } = await connect(repo.root);

    const measured = await call("eval", { transcripts: true });
    const fix = await call("propose", proposal({ sky: "blue" }));
    const breaker = await call("propose", proposal({ sky: "blue", zqtopic: "red" }));
    await repo.api.reject({ id: fix.id, reason: "It still fails zqheld-fails." });
    const repeat = await call("propose", proposal({ sky: "blue" }));
    const { candidates } = await call("queue", { all: true });
    for (const { id } of candidates) await call("show", { id });
    const standing = await call("status");
    const skill = await call("read", { skill: "colours" });
    for (const { uri } of (await client.listResources()).resources) await client.readResource({ uri });

    const called = ["status", "read", "eval", "propose", "queue", "show"];
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(called);
    expect((await repo.api.show({ id: breaker.id })).reasons.join()).toContain("zqheld-passes");
    const { bindings } = await repo.api.show({ id: handwritten.id });
    const hidden = owners.cells.filter(({ set }) => set === "heldout").map(({ transcript }) => transcript);
    for (const secret of ["zqheld", bindings.suite.slice(0, 16), ...hidden]) expect(heard.join()).not.toContain(secret);

    // Nor in a number: these are all the fields, and they cover the three regression cases alone.
    expect(measured.spent.trials).toBe(3 * 2 * 2);
    expect(measured.skills[0]).toMatchObject({ failing: ["sky"], arms: { alone: { passed: 4, failed: 2 } } });
    expect(Object.values(measured.transcripts).map(({ transcript }) => transcript.output)).toEqual(["green"]);
    expect(standing.skills[0].cases).toEqual({ regression: 3 });
    expect(standing.skills[0]).not.toHaveProperty("tested");
    expect(skill.cases.map(({ id }) => id)).toEqual(["sky", "grass", "snow"]);
    expect(Object.keys(fix).sort().join(" ")).toBe(
      "at base branch cells feedback id parent patch skill state verdict version why",
    );
    expect(fix).toMatchObject({ verdict: "improved", state: "queued", feedback: null });
    expect(breaker).toMatchObject({ verdict: null, state: "dropped" });
    expect(breaker.feedback).toMatch(/^It mended sky \(alone: 0\/\d+ to (\d+)\/\1\)\. The gate dropped it\.$/);
    expect(repeat.verdict).toBe("invalid");
    const progress = heard.map((text) => JSON.parse(text)).filter(({ method }) => method === "notifications/progress");
    expect(new Set(progress.map(({ params }) => Object.keys(params).sort().join()))).toEqual(
      new Set(["progress,progressToken"]),
    );
  });

  it("are answered as if they did not exist, when an agent guesses an id or a tag", async () => {
    const repo = await marked();
    const { call } = await connect(repo.root);
    const guesses = [{ cases: ["zqheld-fails"] }, { cases: ["zqheld-fail"] }, { tags: ["zqheld-tag"] }];
    const ask = () => Promise.all(guesses.map((guess) => call("eval", guess)));
    const answers = await ask();
    repo.git("rm", "-rq", "heldout");
    expect(answers).toEqual(await ask());
    expect(answers[1].error.message).toBe('There is no case "zqheld-fail".');
    expect((await call("eval", { cases: ["grasss"] })).error.message).toContain('Did you mean "grass"?');
    expect(repo.trials()).toEqual([]);
  });

  it("are not run for sharing an id with another skill's regression case", async () => {
    const shapes = skillFiles("shapes", { ball: "round" }, { ball: "round" });
    const secret = { "heldout/shapes/cases.json": JSON.stringify([caseOf("sky", "zqheld", "x")]) };
    const repo = await world({ files: { ...COLOURS, ...shapes, ...secret }, config: { repeats: 1 } });
    const { skills } = await (await connect(repo.root)).call("eval", { cases: ["sky", "ball"], arms: ["alone"] });
    expect(skills.map(({ name }) => name)).toEqual(["colours", "shapes"]);
    expect(repo.trials().map(({ input }) => input)).toEqual(["Tell me about sky, sky.", "Tell me about ball, ball."]);
  });

  it("are not quoted or counted by an error", async () => {
    const repo = await marked({ config: { budget: { calls: 3 } } });
    const { call, heard } = await connect(repo.root);
    const { error } = await call("propose", proposal({ sky: "blue" }));
    expect(error.kind).toBe("incomplete");
    expect(error.message).not.toMatch(/\d/);

    repo.write({ "heldout/colours/zqheld-file.json": '[{"id": "a", "input": "b", "zqheld-key": 1}]' });
    await expect(repo.api.eval()).rejects.toThrow("zqheld-key");
    expect((await call("eval")).error.kind).toBe("input");
    expect((await call("read", { skill: "colours" })).error.kind).toBe("input");
    expect((await call("propose", proposal({ sky: "blue" }))).error.kind).toBe("input");
    await call("status");
    await call("queue");
    expect(heard.join()).not.toContain("zqheld");
  });

  it("include those that were regression cases when a candidate was judged", async () => {
    const extra = { "suites/colours/more.json": JSON.stringify([caseOf("zqheld-later", "zqtopic", "black")]) };
    const repo = await world({
      files: { ...skillFiles("colours", SAYS, { sky: "blue" }, { snow: "white" }), ...extra },
    });
    const { call } = await connect(repo.root);
    const { id, feedback } = await call("propose", proposal({ sky: "blue", zqtopic: "red" }));
    expect(feedback).toContain("It broke zqheld-later");
    renameSync(join(repo.root, "suites/colours/more.json"), join(repo.root, "heldout/colours/more.json"));
    const later = await call("show", { id });
    expect(later.cells.map((cell) => cell.case)).toEqual(["sky"]);
    expect(JSON.stringify(later)).not.toContain("zqheld");
  });

  it("cannot be reached as resources", async () => {
    const repo = await marked({ files: { ...MARKED, "skills/colours/references/a b.md": "More." } });
    symlinkSync("../../heldout/colours", join(repo.root, "skills/colours/linked"));
    const { client } = await connect(repo.root);
    const uris = (await client.listResources()).resources.map(({ uri }) => uri);
    expect(uris).toEqual(["ratchet://skill/colours", "ratchet://skill/colours/references/a%20b.md"]);
    const texts = await Promise.all(uris.map(async (uri) => (await client.readResource({ uri })).contents[0].text));
    expect(texts).toEqual([repo.read("skills/colours/SKILL.md"), "More."]);
    for (const way of ["linked", "../../heldout/colours", "%2e%2e/%2e%2e/heldout/colours"]) {
      const uri = `ratchet://skill/colours/${way}/zqheld-file.json`;
      await expect(client.readResource({ uri })).rejects.toThrow(/not found/i);
    }
  });
});

describe("an agent", () => {
  it("cannot decide, name a folder, choose the model or raise the budget", async () => {
    const repo = await world();
    const { call } = await connect(repo.root);
    for (const tool of ["adopt", "reject", "rollback", "cases accept", "log", "constructor"]) {
      await expect(call(tool, { id: "abcd", reason: "Because." })).rejects.toThrow("There is no tool");
    }
    const fix = proposal({ sky: "blue" });
    for (const more of [{ model: "other" }, { provider: "codex" }, { resume: true }, { from: "heldout/colours" }]) {
      expect((await call("eval", more)).error.message).toContain("Unrecognized key");
      expect((await call("propose", { ...fix, ...more })).error.message).toContain("Unrecognized key");
    }
    for (const more of [{ maxCalls: 5001 }, { maxUsd: 6 }, { maxMinutes: 61 }]) {
      expect((await call("eval", more)).error.message).toContain("not raise it");
      expect((await call("propose", { ...fix, ...more })).error.kind).toBe("input");
    }
    expect((await call("eval", { repeats: 100_000 })).error.kind).toBe("incomplete");
    expect(repo.mock.requests).toEqual([]);
  });

  it("has one budget for all the skills of an evaluation", async () => {
    const files = { ...COLOURS, ...skillFiles("shapes", { ball: "round" }, { ball: "round" }) };
    const repo = await world({ files, config: { repeats: 1, budget: { calls: 3 } } });
    const answer = await (await connect(repo.root)).call("eval", { arms: ["alone"] });
    expect(answer).toMatchObject({ stopped: "calls", spent: { calls: 3 }, skills: [{ name: "colours" }] });
    expect(repo.trials()).toHaveLength(3);
  });

  it("can propose only files that are part of the skill", async () => {
    const repo = await world();
    const { call } = await connect(repo.root);
    const paths = ["../x.md", "/x.md", "a//b", "a\\b", "", "evals/evals.json", ".git/config", "SKILL.md/x", "a\0"];
    for (const files of [...paths.map((path) => ({ [path]: "x" })), { "SKILL.md": null }, { "absent.md": null }]) {
      expect((await call("propose", { skill: "colours", files, why: "Why." })).error.message).toMatch(/^files: /);
    }
    expect(repo.git("status", "--porcelain")).toBe("");
    expect(existsSync(join(repo.root, ".ratchet/proposals"))).toBe(false);
  });

  it("queues a change that is marked as its own, and that the owner can adopt", async () => {
    const repo = await world({ files: { ...MARKED, "skills/colours/old.md": "Old." }, answer: marking });
    const files = { ...version({ sky: "blue" }), "old.md": null, "references/new.md": "New." };
    const { id } = await (await connect(repo.root)).call("propose", { skill: "colours", files, why: "It is blue." });
    expect(repo.read("skills/colours/SKILL.md")).toBe(MARKED["skills/colours/SKILL.md"]);
    expect(readdirSync(join(repo.root, ".ratchet/proposals"))).toEqual([]);
    expect(await repo.api.show({ id })).toMatchObject({ author: "agent", why: "It is blue." });
    await repo.api.adopt({ id, reason: "Right." });
    expect(repo.read("skills/colours/SKILL.md")).toBe(files["SKILL.md"]);
    expect(repo.git("ls-files", "skills").split("\n")).toEqual([
      "skills/colours/SKILL.md",
      "skills/colours/references/new.md",
    ]);
  });

  it("stops its run by cancelling, and by leaving", async () => {
    const repo = await world({ answer: () => ({ hang: true }), config: { concurrency: 1 } });
    const { client, call } = await connect(repo.root, { command: true });
    const locks = () => readdirSync(join(repo.root, ".ratchet/locks"));
    const cancel = new AbortController();
    for (const [index, stop] of [() => cancel.abort(), () => client.close()].entries()) {
      const running = call("eval", {}, index === 0 ? { signal: cancel.signal } : {}).catch(() => "stopped");
      await vi.waitFor(() => expect(repo.trials()).toHaveLength(index + 1), { timeout: 20_000 });
      expect(locks()).toHaveLength(1);
      await stop();
      expect(await running).toBe("stopped");
      await vi.waitFor(() => expect(locks()).toEqual([]), { timeout: 20_000 });
    }
    expect(repo.trials()).toHaveLength(2);
  });
});
