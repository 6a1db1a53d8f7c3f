// What a skill is made of, seen through the commands.
import { expect, test } from "vitest";
import { skillText } from "../support/builders.js";
import { caseOf, change, obey, rule, rules, world } from "../support/world.js";

test("a shared file serves each version under test, binds the evidence, and is guarded in a pull request", async () => {
  const files = {
    "skills/colours/SKILL.md": skillText("colours", `Also follow ../common/more.md\n\n${rules({ sky: "green" })}`),
    "skills/common/more.md": rule("grass", "green"),
    "suites/colours/cases.json": JSON.stringify([caseOf("sky", "sky", "blue"), caseOf("grass", "grass", "green")]),
  };
  const read = { toolCalls: [{ name: "read_skill_file", args: { name: "colours", path: "../common/more.md" } }] };
  const answer = ({ system, input, messages }) =>
    messages.length === 1 ? read : obey({ system: system + messages.at(-1).text, input });
  const repo = await world({ files, answer });
  expect((await repo.run("improve", "colours")).json.outcome).toBe("queued");

  repo.write({ "skills/common/more.md": rule("grass", "red") });
  expect(JSON.stringify((await repo.run("queue")).json)).toContain("A file that the skill refers to has changed.");
  const { code, json } = await repo.run("check", "--base", "HEAD");
  expect([code, json.skills[0].verdict]).toEqual([1, "regressed"]);
});

test("a skill whose folder has another's name is improved alone, with its imported answers out of sight", async () => {
  const files = {
    "skills/bakery/opening/SKILL.md": skillText("bakery-opening", rules({ doors: "nine" })),
    "skills/bakery/opening/sheet.json": JSON.stringify([
      { prompt: "Tell me about doors.", assertions: [{ type: "output_contains", value: "seven" }] },
    ]),
    "skills/garage/opening/SKILL.md": skillText("garage-opening", rules({ gates: "eight" })),
  };
  const repo = await world({ files, proposals: [change("doors", "nine", "seven")] });
  const imported = await repo.run("import", "skills/bakery/opening/sheet.json");
  expect(JSON.stringify(imported.json)).toMatch(/suites.bakery-opening.imported-sheet/);
  repo.git("add", "-A");
  repo.git("commit", "-qm", "Import");
  const { skills } = (await repo.run("status")).json;
  expect(skills.map(({ cases }) => cases.regression)).toEqual([1, 0]);
  expect((await repo.run("improve", "bakery-opening")).json.outcome).toBe("queued");
  expect(repo.trials().flatMap(({ tools }) => tools)).not.toContain("read_skill_file");
  expect(JSON.stringify(repo.briefs())).not.toContain("sheet.json");
});
