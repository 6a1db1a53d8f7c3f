import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import iconv from "iconv-lite";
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

const inputsOf = async (repo, skill) => (await suiteOf(repo, skill)).cases.map(({ input }) => input).sort();

test("eval files are found by their shape, and data that only looks alike is left alone", async () => {
  const repo = repository({
    ...OTHER,
    "skills/notes/SKILL.md": skillText("notes", "Take notes."),
    "skills/notes/evals/quality-eval.json": evalsOf("One"),
    "skills/notes/test-prompts.json": JSON.stringify([{ prompt: "Two", expected: "Is short" }]),
    "evaluations/notes.json": JSON.stringify({ query: "Three", expected_behavior: ["Is right"] }),
    "skills/notes/assets/quiz.json": JSON.stringify([{ question: "A riddle", expected: "An egg" }]),
  });
  expect(await inputsOf(repo, "notes")).toEqual(["One", "Two"]);
  expect((await repo.text("import")).stdout).toContain("3 cases");
  expect(await inputsOf(repo, "notes")).toEqual(["One", "Three", "Two"]);
});

test("each case of a file for several skills goes to its skill, by name or by path", async () => {
  const evals = [
    { prompt: "Sky", skill: "colours" },
    { prompt: "Square", skill_path: "../skills/shapes/SKILL.md" },
    { prompt: "Circle", skill: "skills\\shapes\\" },
    { prompt: "Neither", should_trigger: false },
    { prompt: "Lost", skill: "sounds" },
  ];
  const repo = repository({
    ...OTHER,
    "skills/colours/SKILL.md": EVALS["skills/colours/SKILL.md"],
    "evals/all.json": JSON.stringify({ evals }),
    "evals/keyed.yaml": "colours: { evals: [{ prompt: Grass }] }\nshapes: { evals: [{ prompt: Cube }] }",
  });
  expect((await repo.text("import")).stdout).toContain("It tests another skill, sounds.");
  expect(await inputsOf(repo, "colours")).toEqual(["Grass", "Neither", "Sky"]);
  expect(await inputsOf(repo, "shapes")).toEqual(["Circle", "Cube", "Neither", "Square"]);
});

/** An agent that saves the last thing that it was told, and says it back with any grader that it can see. */
const ECHO = {
  ...OTHER,
  "ratchet.yaml": "agent: { provider: command, command: [sh, agent.sh] }\nrepeats: 1",
  "agent.sh": `sed 's/^{"input":"\\([^"]*\\).*/\\1/' | tee said.txt; ls graders .graders 2>/dev/null; true`,
};

async function failing(repo) {
  const { skills } = await repo.api.eval({ arms: ["alone"] });
  expect(skills[0].arms.alone).toMatchObject({ errors: 0, ungraded: 0 });
  return skills[0].failing;
}

test("imported script graders pass good work and fail bad work, and the agent never sees them", async () => {
  const both = (make) => ["good", "bad"].map(make);
  const repo = repository({
    ...ECHO,
    "tests/shapes/graders/score.sh": `grep -qx good said.txt && echo '{"score": 0.9}' || echo '{"score": 0.5}'`,
    "tests/shapes/graders/exit.sh": "grep -qx good",
    "tests/shapes/graders/is.cjs": "module.exports = (output, { vars }) => ({ pass: output.trim() === vars.want });",
    "tests/shapes/skillgrade.json": JSON.stringify({
      tasks: both((word) => ({ name: `score ${word}`, instruction: word, graders: [{ run: "graders/score.sh" }] })),
    }),
    "tests/shapes/waza.json": JSON.stringify({
      tasks: both((word) => ({
        id: `program ${word}`,
        inputs: { prompt: "Hello", follow_up_prompts: [word] },
        graders: [{ type: "program", config: { command: "sh", args: ["graders/exit.sh"] } }],
      })),
      skill: "shapes",
    }),
    "tests/shapes/promptfoo.json": JSON.stringify(
      both((word) =>
        [
          ["file", { type: "javascript", value: "file://graders/is.cjs" }],
          ["inline", { type: "javascript", value: "output.trim().length / 5", threshold: 0.8 }],
          ["negated", { type: "not-javascript", value: "const said = output.trim();\nreturn said !== 'good';" }],
        ].map(([name, check]) => ({
          description: `${name} ${word}`,
          vars: { prompt: word, want: "good" },
          assert: [check],
        })),
      ).flat(),
    ),
    "tests/shapes/evals.json": JSON.stringify(
      both((word) => ({
        id: `output ${word}`,
        prompt: word,
        assertions: [{ type: "run_command", command: "cat said.txt; exit 3", exit_code: 3, stdout_matches: "^g\\w+" }],
      })),
    ),
  });
  expect((await repo.run("import")).json.files.flatMap(({ skipped }) => skipped)).toEqual([]);
  expect(await inputsOf(repo, "shapes")).toHaveLength(12);
  const names = ["file", "inline", "negated", "output", "program", "score"];
  expect((await failing(repo)).sort()).toEqual(names.map((name) => `${name}-bad`));
});

test("a sheet in GBK is read, and a bare number in it matches only that number", async () => {
  const rows = [
    "id,input,expected",
    "a,仓库里一共有 17 个箱子,7",
    "b,今天的温度是 -40 度,40",
    "c,仓库里一共有 7 个箱子,7",
  ];
  const repo = repository({ ...ECHO, "sheet.csv": iconv.encode(rows.join("\r\n"), "gbk") });
  expect((await repo.text("import", "sheet.csv")).stdout).toMatch(/GBK|GB18030/);
  expect(await inputsOf(repo, "shapes")).toContain("今天的温度是 -40 度");
  expect(await failing(repo)).toEqual(["a", "b"]);
});
