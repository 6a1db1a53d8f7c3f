import { readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import type { Finding } from "../core/finding.js";
import { realPath } from "../core/reach.js";
import type { WholeRecord } from "../core/record.js";
import { decode } from "../parse/decode.js";
import type { Project } from "../project/project.js";
import { fileFinder, parseJunit, type TestCase } from "../standing/junit.js";
import { isTestFile } from "../standing/markers.js";
import { RatchetError } from "../util/errors.js";
import { relativePath } from "../util/files.js";
import { commitOf } from "../util/git.js";
import { groupBy } from "../util/group.js";
import { listed } from "../util/text.js";
import { findMarkedTests, type MarkedTest } from "./marked.js";
import { listTree, textAt, uncommittedFiles } from "./tree.js";

/** File times are this coarse on some disks. */
const CLOCK_SLACK_MS = 2000;

interface Report {
  path: string;
  writtenAt: number;
  cases: TestCase[];
}

/** Puts one run in the ledger: a record for each marked test file and skill. `only` is the file that all cases are in. */
export async function recordTests(
  project: Project,
  paths: string[],
  only: string | undefined,
): Promise<{ records: WholeRecord<"test">[]; findings: Finding[] }> {
  const { root, top, ledger } = project;
  const reports = [...new Set(paths)].map((path) => readReport(root, path));
  const [tree, uncommitted, head] = await Promise.all([listTree(root), uncommittedFiles(root), commitOf(root, "HEAD")]);
  const files = [...tree.keys()].filter(isTestFile);
  const { tests, findings } = findMarkedTests(project, files);
  const marked = [...new Set(tests.map(({ file }) => file))];

  const texts = new Map(files.filter((file) => file.endsWith(".go")).map((file) => [file, textAt(root, file) ?? ""]));
  const find = only
    ? () => [relativePath(root, realPath(only) ?? only)]
    : fileFinder(files, (file) => texts.get(file) ?? "");
  const placed = reports.flatMap((report) => report.cases.map((test) => ({ ...test, report, files: find(test) })));
  const unclear = placed.find((test) => test.files.length > 1 && test.files.some((file) => marked.includes(file)));
  if (unclear) {
    throw new RatchetError("input", `The test "${unclear.name}" could be in any of ${listed(unclear.files)}.`, {
      file: relativePath(root, unclear.report.path),
      fix: "Run the tests from the repository's root, or run one file and name it with --file.",
    });
  }
  const byFile = groupBy(placed, (test) => test.files);
  const ran = tests.filter(({ file }) => byFile.has(file));
  if (ran.length === 0) throw nothingToRecord(placed.length, marked, findings);
  for (const test of ran)
    for (const report of new Set(byFile.get(test.file)?.map((each) => each.report))) refuseOutdated(root, test, report);

  // A report is the run's output, not a file that it ran on.
  const clean = uncommitted.every((file) => reports.some(({ path }) => path === join(top, file)));
  const records = ran.map(({ skill, file, fileHash }) => {
    const count = (outcome: TestCase["outcome"]): number =>
      byFile.get(file)?.filter((test) => test.outcome === outcome).length ?? 0;
    const counts = { passed: count("passed"), failed: count("failed"), skipped: count("skipped") };
    return ledger.append({
      type: "test",
      skill: skill.name,
      file,
      ...counts,
      commit: clean ? head : null,
      version: skill.version,
      fileHash,
    });
  });
  return { records, findings };
}

function readReport(root: string, given: string): Report {
  const path = realPath(given);
  const file = relativePath(root, path ?? given);
  if (!path || !statSync(path).isFile()) {
    throw new RatchetError("input", "There is no such file.", {
      file,
      fix: "Have your test runner write a JUnit report.",
    });
  }
  return { path, writtenAt: statSync(path).mtimeMs, cases: parseJunit(decode(readFileSync(path)), file) };
}

/** An old report would lend its result to files that it never ran on. */
function refuseOutdated(root: string, { skill, file }: MarkedTest, report: Report): void {
  const inputs = [file, ...Object.keys(skill.files).map((name) => posix.join(skill.path, name))];
  const newer = inputs.find((path) => statSync(join(root, path)).mtimeMs > report.writtenAt + CLOCK_SLACK_MS);
  if (!newer) return;
  throw new RatchetError("input", `${newer} has changed since this report was written.`, {
    file: relativePath(root, report.path),
    fix: "Run the tests again.",
  });
}

function nothingToRecord(cases: number, marked: string[], [missing]: Finding[]): RatchetError {
  if (cases === 0) return new RatchetError("input", "The report holds no test.", { fix: "Check that the tests ran." });
  if (marked.length > 0) {
    return new RatchetError("input", `No test of the report is in a file that names a skill: ${listed(marked)}.`, {
      fix: "If your runner leaves file names out, run one file and name it with --file.",
    });
  }
  if (missing) return new RatchetError("input", missing.message, missing);
  return new RatchetError("input", "No test file names a skill.", {
    fix: "Add the comment line `ratchet-skill: <name>` to one, and run the tests again.",
  });
}
