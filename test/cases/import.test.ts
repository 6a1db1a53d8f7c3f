import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder, skillText } from "../support/builders.js";
import { repository } from "../support/repo.js";
import { filesIn, ownFiles, suiteOf } from "./support.js";

const EVALS = {
  "skills/colours/SKILL.md": skillText("colours", "Name colours."),
  "skills/colours/evals/files/long.txt": "a long fixture\n".repeat(300),
  "skills/colours/evals/evals.json": JSON.stringify({
    evals: [
      { id: 1, prompt: "What colour is the sky?", files: ["evals/files/long.txt"], assertions: ["Says blue"] },
      {
        id: 2,
        prompt: "Paint the fence.",
        assertions: [{ type: "command_succeeds", command: "touch RAN" }, { type: "vibes" }],
      },
    ],
  }),
  "skills/colours/evals/trigger-eval.json": JSON.stringify([{ id: 1, query: "Add 2 and 3.", should_trigger: false }]),
};
const OTHER = { "skills/shapes/SKILL.md": skillText("shapes", "Name shapes.") };
const evalsOf = (prompt) => JSON.stringify({ evals: [{ id: 1, prompt, assertions: ["Is right"] }] });

test("imported cases take the place of the skill's own, unchanged, and the source stays as it was", async () => {
  const repo = repository(EVALS);
  const before = await suiteOf(repo);
  const { files } = await repo.api.import();
  const after = await suiteOf(repo);
  expect(after.cases).toHaveLength(3);
  expect(after.cases.every(({ file }) => file.startsWith("suites/colours/"))).toBe(true);
  expect(after.cases.map(({ id, hash }) => id + hash)).toEqual(before.cases.map(({ id, hash }) => id + hash));
  expect(files[0].skipped).toMatchObject([{ what: "check", case: "eval-2", file: "skills/colours/evals/evals.json" }]);
  expect(repo.git("status", "--short")).toBe("?? suites/");
  expect(Object.keys(filesIn(repo.root)).filter((path) => path.endsWith("RAN"))).toEqual([]);
});

test("a second import writes nothing, even after a case was edited or held out", async () => {
  const repo = repository(EVALS);
  const { files } = await repo.api.import();
  repo.write({
    [files[0].file]: "- { id: eval-1, input: Reworded., expected: blue }\n",
    "heldout/colours/cases.yaml": "- { id: eval-2, input: Paint the fence., expected: done }\n",
  });
  const before = ownFiles(repo.root);
  const again = await repo.api.import();
  expect(again.files.map(({ file, present }) => [file, present.length])).toEqual([
    [null, 2],
    [null, 1],
  ]);
  expect(ownFiles(repo.root)).toEqual(before);
});

test("another file's case with a taken id gets its own, once, and no file is overwritten", async () => {
  const repo = repository({ ...EVALS, "old/evals.json": evalsOf("What colour is coal?") });
  const first = await repo.api.import({ paths: ["old/evals.json"] });
  expect(first.files[0].cases[0]).toMatch(/^eval-1-\w{8}$/);
  const own = await repo.api.import();
  expect(own.files[0].file).toBe("suites/colours/imported-evals-2.yaml");
  await repo.api.import({ paths: ["old"] });
  expect((await suiteOf(repo)).cases).toHaveLength(4);
});

test("the skill comes from the path, or from --skill, and is never guessed", async () => {
  const repo = repository({
    ...EVALS,
    ...OTHER,
    "tests/shapes/evals.json": evalsOf("How many sides has a square?"),
    "loose/evals.json": evalsOf("How many sides has a hexagon?"),
  });
  expect((await repo.api.import({ paths: ["tests"] })).files[0].skill).toBe("shapes");
  await expect(repo.api.import({ paths: ["loose/evals.json"] })).rejects.toThrow(/--skill/);
  await repo.api.import({ paths: ["loose/evals.json"], skill: "shapes" });
  expect((await suiteOf(repo, "shapes")).cases).toHaveLength(2);
});

test("a broken file is an error when it is named, and is listed when it is only found", async () => {
  const repo = repository({ ...EVALS, ...OTHER, "skills/shapes/evals/evals.json": '{"evals": [' });
  await expect(repo.api.import({ paths: ["skills/shapes/evals/evals.json"] })).rejects.toThrow(/evals\.json:1/);
  const { files } = await repo.api.import();
  expect(files.at(-1)).toMatchObject({ file: null, skipped: [{ what: "file" }] });
  expect(files[0].cases).toHaveLength(2);
});

test("nothing is written through a link that leaves the repository", async () => {
  const repo = repository(EVALS);
  const outside = folder();
  symlinkSync(outside, join(repo.root, "suites"));
  await expect(repo.api.import()).rejects.toThrow(/leads out of the repository/);
  expect(filesIn(outside)).toEqual({});
});

test("a preview says what was not converted, and writes nothing", async () => {
  const repo = repository(EVALS);
  const { code, stdout } = await repo.text("import", "--preview");
  expect(code).toBe(0);
  expect(stdout).toMatch(/Not converted:\n.*evals\.json:1: check \(eval-2\)/);
  expect(stdout).toContain("3 cases would be imported");
  expect(existsSync(join(repo.root, "suites"))).toBe(false);
});
