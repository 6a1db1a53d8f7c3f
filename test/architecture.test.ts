import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";

const ROWS = [
  "util",
  "parse",
  "core",
  "skill suite model workspace candidate ledger gate standing",
  "agent grade improver report",
  "trial",
  "workers batch project",
  "run decide",
  "verdict cases status",
  "night",
  "loop",
  "check studies setup",
  "ops",
  "tui http mcp",
  "cli index.ts",
];
const rowOf = (path) => ROWS.findIndex((row) => row.split(" ").includes(path.split("/")[0]));
const sources = readdirSync("src", { recursive: true })
  .filter((path) => /\.tsx?$/.test(path))
  .map((path) => ({ path: path.replaceAll("\\", "/"), text: readFileSync(`src/${path}`, "utf8") }));
const importsOf = ({ text }) => [...text.matchAll(/(?:from |import\()"([^"]+)"/g)].map((match) => match[1]);

test("a folder imports only from the rows above it", () => {
  expect(sources.filter(({ path }) => rowOf(path) < 0).map(({ path }) => path)).toEqual([]);
  const upward = sources.flatMap((source) =>
    importsOf(source)
      .filter((name) => name.startsWith("."))
      .map((name) => posix.join(posix.dirname(source.path), name))
      .filter((target) => target.split("/")[0] !== source.path.split("/")[0] && rowOf(target) >= rowOf(source.path))
      .map((target) => `${source.path} imports ${target}`),
  );
  expect(upward).toEqual([]);
});

test("the gate and standing do no input or output", () => {
  const pure = sources.filter(({ path }) => /^(gate|standing)\//.test(path));
  expect(pure.length).toBeGreaterThan(10);
  expect(
    pure
      .filter((source) => importsOf(source).some((name) => /^node:(fs|child_process|http)|\/git\.js$/.test(name)))
      .map(({ path }) => path),
  ).toEqual([]);
});

test("each folder of tests mirrors a folder of the source", () => {
  const folders = readdirSync("test", { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(folders.map(({ name }) => name).filter((name) => rowOf(name) < 0)).toEqual(["fixtures", "support"]);
});
