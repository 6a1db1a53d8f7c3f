import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { findSkills } from "../../src/skill/find.js";
import { withFiles } from "../../src/skill/load.js";
import { pack, piecesOf, unpacker } from "../../src/workers/parcel.js";
import { findSandbox } from "../../src/workspace/sandbox.js";
import { folder, skillText } from "../support/builders.js";
import { makeSkill, PLACEHOLDERS, runBuiltin, stored, variable, workspaceWith } from "./support.js";

const SANDBOX = await findSandbox("auto");
const lastText = ({ requests }) => requests.at(-1).messages.at(-1).text;

describe("placeholders", () => {
  const skills = [makeSkill("a", PLACEHOLDERS.body, PLACEHOLDERS)];

  test.each(PLACEHOLDERS.filled)("are filled with %j, from the model or from the user", async (args, filled) => {
    expect(lastText(await runBuiltin([["load_skill", { name: "a", args }], "ok"], { skills }))).toBe(filled);
    expect((await runBuiltin(["ok"], { skills, input: `/a ${args ?? ""}` })).requests[0].system).toContain(filled);
  });

  test("the model is asked for arguments only by a skill that takes them", async () => {
    const asked = async (body) => {
      const { requests } = await runBuiltin(["ok"], { skills: [makeSkill("a", body)], suite: { builtinTools: [] } });
      return Object.keys(requests[0].tools[0].parameters.properties);
    };
    expect([await asked("Fix $ARGUMENTS."), await asked("Charge $5 or $0.50.")]).toEqual([["name", "args"], ["name"]]);
  });

  test("an inline skill gets the request, and keeps its prices", async () => {
    const options = { skills: [makeSkill("a", "Price $ARGUMENTS at $1.")], input: "a red hat" };
    const { requests } = await runBuiltin(["ok"], { ...options, agent: { loading: "inline" } });
    expect(requests[0].system).toContain("Price a red hat at $1.");
  });

  test("the skill's folder is one that the shell and the file tools reach", async () => {
    const skills = [makeSkill("a", `${variable("CLAUDE_SKILL_DIR")}/go.sh`, { files: { "go.sh": "echo went" } })];
    const [path] = lastText(await runBuiltin([["load_skill", { name: "a" }], "ok"], { skills })).split("\n");
    const { calls } = await runBuiltin([["shell", { command: `sh ${path}` }], ["read_file", { path }], "ok"], {
      skills,
    });
    expect(calls.map(({ result }) => result)).toEqual(["went\n", "echo went"]);
  });
});

describe("shared files", () => {
  const root = () =>
    folder({
      "skills/dir/SKILL.md": skillText(
        "a",
        "See ../common/style.md ../../docs/tone.md ../b/ref.md ../../heldout/a/c.yaml",
      ),
      "skills/b/SKILL.md": skillText("b", "Do."),
      "skills/b/ref.md": "OLD",
      "skills/common/style.md": "STYLE",
      "skills/common/unnamed.md": "CANARY",
      "docs/tone.md": "TONE",
      "heldout/a/c.yaml": "CANARY",
    });
  const skillsIn = (root) => findSkills(root, undefined);
  const results = async (asked, options) =>
    (await runBuiltin([...asked, "ok"], options)).calls.map(({ result, refused }) => (refused ? null : result));

  test("are read by each tool, however the model writes the path, and nothing beside them is", async () => {
    const skills = skillsIn(root()).slice(0, 1);
    const note = lastText(await runBuiltin([["load_skill", { name: "a" }], "ok"], { skills }));
    const told = /folder is (\S+)\. .*\.\.\/common\/style\.md/.exec(note)[1];
    const paths = ["../skills/a/../common/style.md", "../skills/common/style.md", join(told, "../common/style.md")];
    const asked = [
      ["read_skill_file", { name: "a", path: "../common/style.md" }],
      ...["../common/style.md", ...paths].map((path) => ["read_file", { path }]),
      ...paths.map((path) => ["shell", { command: `cat ${path}` }]),
      ["read_skill_file", { name: "a", path: "../../docs/tone.md" }],
      ["read_skill_file", { name: "a", path: "../common/unnamed.md" }],
      ["read_skill_file", { name: "a", path: "../../heldout/a/c.yaml" }],
      ["shell", { command: "grep -R CANARY ../skills" }],
    ];
    expect(await results(asked, { skills })).toEqual([...Array(8).fill("STYLE"), "TONE", null, null, null]);
  });

  test.skipIf(!SANDBOX.shell)("are readable and not writable in the sandbox", async () => {
    const place = root();
    const asked = ["cat", "echo x >"].map((verb) => ["shell", { command: `${verb} ../skills/a/../../docs/tone.md` }]);
    expect(await results(asked, { root: place, skills: skillsIn(place), sandbox: SANDBOX })).toEqual(["TONE", null]);
  });

  test("come from the version of a neighbour that the arm holds", async () => {
    const [a, b] = skillsIn(root());
    const candidate = withFiles(b, { ...b.files, ...stored({ "ref.md": "NEW" }) });
    const asked = [["read_skill_file", { name: "a", path: "../b/ref.md" }]];
    expect([await results(asked, { skills: [a] }), await results(asked, { skills: [a, candidate] })]).toEqual([
      ["OLD"],
      ["NEW"],
    ]);
  });

  test("of one name stay apart, for two skills in different folders", async () => {
    const team = (name) => ({
      [`skills/${name}/x/SKILL.md`]: skillText(name, "See ../common/style.md"),
      [`skills/${name}/common/style.md`]: name,
    });
    const workspace = workspaceWith();
    const folders = workspace.install(skillsIn(folder({ ...team("a"), ...team("b") })));
    expect(Object.values(folders).map((path) => readFileSync(join(path, "../common/style.md"), "utf8"))).toEqual([
      "a",
      "b",
    ]);
    expect(readdirSync(join(workspace.path(), "../skills"))).toEqual([".repo", "a", "b"]);
  });

  test("travel to a worker", async () => {
    const skills = skillsIn(root());
    const parcel = pack({ spec: { case: { files: {}, checkFiles: {} }, settings: {}, skills }, code: [] });
    const pieces = new Map(piecesOf(parcel).map(({ hash, text }) => [hash, text]));
    const { spec } = await unpacker(async (hash) => pieces.get(hash))(parcel.hash);
    const asked = [["read_skill_file", { name: "a", path: "../../docs/tone.md" }]];
    expect(await results(asked, { skills: spec.skills })).toEqual(["TONE"]);
  });
});
