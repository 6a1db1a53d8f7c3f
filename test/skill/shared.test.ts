import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { contentHash, sharedHash } from "../../src/core/skill.js";
import { applyProposal } from "../../src/skill/edit.js";
import { findSkills } from "../../src/skill/find.js";
import { readSkill, versionFrom } from "../../src/skill/load.js";
import { stored } from "../agent/support.js";
import { folder, skillText, write } from "../support/builders.js";

const rootWith = (body, files) => folder({ "skills/a/SKILL.md": skillText("a", body), ...files });
const first = (root) => findSkills(root, undefined)[0];
const sharedOf = (skill) => Object.keys(skill.shared ?? {});
const PLUGIN_ROOT = ["$", "{CLAUDE_PLUGIN_ROOT}"].join("");

describe("the files that a skill refers to outside its folder", () => {
  it.each([
    ["See [the style](../common/style.md#tone).", "skills/common/style.md"],
    ["Read ../common/style.md.", "skills/common/style.md"],
    ["Read `../common/house style.md` first.", "skills/common/house style.md"],
    ["See [it](../common/house%20style.md).", "skills/common/house style.md"],
    ["Read ..\\common\\style.md, then go.", "skills/common/style.md"],
    ["请先阅读../common/style.md。", "skills/common/style.md"],
    ["Run **../../tools/lint.sh**", "tools/lint.sh"],
    ["Templates are in ../common/", "skills/common/t/one.md"],
  ])("are found in %j", (body, path) => {
    const skill = first(rootWith(body, { [path]: "Shared.", "skills/other.md": "Not named." }));
    expect([sharedOf(skill), skill.findings]).toEqual([[path], []]);
  });

  it("are found from a reference, from a plugin's root, and one step further on", () => {
    const root = folder({
      "kit/.claude-plugin/plugin.json": "{}",
      "kit/skills/a/SKILL.md": skillText("a", `Run ${PLUGIN_ROOT}/bin/go.sh`),
      "kit/skills/a/references/r.md": "See ../../../one.md",
      "kit/bin/go.sh": "true",
      "kit/one.md": "[two](two.md)",
      "kit/two.md": "[three](three.md)",
      "kit/three.md": "",
    });
    expect([sharedOf(first(root)), first(root).plugin]).toEqual([["kit/bin/go.sh", "kit/one.md", "kit/two.md"], "kit"]);
  });

  it("leave alone what is missing, the skill's own files, and the folders above it", () => {
    const skill = first(rootWith("cd ../.. && cat ../gone.md ../a/r.md ../", { "skills/a/r.md": "", "README.md": "" }));
    expect([skill.shared, skill.findings, contentHash(skill)]).toEqual([undefined, [], skill.version]);
  });

  it("never include cases, the ledger, secrets or what git ignores, by name, folder or link", () => {
    const hidden = [
      ...["suites/a/c.yaml", "heldout/a/c.yaml", "ledger/r.json", "candidates/1/p.diff", "ratchet.yaml"],
      ...["lib/evals/e.json", "lib/evals.json", "lib/answers.csv", "lib/tasks/one.yaml", "lib/.env", "lib/id_rsa"],
      "lib/mine.md",
    ];
    const paths = [...hidden, "lib/quality.json", "lib/sneak.md", "lib/door/c.yaml"];
    const root = rootWith([...paths, "lib"].map((path) => `../../${path}`).join("\n"), {
      ...Object.fromEntries(hidden.map((path) => [path, "CANARY"])),
      "suites/b/imported-answers.yaml": "[]",
      "lib/quality.json": '[{ "prompt": "Ask.", "expected_output": "CANARY" }]',
      "lib/eval.yaml": "CANARY",
      "lib/fine.md": "[cases](../heldout/a/c.yaml)",
      ".gitignore": "mine.md",
    });
    execFileSync("git", ["init", "-q"], { cwd: root });
    symlinkSync("../heldout/a/c.yaml", join(root, "lib/sneak.md"));
    symlinkSync("../suites/a", join(root, "lib/door"));
    const skill = first(root);
    expect(sharedOf(skill)).toEqual(["lib/fine.md"]);
    expect(skill.findings.map(({ code }) => code)).toEqual(paths.map(() => "not-shared"));
  });

  it("never include a file outside the repository, or a folder that is too large", () => {
    const many = Object.fromEntries(Array.from({ length: 201 }, (_, index) => [`repo/docs/${index}.md`, ""]));
    const body = "../../../outside.md and ../../docs/";
    const skill = first(
      join(folder({ "repo/skills/a/SKILL.md": skillText("a", body), "outside.md": "", ...many }), "repo"),
    );
    expect(skill.shared).toBeUndefined();
    expect(skill.findings.map(({ message }) => message).join()).toMatch(/out of the repository.*more than 200/);
  });

  it("are bound beside the version, and go with every other version of the skill", () => {
    const root = rootWith("Follow ../style.md always.", { "skills/style.md": "One.", "skills/tone.md": "" });
    const skill = first(root);
    expect(skill.version).toBe(readSkill(root, "skills/a").version);
    const edited = applyProposal(skill, { file: "SKILL.md", find: "always", replace: "at all times", why: "" }).skill;
    expect(sharedHash(edited)).toBe(sharedHash(skill));
    const handwritten = versionFrom(root, skill, stored({ "SKILL.md": skillText("a", "Follow ../tone.md") }));
    expect(sharedOf(handwritten)).toEqual(["skills/tone.md"]);
    write(root, { "skills/style.md": "Two." });
    expect(first(root).version).toBe(skill.version);
    expect(contentHash(first(root))).not.toBe(contentHash(skill));
  });
});
