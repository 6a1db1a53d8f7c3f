import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folder } from "../support/builders.js";
import { at, repository } from "../support/repo.js";
import { COLOURS, world } from "../support/world.js";
import { codes, skill, suite } from "./support.js";

describe("receipts", () => {
  it("claims a pass only once there is one, and holds nothing of a held-out case", async () => {
    const files = {
      ...COLOURS,
      "suites/colours/suite.yaml":
        "builtinTools: []\nproduct: { name: paints, version: '2.1', contract: product/c.txt }\n",
      "suites/colours/product/c.txt": "A contract.",
    };
    const repo = await world({ files });
    const { candidates } = await repo.api.improve({ skill: "colours" });
    const failing = await repo.run("receipt", "colours");
    expect([failing.code, failing.json.tested, failing.json.suites]).toEqual([1, "failing", []]);

    await repo.api.adopt({ id: candidates[0].id, reason: "It mends hidden-sky." });
    const receipt = await repo.api.receipt({ skill: "colours" });
    expect(receipt).toMatchObject({
      version: candidates[0].version,
      changes: { since: candidates[0].base, files: [{ path: "SKILL.md", change: "changed" }] },
      tools: { seen: null },
      product: { name: "paints", version: "2.1" },
      suites: [{ cases: { regression: 3, heldout: 2 }, trials: { failed: 0 }, model: "agent", sandbox: "none" }],
      reproduce: "ratchet eval colours --provider openai --model agent",
    });
    expect(receipt.changes.patch).toContain("+- For sky say blue.");
    expect(failing.stdout + JSON.stringify(receipt)).not.toMatch(/hidden-|Tell me about/);

    repo.write({ "skills/colours/more.md": "More." });
    expect(await repo.api.receipt({ skill: "colours" })).toMatchObject({ tested: "stale", suites: [] });
  });

  it("sets the tools that were declared beside those that were called", async () => {
    const answer = (request) =>
      request.messages.length > 1 || !request.system.includes("brief")
        ? "hello"
        : { toolCalls: [{ name: "read_file", args: { path: "a.txt" } }] };
    const repo = await world({
      files: { ...skill("a", "allowed-tools: Bash(git add:*) Read"), ...suite("a") },
      answer,
    });
    await repo.api.eval({ repeats: 1 });
    const { tools, reproduce } = await repo.api.receipt({ skill: "a" });
    expect(tools).toEqual({ declared: ["Bash(git add:*)", "Read"], seen: ["read_file"] });
    expect(reproduce).toContain(`git checkout ${repo.git("rev-parse", "HEAD")} && `);
  });

  it("withholds a patch that removes a held-out case's words", async () => {
    const repo = await world({ files: { ...COLOURS, "skills/colours/more.md": "Tell me about coal, hidden-coal.\n" } });
    repo.write({ "skills/colours/more.md": "More.\n" });
    expect((await repo.api.receipt({ skill: "colours" })).changes).toMatchObject({
      patch: null,
      files: [{ path: "more.md" }],
    });
  });

  it("is checked against a bare folder outside any repository", async () => {
    const repo = repository({ ...skill("a"), "skills/a/references/b.md": "B." });
    const away = at(folder());
    expect((await repo.text("receipt", "a", "--out", join(away.root, "r.json"))).code).toBe(0);
    cpSync(join(repo.root, "skills/a"), join(away.root, "copy"), { recursive: true });
    const check = (receipt = "r.json") => away.api.receiptVerify({ receipt, folder: "copy" });

    const { code, stdout } = await away.text("receipt", "verify", "r.json", "copy");
    expect(code).toBe(0);
    expect(stdout).toMatch(/Nothing tests this skill[\s\S]*not signed/);

    away.write({ "copy/r.json": away.read("r.json"), "copy/evals/run.sh": "true" });
    const inside = await check("copy/r.json");
    expect([inside.ok, codes(inside)]).toEqual([true, ["not-covered", "no-pass"]]);

    away.write({ "copy/SKILL.md": "Changed." });
    rmSync(join(away.root, "copy/references"), { recursive: true });
    const changed = await away.run("receipt", "verify", "r.json", "copy");
    expect([changed.code, codes(changed.json, "error")]).toEqual([1, ["file-changed", "file-missing", "file-added"]]);

    away.write({ "r.json": away.read("r.json").replace('"tested": "none"', '"tested": "proven"') });
    expect(codes(await check(), "error")).toEqual(["receipt-altered"]);
    away.write({ "r.json": '{"type": "receipt", "format": 2}' });
    await expect(check()).rejects.toThrow(/later release/);
    away.write({ "r.json": "[]" });
    await expect(check()).rejects.toThrow(/not a receipt/);
  });

  it("is not written into the skill, or over another file", async () => {
    const repo = repository({ ...skill("a"), "notes.txt": "Mine." });
    await expect(repo.api.receipt({ skill: "a", out: "skills/a/r.json" })).rejects.toThrow(/change its version/);
    await expect(repo.api.receipt({ skill: "a", out: "notes.txt" })).rejects.toThrow(/not a receipt/);
    expect(repo.read("notes.txt")).toBe("Mine.");
  });
});
