import { chmodSync, lstatSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { skillText } from "../support/builders.js";
import { repository } from "../support/repo.js";
import { COLOURS, world } from "../support/world.js";

describe("init", () => {
  test("finds skills wherever they are, says what they lack, and names no paid model", async () => {
    const evals = { evals: [{ id: 1, prompt: "Do it.", assertions: ["It is done well"] }] };
    const repo = repository({
      ".gitignore": "node_modules",
      "teams/web/tidy/SKILL.md": skillText("tidy", "Tidy up."),
      "teams/web/tidy/evals/evals.json": JSON.stringify(evals),
      ".claude/skills/empty/SKILL.md": "",
    });
    const { skills, next } = await repo.api.init();
    expect(skills).toMatchObject([
      { name: "empty", valid: false, problem: expect.stringContaining("empty") },
      {
        name: "tidy",
        cases: { regression: 1, scripted: 0 },
        lacks: ["scripted checks", "held-out cases", "should-not-apply cases"],
      },
    ]);
    expect(next).toEqual(["ratchet init --provider <provider> --model <model>", "ratchet prepare", "ratchet sweep"]);
    expect(parse(repo.read("ratchet.yaml")).agent).toBeUndefined();
    expect(repo.read(".gitignore")).toBe("node_modules\n.ratchet/\n");
  });

  test("points to `prepare` for another tool's eval file, and past it where the suites are whole", async () => {
    const tests = "tests:\n  - vars: { input: Hello }\n    assert: [{ type: contains, value: Hi }]\n";
    const repo = repository({
      "skills/tidy/SKILL.md": skillText("tidy", "Tidy up."),
      "tests/tidy/promptfooconfig.yaml": `prompts: ["{{input}}"]\n${tests}`,
    });
    expect((await repo.api.init()).next[1]).toBe("ratchet prepare");
    expect((await repository(COLOURS).api.init({ provider: "local" })).next).toEqual(["ratchet sweep"]);
  });

  test("can be run again, adds an agent once, and replaces nothing", async () => {
    const repo = repository(COLOURS);
    await repo.api.init();
    repo.write({ "ratchet.yaml": `${repo.read("ratchet.yaml")}# Mine, café.\n` });
    expect(await repo.api.init()).toMatchObject({ written: [], kept: ["ratchet.yaml"] });
    await repo.api.init({ provider: "openai", model: "a: b" });
    const config = repo.read("ratchet.yaml");
    expect([parse(config).agent, config]).toEqual([
      { provider: "openai", model: "a: b" },
      expect.stringContaining("# Mine, café."),
    ]);
    await expect(repo.api.init({ provider: "local" })).rejects.toThrow(/already has one/);
    expect(repo.read("ratchet.yaml")).toBe(config);
  });

  test("adds an agent through a link, and keeps the file's mode", async () => {
    const repo = repository({ ...COLOURS, "shared.yaml": "repeats: 2\n" });
    const [link, shared] = [join(repo.root, "ratchet.yaml"), join(repo.root, "shared.yaml")];
    symlinkSync("shared.yaml", link);
    chmodSync(shared, 0o600);
    await repo.api.init({ provider: "local" });
    expect(lstatSync(link).isSymbolicLink()).toBe(true);
    expect(statSync(shared).mode & 0o777).toBe(0o600);
    expect(parse(repo.read("shared.yaml"))).toEqual({ repeats: 2, agent: { provider: "local" } });
  });
});

describe("doctor", () => {
  const statuses = ({ checks }) => Object.fromEntries(checks.map(({ name, status }) => [name, status]));

  test("asks each model once, and none when offline", async () => {
    const repo = await world();
    expect(statuses(await repo.api.doctor({ offline: true }))).toMatchObject({
      git: "ok",
      agent: "ok",
      improver: "ok",
      sandbox: "warning",
    });
    expect(repo.mock.requests).toEqual([]);
    expect((await repo.api.doctor()).ok).toBe(true);
    expect(repo.mock.requests.map(({ model }) => model)).toEqual(["agent", "improver"]);
  });

  test("names a refused key and a missing script, and exits 1", async () => {
    const repo = await world({
      answer: () => ({ status: 401 }),
      config: { improver: { provider: "command", command: ["node", "gone.mjs"] } },
    });
    const { code, stdout } = await repo.text("doctor");
    expect(code).toBe(1);
    expect(stdout).toMatch(/agent +error .*401[\s\S]*improver +error +gone.mjs was not found/);
  });
});
