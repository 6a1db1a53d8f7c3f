import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { stored, workspaceWith } from "../agent/support.js";
import { folder } from "../support/builders.js";
import { gradeOf, not, outcomeOf } from "./support.js";

const signal = new AbortController().signal;
const run = (command) => ({ kind: "run", command });
const outcomes = ({ checks }) => checks.map((check) => check.outcome);

describe("checks in the workspace", () => {
  test("read its files, and never one behind a link that leaves it", async () => {
    const outside = folder({ a: "text" });
    const workspace = workspaceWith(stored({ a: "text" }));
    await workspace.run(`ln -s ${outside}/a link`, signal);
    const checks = ["a", "link", "absent"].flatMap((path) => [
      { kind: "file-exists", path },
      { kind: "file-contains", path, regex: { source: "t.xt", flags: "" } },
      not({ kind: "file-contains", path, text: "other" }),
    ]);
    expect(outcomes(await gradeOf(checks, {}, { workspace })).join(" ")).toBe(
      "pass pass pass fail fail fail fail fail pass",
    );
  });

  test("a failing command's output is the reason", async () => {
    const { checks } = await gradeOf(
      [run("echo 2 is not 3; exit 1"), not(run("false"))],
      {},
      { workspace: workspaceWith() },
    );
    expect(checks).toMatchObject([
      { outcome: "fail", why: expect.stringMatching(/code 1:\n2 is not 3$/) },
      { outcome: "pass" },
    ]);
  });

  test("a program that the machine lacks is an error, and one that the agent owed is a failure", async () => {
    const files = { "own.sh": "absent-helper", "lie.sh": "echo 'sh: 1: sh: not found'; exit 127", "empty.sh": "" };
    const lacking = [run("absent-compiler a.c"), run("cd . && absent-compiler"), not(run("absent-compiler"))];
    const owed = ["./build.sh", "sh own.sh", "sh lie.sh", ". ./empty.sh && greet"].map(run);
    const grade = await gradeOf([...lacking, ...owed], {}, { workspace: workspaceWith(stored(files)) });
    expect(outcomes(grade).join(" ")).toBe("error error error fail fail fail fail");
    expect(grade.checks[0].why).toContain("needs absent-compiler");
  });

  test("a command that never ends fails even when negated, but an interruption is no failure", async () => {
    const workspace = workspaceWith();
    expect(await outcomeOf([not(run("sleep 1000"))], {}, { workspace, seconds: 0.1 })).toBe("fail");
    expect((await gradeOf([run("sleep 1000")], {}, { workspace, signal: AbortSignal.timeout(100) })).kind).toBe(
      "aborted",
    );
  });

  test("a check's own files do not disturb read-only, and are whole for each command", async () => {
    const options = { workspace: workspaceWith(), case: { checkFiles: stored({ "t/a": "ours" }) } };
    const checks = [run("grep ours t/a && echo > t/a"), run("grep ours t/a"), { kind: "read-only" }];
    expect(outcomes(await gradeOf(checks, {}, options))).toEqual(["pass", "pass", "pass"]);
    expect((await gradeOf([{ kind: "read-only" }], {}, options)).checks[0].why).toContain("changed t/a");
  });

  test("a check's own files replace links and folders that the agent left", async () => {
    const outside = folder({ a: "theirs" });
    const workspace = workspaceWith();
    await workspace.run(`ln -s ${outside} dir; ln -s ${outside}/a soft; ln ${outside}/a hard; mkdir -p full/x`, signal);
    const checkFiles = stored({ "dir/a": "1", soft: "2", hard: "3", full: "4" });
    expect(
      await outcomeOf([run("test $(cat dir/a soft hard full) = 1234")], {}, { workspace, case: { checkFiles } }),
    ).toBe("pass");
    expect(readFileSync(join(outside, "a"), "utf8")).toBe("theirs");
  });
});

describe("a module", () => {
  const check = { kind: "module", path: "check.mjs", hash: "0", options: { n: 2 } };
  const resultOf = async (source, options) =>
    (await gradeOf([check], "ab", { root: folder({ "check.mjs": `export default ${source}` }), ...options })).checks[0];

  test.each([
    [
      "({ output, options }) => { console.log('noise'); setInterval(() => {}, 99); return output.length === options.n }",
      "pass",
      /^$/,
    ],
    ["async ({ input }) => ({ pass: false, why: 'Saw ' + input })", "fail", /^Saw Hello\.$/],
    ["() => { throw new Error('boom') }", "error", /check.mjs threw: boom/],
    ["() => 'false'", "error", /must return true, false/],
    ["() => process.exit(0)", "error", /without a result/],
    ["({ workspace }) => workspace.length > 0", "ungraded", /workspace/],
  ])("%s is %s", async (source, outcome, why) => {
    expect(await resultOf(source)).toMatchObject({ outcome, why: expect.stringMatching(why) });
  });

  test("reads the workspace, and cannot hang the run", async () => {
    const source = "async ({ workspace }) => (await import('node:fs')).existsSync(workspace + '/a')";
    expect((await resultOf(source, { workspace: workspaceWith(stored({ a: "" })) })).outcome).toBe("pass");
    expect(await resultOf("() => { for (;;); }", { seconds: 0.3 })).toMatchObject({
      outcome: "error",
      why: expect.stringContaining("in time"),
    });
  });
});
