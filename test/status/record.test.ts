import { spawnSync } from "node:child_process";
import { existsSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { fileFinder, parseJunit } from "../../src/standing/junit.js";
import { repository } from "../support/repo.js";
import { skill, standing, uses } from "./support.js";

const TEST = "// ratchet-skill: a\nimport { test } from 'node:test';\ntest('holds', () => {});\n";
const FILES = { ...skill("a"), ...uses("a"), "test/a.test.mjs": TEST };
const report = (...inner) =>
  `<testsuites><testsuite>${inner.map((each) => `<testcase classname="test/a.test.mjs" name="t">${each}</testcase>`).join("")}</testsuite></testsuites>`;
const tested = async (repo) => (await standing(repo, "a")).tested;

async function record(repo, xml) {
  repo.write({ "junit.xml": xml });
  return repo.api.record({ reports: ["junit.xml"] });
}

describe("record", () => {
  it("judges a marked test as it does a suite", async () => {
    const repo = repository({ ...FILES, ".gitignore": "junit.xml\n" });
    expect(await tested(repo)).toBe("not-run");
    await record(repo, report("", "<skipped/>"));
    expect(await tested(repo)).toBe("not-run");
    await record(repo, report("", "<failure>\u001b[31mno</failure>"));
    await record(repo, report("", "<skipped/>"));
    expect([await tested(repo), (await repo.api.verify()).ok]).toEqual(["failing", false]);
    await record(repo, report("", "<system-out><![CDATA[<failure/>]]></system-out>"));
    expect(await tested(repo)).toBe("proven");
    repo.write({ "notes.txt": "Unrelated." });
    expect(await tested(repo)).toBe("inputs-unchanged");
    repo.write({ "test/a.test.mjs": `${TEST}\n` });
    expect(await tested(repo)).toBe("stale");
    expect((await repo.api.ledgerVerify()).ok).toBe(true);
  });

  it("reads what Node's own runner writes", async () => {
    const repo = repository(FILES);
    const args = ["--test", "--test-reporter=junit", "--test-reporter-destination=junit.xml", "test/a.test.mjs"];
    expect(spawnSync(process.execPath, args, { cwd: repo.root }).status).toBe(0);
    const { code, json } = await repo.run("record", "junit.xml", "--file", "test/a.test.mjs");
    expect([code, json.records]).toMatchObject([0, [{ skill: "a", passed: 1, commit: repo.git("rev-parse", "HEAD") }]]);
  });

  it("records nothing from a report that it cannot trust", async () => {
    const repo = repository({ ...FILES, "other/a.test.mjs": "" });
    await expect(record(repo, report("").slice(0, -20))).rejects.toThrow(/junit.xml:1: This is not valid XML/);
    await expect(record(repo, "<html/>")).rejects.toThrow(/not a JUnit report/);
    await expect(record(repo, report())).rejects.toThrow(/holds no test/);
    await expect(record(repo, report("").replace("test/a", "other/a"))).rejects.toThrow(/No test of the report/);
    await expect(record(repo, report("").replace("test/a", "a"))).rejects.toThrow(/could be in any of/);
    await expect(repo.api.record({ reports: ["absent.xml"] })).rejects.toThrow(/no such file/);
    repo.write({ "junit.xml": report("") });
    utimesSync(join(repo.root, "junit.xml"), 1, 1);
    await expect(repo.api.record({ reports: ["junit.xml"] })).rejects.toThrow(/changed since this report/);
    expect(existsSync(join(repo.root, "ledger"))).toBe(false);
  });

  it.each([
    ['<testcase classname="tests.test_a.TestA" name="test_b"/>', "tests/test_a.py"],
    ['<testcase classname="tests.test_gone" name="test_a"/>', undefined],
    ['<testcase classname="com.x.ATest$Inner" name="b"/>', "src/test/java/com/x/ATest.java"],
    ['<testcase file="C:\\ci\\tests\\test_a.py" name="b"/>', "tests/test_a.py"],
    ['<testsuite name="web/a.test.ts"><testcase classname="a b" name="b"/></testsuite>', "web/a.test.ts"],
    ['<testsuite name="web/a.test.ts"><error/></testsuite>', "web/a.test.ts"],
    ['<testcase classname="example.com/m/pkg" name="TestA/sub"/>', "pkg/a_test.go"],
  ])("finds the file of %s", (xml, file) => {
    const files = [
      "tests.py",
      "tests/test_a.py",
      "src/test/java/com/x/ATest.java",
      "web/a.test.ts",
      "pkg/a_test.go",
      "pkg/b_test.go",
    ];
    const find = fileFinder(files, (path) => (path === "pkg/a_test.go" ? "package pkg\nfunc TestA(t) {}" : ""));
    expect(parseJunit(`<testsuites>${xml}</testsuites>`, "junit.xml").map(find)).toEqual([file ? [file] : []]);
  });
});
