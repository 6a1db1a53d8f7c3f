import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { movedBindings } from "../../src/core/bindings.js";
import { changedNeighbours, withNeighbours } from "../../src/core/neighbours.js";
import { bindingsOf, withLoaded } from "../../src/project/bindings.js";
import { openProject } from "../../src/project/project.js";
import { skillText } from "../support/builders.js";
import { COLOURS, skillFiles, world } from "../support/world.js";
import { standing } from "./support.js";

const others = (count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`skills/n${index}/SKILL.md`, skillText(`n${index}`, "Be brief.")]),
  );
const PASSING = skillFiles("air", { sky: "blue" }, { sky: "blue" });
const filesIn = (repo, folder) => readdirSync(join(repo.root, folder)).map((name) => join(repo.root, folder, name));
const whyOf = async (repo) => (await standing(repo, "air")).evidence.tested[0].why;

async function measured(files, more = {}) {
  const repo = await world({ files: { ...PASSING, ...files }, ...more });
  await repo.api.eval({ skills: ["air"], repeats: 1 });
  return repo;
}

async function bindingsIn(repo) {
  const project = await openProject(repo.root);
  return { project, bindings: await bindingsOf(project, project.skill("air")) };
}

describe("a large library", () => {
  test("has records no larger than a small one's, which still name every neighbour to a reader", async () => {
    const [small, large] = [await measured(others(3)), await measured(others(60))];
    const size = (repo) => statSync(filesIn(repo, "ledger/records").find((file) => file.includes("measurement"))).size;
    expect(size(large)).toBeLessThan(size(small));
    const { records } = structuredClone(await large.api.log());
    const { neighbours } = records.find(({ type }) => type === "measurement").bindings;
    expect(Object.keys(neighbours).sort()).toEqual(
      Object.keys(others(60))
        .map((path) => path.split("/")[1])
        .sort(),
    );
    expect((await large.api.ledgerVerify()).ok).toBe(true);
  });

  test("names the neighbours that changed, and is current again when they return", async () => {
    const repo = await measured(others(20));
    repo.write({ "skills/n7/SKILL.md": skillText("n7", "Be long.") });
    expect(await whyOf(repo)).toBe("The co-deployed skill n7 has changed.");
    repo.write(others(30));
    expect(await whyOf(repo)).toMatch(/^n20 now ships with this skill\. .* 8 more co-deployed skills\.$/);
    repo.git("clean", "-fdq", "skills");
    expect((await standing(repo, "air")).tested).toBe("proven");
  });

  test("keeps a candidate queued, and makes it stale if the list of its neighbours is lost", async () => {
    const repo = await world({ files: { ...COLOURS, ...others(12) } });
    await repo.api.improve({ skill: "colours" });
    const { next, skills } = await repo.api.status();
    expect([next.command, skills[0].waiting]).toMatchObject(["ratchet review", [{ state: "queued" }]]);
    for (const file of filesIn(repo, "ledger/files"))
      if (repo.read(file.slice(repo.root.length)).includes('"n11"')) rmSync(file);
    expect((await standing(repo, "colours")).waiting).toMatchObject([{ state: "stale" }]);
  });
});

describe("a change to a neighbour", () => {
  test("leaves standing alone if it is only to its suite, though a guard is owed", async () => {
    const config = { judge: { provider: "command", command: ["node", "--version"] } };
    const repo = await measured(skillFiles("water", { sea: "blue" }, { sea: "blue" }), { config });
    const before = await bindingsIn(repo);
    repo.write(skillFiles("water", { sea: "blue" }, { sea: "blue", bay: "green" }));
    repo.write({ "suites/water/suite.yaml": "judge: { gates: true }\n" });
    expect((await standing(repo, "air")).tested).toBe("inputs-unchanged");
    expect(movedBindings(before.bindings, (await bindingsIn(repo)).bindings)).toMatchObject([
      { binding: "neighbour", guardOnly: true },
      { binding: "judge" },
    ]);
  });

  test.each([
    ["on-demand", "the body of one that no trial loaded", { "skills/n1/SKILL.md": skillText("n1", "Other.") }, 0],
    ["on-demand", "the body of one that was loaded", { "skills/n0/SKILL.md": skillText("n0", "Other.") }, 1],
    ["on-demand", "a description", { "skills/n1/SKILL.md": "---\nname: n1\ndescription: All.\n---\n\nBe brief.\n" }, 1],
    ["on-demand", "a file that can be read without loading", { "skills/n1/notes.md": "Other." }, 1],
    ["inline", "any body", { "skills/n1/SKILL.md": skillText("n1", "Other.") }, 1],
  ])("with %s loading, to %s", async (loading, _what, edit, moved) => {
    const repo = await world({ files: { ...PASSING, ...others(2) }, agent: { loading } });
    const { project, bindings } = await bindingsIn(repo);
    repo.write(edit);
    const then = withLoaded(project, bindings, ["air", "n0"]);
    expect(movedBindings(then, (await bindingsIn(repo)).bindings)).toHaveLength(moved);
  });

  test("counts where a skill refers to the neighbour, loaded or not, or the neighbour to a file that changed", async () => {
    const files = {
      ...PASSING,
      ...others(2),
      "skills/n0/SKILL.md": skillText("n0", "See [n1](../n1/SKILL.md) and [the style](../../style.md)."),
      "style.md": "Plain.",
    };
    const repo = await world({ files, agent: { loading: "on-demand" } });
    const { project, bindings } = await bindingsIn(repo);
    const own = await bindingsOf(project, project.skill("n0"));
    repo.write({ "skills/n1/SKILL.md": skillText("n1", "Other."), "style.md": "Ornate." });
    const after = await bindingsIn(repo);
    expect(movedBindings(withLoaded(project, bindings, ["air"]), after.bindings).map(({ message }) => message)).toEqual(
      ["A file that the co-deployed skill n0 refers to has changed.", "The co-deployed skill n1 has changed."],
    );
    expect(movedBindings(own, await bindingsOf(after.project, after.project.skill("n0")))[0].binding).toBe("skill");
  });

  test("is found alike in a shared roster, a copy and a plain list", () => {
    const hash = fc.constantFrom("a", "b");
    const roster = fc.dictionary(
      fc.constantFrom("me", "x", "y", "constructor"),
      fc.record({ version: hash, suite: hash, outline: hash }),
    );
    const forms = (each) => {
      const shared = () => withNeighbours({}, { roster: () => each, skill: "me" });
      return [structuredClone({ ...shared() }), shared(), { ...shared() }];
    };
    fc.assert(
      fc.property(roster, roster, (was, is) => {
        const all = forms(was).flatMap((then) => forms(is).map((now) => changedNeighbours(then, now)));
        for (const changes of all) expect(changes).toEqual(all[0]);
        expect(all[0].map(({ name }) => name)).not.toContain("me");
      }),
    );
  });
});
