import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { rowsOf, SCREEN } from "../../src/cli/layout.js";
import { findingLines } from "../../src/cli/parts/findings.js";
import { view as initView } from "../../src/cli/views/init.js";
import { view as statusView } from "../../src/cli/views/status.js";
import { folder, skillText } from "../support/builders.js";
import { at, repository } from "../support/repo.js";

const CORPUS = "../shared/corpus";

/** Of every ten skills one is empty, one has a broken suite, one breaks the format, and three have cases. */
function messyLibrary(size) {
  const files = {};
  for (let index = 0; index < size; index++) {
    const name = `a-skill-with-a-rather-long-name-${index}`;
    const kind = index % 10;
    files[`skills/${name}/SKILL.md`] =
      ["", `No front matter. See [this](gone.md).`][kind] ?? skillText(name, "Be brief.");
    if (kind === 2) files[`suites/${name}/cases.yaml`] = "- id: one\n  inptu: Hello.\n";
    if (kind > 6) files[`suites/${name}/cases.yaml`] = "- id: one\n  input: Hello.\n  expected: [hello]\n";
  }
  return repository(files);
}

describe("on 200 skills", () => {
  test.each([
    ["init", "ratchet init --provider"],
    ["status", "ratchet init --provider"],
  ])("%s fits a screen and ends with one step, and --all and --json hold every skill", async (command, step) => {
    const repo = messyLibrary(200);
    const { stdout } = await repo.text(command);
    expect(rowsOf([stdout.trimEnd()])).toBeLessThanOrEqual(SCREEN);
    expect(stdout.trimEnd().split("\n").at(-1)).toContain(`Next: ${step}`);
    const [all, { json }] = await Promise.all([repo.text(command, "--all"), repo.run(command)]);
    expect(all.stdout.match(/^a-skill-with\S+ /gm)).toHaveLength(200);
    expect(json.skills).toHaveLength(200);
  });

  test("status puts first what blocks a verdict, and counts each cause", async () => {
    const repo = messyLibrary(200);
    await repo.api.init({ provider: "local" });
    expect(statusView(await repo.api.status(), { all: false })).toMatch(
      /empty.*19 more like it[\s\S]*inptu.*19 more[\s\S]*Nothing tests.*99 more[\s\S]*Nothing that instructs[\s\S]*warning[\s\S]*Next: ratchet prepare/,
    );
  });
});

test("findings keep within any room, and no cause goes unnamed", () => {
  const findings = Array.from({ length: 30 }, (_, index) => ({
    level: index % 6 === 5 ? "error" : "warning",
    code: `c${index % 6}`,
    message: `Cause c${index % 6}. ${"Long.\n".repeat(40)}`,
    fix: "Mend it.",
  }));
  for (const room of [1, 2, 3, 7, 11, 12, 40]) {
    const lines = findingLines(findings, room);
    expect(rowsOf(lines)).toBeLessThanOrEqual(room);
    expect([...new Set(lines.join().match(/\bc\d/g))]).toEqual(["c5", "c0", "c1", "c2", "c3", "c4"]);
  }
  expect(findingLines(findings, Infinity)).toHaveLength(30);
});

test.skipIf(!existsSync(CORPUS))("init and status fit a screen on each public library", async () => {
  for (const library of readdirSync(CORPUS).filter((name) => name.includes("__"))) {
    const repo = at(folder());
    cpSync(join(CORPUS, library), repo.root, { recursive: true });
    repo.git("init", "-q");
    const texts = [
      initView(await repo.api.init(), { all: false }),
      statusView(await repo.api.status(), { all: false }),
    ];
    for (const text of texts) expect(rowsOf([text]), library).toBeLessThanOrEqual(SCREEN);
  }
});
