import { chmodSync, mkdirSync, symlinkSync, truncateSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { findSkillPaths, findSkills, pickSkill } from "../../src/skill/find.js";
import { readSkill, skillFromFiles, versionFrom } from "../../src/skill/load.js";
import { loadSuite, suiteFolder } from "../../src/suite/load.js";
import { bytesOf, storeBytes } from "../../src/util/files.js";
import { SAVED_AS } from "../parse/saved-as.js";
import { folder, skillText, write } from "../support/builders.js";

const from = (text, path = "skills/demo") => skillFromFiles(path, { "SKILL.md": storeBytes(Buffer.from(text)) });
const codes = (skill) => skill.findings.map(({ code }) => code);
const skillsAt = (...paths) =>
  Object.fromEntries(paths.map((path) => [`${path}/SKILL.md`, skillText(path.split("/").at(-1), "Do.")]));

function link(root, path, target) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  symlinkSync(target, join(root, path));
}

describe("reading a skill", () => {
  it("keeps extra keys, and the body as it is", () => {
    const body = "\nUse {{ .Values.x }} and $&.\n\n---\n\n```\n---\n```\n";
    const skill = from(`---\nname: demo\ndescription: >\n  Two\n  行.\nversion: 2\n---\n${body}`);
    expect(skill).toMatchObject({ description: "Two 行.", body, frontMatter: { version: 2 }, findings: [] });
  });

  it.each(Object.entries(SAVED_AS))("reads a skill saved as %s, and keeps its bytes", (_name, save) => {
    const bytes = save(skillText("demo", "Café’s.", "Für €."));
    const skill = from(bytes);
    expect(skill).toMatchObject({ name: "demo", description: "Für €.", body: "\nCafé’s.\n", valid: true });
    expect(bytesOf(skill.files["SKILL.md"])).toEqual(bytes);
  });

  it.each(["Use when: asked", "@mentions are handled", "[beta] Does things", "*Bold* claims"])(
    "recovers the description %j from invalid YAML",
    (description) => {
      const skill = from(`---\nname: demo\ndescription: ${description}\nmetadata:\n  a: b\n---\nDo.`);
      expect(skill).toMatchObject({ description, frontMatter: { metadata: { a: "b" } }, valid: true });
      expect(codes(skill)).toEqual(["invalid-yaml"]);
    },
  );

  it.each([
    ["name: demo\ndescription: Fixes bug #12 only", "description-cut", 3],
    ["name: other\ndescription: D", "name-mismatch", 2],
    ["name: demo\ndescription: D\ntested: true", "claim-ignored", 4],
    ["name: demo\ndescription: D\nmetadata: { n: 1 }", "metadata-format", 4],
    [`name: demo\ndescription: ${"x".repeat(1025)}`, "description-too-long", 3],
    ["description: D", "no-name", 1],
    ["name: demo", "no-description", 1],
  ])("loads, with a finding, case %#", (head, code, line) => {
    const skill = from(`---\n${head}\n---\nDo.`);
    expect(skill).toMatchObject({ valid: true, findings: [{ level: "warning", code, line }] });
  });

  it("is invalid only when there is nothing to use", () => {
    expect(from("Just prose.")).toMatchObject({ name: "demo", valid: true, body: "Just prose." });
    expect(
      [from(" \n"), from("\x89PNG\0\0\0"), skillFromFiles("a", {})].map((skill) => [skill.valid, ...codes(skill)]),
    ).toEqual([
      [false, "empty"],
      [false, "not-text"],
      [false, "no-entry"],
    ]);
  });

  it("always gives a name that is safe as a folder and a branch, and never throws", () => {
    const text = fc.oneof(fc.string(), fc.constantFrom("../x", "a.lock", "My Skill", "a..b", "-rf", "[a]"));
    fc.assert(
      fc.property(text, text, (name, place) => {
        const skill = from(`---\nname: ${name}\ndescription: ${place}\n---\nDo.`, `skills/${place}`);
        expect(skill.name).toMatch(/^\w[\w.-]*$/);
        expect(skill.name).not.toMatch(/\.\.|\.$|\.lock$/);
        expect(skillFromFiles(skill.path, skill.files)).toEqual(skill);
      }),
    );
  });

  it("leaves out answers, nested skills and junk, from disk and from memory alike", () => {
    const kept = {
      ".env.example": "KEY=",
      "SKILL.md": skillText("a", "Do."),
      "references/skill.md": "On skills.",
      "run.sh": "true",
    };
    const dropped = [
      ...["evals/evals.json", "evals/files/x.txt", "trigger-eval.json", "tests/eval.yaml", "tests/tasks/one.yaml"],
      ...["inner/SKILL.md", "inner/a.md", "node_modules/x/i.js", "s/__pycache__/a.pyc", ".DS_Store", ".SKILL.md.swp"],
      ...[".git/HEAD", ".ratchet-1a.tmp", ".env", ".env.local", "scripts/.env.production"],
    ];
    const all = { ...kept, ...Object.fromEntries(dropped.map((path) => [path, "x"])) };
    const root = folder();
    write(join(root, "skills/a"), all);
    chmodSync(join(root, "skills/a/run.sh"), 0o755);
    const skill = readSkill(root, "skills/a");
    expect(Object.keys(skill.files)).toEqual(Object.keys(kept));
    expect(skill.files["run.sh"].executable).toBe(true);
    const stored = Object.fromEntries(Object.entries(all).map(([path, text]) => [path, storeBytes(Buffer.from(text))]));
    expect(skillFromFiles("skills/a", stored).version).toBe(skill.version);
    write(root, { "skills/a/references/skill.md": "Changed." });
    expect(readSkill(root, "skills/a").version).not.toBe(skill.version);
  });

  it("keeps Ratchet's own files out of a skill that is the whole repository", () => {
    const root = folder({
      "SKILL.md": skillText("top", "Do."),
      "heldout/top/a.yaml": "",
      "ledger/a": "",
      "ratchet.yaml": "",
    });
    const [skill] = findSkills(root, undefined);
    expect([skill.name, skill.path, Object.keys(skill.files), skill.findings]).toEqual(["top", ".", ["SKILL.md"], []]);
  });

  it("follows a link only to what an agent may see", () => {
    const outside = folder({ "note.md": "outside" });
    const hidden = ["heldout/a/c.yaml", "suites/a/c.yaml", "ledger/r.json", "skills/a/evals/evals.json"];
    const root = folder({
      ...skillsAt("skills/a"),
      "shared/ok.md": "ok",
      ...Object.fromEntries(hidden.map((path) => [path, "x"])),
    });
    const refused = [...hidden.map((path) => join(root, path)), join(outside, "note.md"), outside, root, ".", "gone"];
    for (const [index, target] of refused.entries()) link(root, `skills/a/link${index}`, target);
    link(root, "skills/a/shared", "../../shared");
    link(root, "shared/sneak", "../heldout");
    const skill = readSkill(root, "skills/a");
    expect(Object.keys(skill.files)).toEqual(["SKILL.md", "shared/ok.md"]);
    expect(codes(skill)).toEqual(Array(refused.length + 1).fill("link-refused"));
  });

  it("reads a folder outside the repository when it is named", () => {
    const copy = folder({ "SKILL.md": skillText("a", "New.") });
    expect(readSkill(folder(), copy)).toMatchObject({ name: "a", valid: true, body: "\nNew.\n" });
    expect(() => readSkill(copy, "nowhere")).toThrow("There is no folder nowhere.");
  });
});

describe("finding skills", () => {
  const usual = [
    ".claude/skills/c",
    "plugins/p/q/skills/d",
    "skills/group/ledger",
    "skills/outer",
    "skills/outer/inner",
  ];
  const never = [
    "candidates/1/a",
    "suites/a/fixtures/f",
    "heldout/a/f",
    ".ratchet/w",
    "skills/node_modules/m",
    "skills/outer/evals/f",
  ];

  it("looks in the usual folders, or everywhere but its own", () => {
    const root = folder(skillsAt(...usual, ...never, "elsewhere/e"));
    expect(findSkillPaths(root, undefined)).toEqual(usual);
    expect(findSkillPaths(root, ["."])).toEqual([...usual, "elsewhere/e"].sort());
    expect(findSkills(root, undefined).map(({ name }) => name)).toEqual(["c", "d", "inner", "ledger", "outer"]);
    expect(() => findSkills(root, ["skils"])).toThrow("There is no skills folder skils.");
  });

  it("finds a linked skill once, at its real folder, and does not loop", () => {
    const root = folder(skillsAt("library/a"));
    link(root, ".claude/skills/a", "../../library/a");
    link(root, ".agents/skills", "../library");
    link(root, "library/up", "..");
    expect(findSkillPaths(root, undefined)).toEqual(["library/a"]);
  });

  it("lists skills that cannot be used beside those that can", () => {
    const root = folder({
      ...skillsAt("skills/good", "skills/huge"),
      "skills/huge/data": "",
      "skills/empty/SKILL.md": "",
    });
    truncateSync(join(root, "skills/huge/data"), 65 * 2 ** 20);
    link(root, "skills/far", folder({ "SKILL.md": skillText("far", "Outside.") }));
    const skills = findSkills(root, undefined);
    expect(skills.map((skill) => [skill.name, skill.valid, ...codes(skill)])).toEqual([
      ["empty", false, "empty"],
      ["far", false, "link-refused"],
      ["good", true],
      ["huge", false, "too-large"],
    ]);
    expect(JSON.stringify(skills)).not.toContain("Outside.");
  });

  it("picks by name, folder or path, and names a clash", () => {
    const root = folder({
      ...skillsAt("skills/twin", ".claude/skills/twin"),
      "skills/dir/skill.md": skillText("review", "Do."),
    });
    const skills = findSkills(root, undefined);
    for (const name of ["review", "dir", "./skills/dir/", "skills/dir/skill.md"]) {
      expect(pickSkill(skills, name).path).toBe("skills/dir");
    }
    expect(codes(pickSkill(skills, "skills/twin"))).toEqual(["name-clash"]);
    expect(() => pickSkill(skills, "twin")).toThrow("Give its path: .claude/skills/twin, skills/twin.");
    expect(() => pickSkill(skills, "reveiw")).toThrow('Did you mean "review"?');
    expect(() => pickSkill([], "a")).toThrow("No skill was found");
  });
});

describe("skills that could be taken for one another", () => {
  const twins = {
    "skills/bakery/opening/SKILL.md": skillText("bakery-opening", "Bake."),
    "skills/garage/opening/SKILL.md": skillText("garage-opening", "Mend."),
  };
  const cases = (input) => `- { input: ${input}, expected: x }`;

  it("gives each of two skills with one folder name its own suite", async () => {
    const root = folder({ ...twins, "suites/bakery-opening/a.yaml": cases("bread") });
    const [bakery, garage] = findSkills(root, undefined);
    expect((await loadSuite(root, bakery)).cases.map(({ input }) => input)).toEqual(["bread"]);
    expect([await loadSuite(root, garage), suiteFolder(root, garage, "heldout")]).toEqual([
      null,
      "heldout/garage-opening",
    ]);
  });

  it("reads a suite under the folder's name for neither, and says where it belongs", async () => {
    const root = folder({ ...twins, "suites/opening/a.yaml": cases("bread") });
    for (const skill of findSkills(root, undefined)) {
      expect(await loadSuite(root, skill)).toBeNull();
      expect(skill.findings.at(-1)).toMatchObject({
        code: "suite-ambiguous",
        fix: expect.stringContaining(skill.name),
      });
    }
  });

  it("leaves a suite to the skill of that name, not to one whose folder has it", async () => {
    const root = folder({ ...twins, ...skillsAt("skills/opening"), "suites/opening/a.yaml": cases("bread") });
    const suites = await Promise.all(findSkills(root, undefined).map((skill) => loadSuite(root, skill)));
    expect(suites.map((suite) => suite?.skill)).toEqual([undefined, undefined, "opening"]);
  });

  const STAND_IN = ".gemini/skills/notes/SKILL.md";
  it.each([
    ["a dead link", (root) => link(root, STAND_IN, "../../../gone/SKILL.md"), ["stand-in"]],
    ["a dead link to a folder", (root) => link(root, dirname(STAND_IN), "../../gone"), []],
    ["a link to the entry", (root) => link(root, STAND_IN, "../../../skills/notes/SKILL.md"), []],
    [
      "a link checked out as text",
      (root) => write(root, { [STAND_IN]: "../../../skills/notes/SKILL.md" }),
      ["stand-in"],
    ],
    ["an empty file", (root) => write(root, { [STAND_IN]: "" }), ["stand-in"]],
  ])("%s does not take the real skill's name", (_, make, findings) => {
    const root = folder(skillsAt("skills/notes"));
    make(root);
    const skill = pickSkill(findSkills(root, undefined), "notes");
    expect([skill.path, skill.valid, codes(skill)]).toEqual(["skills/notes", true, findings]);
  });
});

describe("a file that cases were imported from", () => {
  it.each([
    ["answers.csv", "suites/a/imported-answers.yaml"],
    ["data/Q&A list.jsonl", "suites/a/imported-Q-A-list-2.yaml"],
    ["set-2.json", "heldout/a/imported-set-2.yaml"],
  ])("%s is no part of the skill, nor of a version that a person hands in", (source, imported) => {
    const root = folder({ ...skillsAt("skills/a"), "skills/a/rates.csv": "1,2", [`skills/a/${source}`]: "7" });
    const before = readSkill(root, "skills/a");
    write(root, { [imported]: "[]" });
    const skill = readSkill(root, "skills/a");
    expect([source in before.files, Object.keys(skill.files)]).toEqual([true, ["SKILL.md", "rates.csv"]]);
    expect(versionFrom(root, skill, before.files).version).toBe(skill.version);
  });
});

it("leaves out a file of cases whatever its name, and keeps a skill's own examples", () => {
  const cases = JSON.stringify([{ prompt: "Ask.", expected_output: "The answer." }]);
  const root = folder({
    ...skillsAt("skills/a"),
    "skills/a/evaluations/notes.json": cases,
    "skills/a/quality.json": cases,
    "skills/a/test-prompts.json": '[{ "prompt": "Ask.", "expected": "7" }]',
    "skills/a/examples.json": '[{ "input": "Ask.", "output": "Like this." }]',
  });
  expect(Object.keys(readSkill(root, "skills/a").files)).toEqual(["SKILL.md", "examples.json"]);
});
