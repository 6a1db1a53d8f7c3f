import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeBranches } from "../../src/candidate/branch.js";
import { readSkill, withFiles } from "../../src/skill/load.js";
import { storeBytes } from "../../src/util/files.js";
import { skillText } from "../support/builders.js";
import { repository } from "../support/repo.js";

const ODD = 'a "naïve" name.md';

function requestFor(id, active, base, files, parent = null) {
  const added = Object.entries(files).map(([path, text]) => [path, storeBytes(Buffer.from(text))]);
  const candidate = withFiles(base, { ...base.files, ...Object.fromEntries(added) });
  const parentBranch = parent && `ratchet/${parent}`;
  return { branch: `ratchet/${id}`, parentBranch, active, base, candidate, message: `Change ${id} ✓\n\nfrom :1\n` };
}

function library() {
  const repo = repository({
    "app/skills/air/SKILL.md": skillText("air", "Old."),
    "app/skills/air/gone.md": "Gone.\n",
    "app/skills/airy/SKILL.md": skillText("airy", "Old."),
  });
  repo.write({ "app/skills/air/SKILL.md": skillText("air", "Edited.") });
  rmSync(join(repo.root, "app/skills/air/gone.md"));
  const root = join(repo.root, "app");
  return { ...repo, root, air: readSkill(root, "skills/air"), airy: readSkill(root, "skills/airy") };
}

test("a night's branches each hold their own change, on top of their own skill's uncommitted edits", async () => {
  const { root, git, air, airy } = library();
  const status = git("status", "--porcelain");
  const first = requestFor("one", air, air, { [ODD]: "New.\n" });
  const second = requestFor("two", air, first.candidate, { [ODD]: "Newer.\n" }, "one");
  await writeBranches(root, [first, second, requestFor("other", airy, airy, { "b.md": "B.\n" })]);
  await writeBranches(root, [first, requestFor("three", air, second.candidate, { "c.md": "C.\n" }, "two")]);

  const log = (id) => git("-c", "core.quotePath=off", "log", "--format=%s", "--name-status", `main..ratchet/${id}`);
  expect(log("other")).toBe("Change other ✓\n\nA\tapp/skills/airy/b.md");
  expect(log("one")).toMatch(
    /^Change one ✓\n\nA\t.*naïve.*\nTake air as it was tested\n\nM\t.*SKILL.md\nD\t.*gone.md$/,
  );
  expect(git("rev-parse", "ratchet/three~2")).toBe(git("rev-parse", "ratchet/one"));
  expect(git("show", `ratchet/three:app/skills/air/${ODD}`)).toBe("Newer.");
  expect(git("for-each-ref", "--format=%(refname)")).not.toMatch(/^refs\/(?!heads)/m);
  expect(git("status", "--porcelain")).toBe(status);
});

test("if git refuses one branch, none is written", async () => {
  const { root, git, air } = library();
  git("branch", "ratchet/taken");
  const requests = ["free", "taken/below"].map((id) => requestFor(id, air, air, { "a.md": "A.\n" }));
  await expect(writeBranches(root, requests)).rejects.toThrow(/update-ref failed/);
  expect(git("branch", "--list", "ratchet/free")).toBe("");
});
