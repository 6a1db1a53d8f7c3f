import { readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { readSkill } from "../../src/skill/load.js";
import { loadSuiteCached } from "../../src/suite/cache.js";
import { loadSuite } from "../../src/suite/load.js";
import { folder, skillText, write } from "../support/builders.js";

const cases = (word, more = "") => `- { id: ${word}, input: Say ${word}., expected: ${word}${more} }\n`;
afterEach(() => vi.useRealTimers());

test("a cached suite follows every kind of change to its files", async () => {
  const root = folder({
    "skills/a/SKILL.md": skillText("a", "Body."),
    "suites/a/cases.yaml": cases("one"),
    "shared.txt": "First.",
  });
  const file = join(root, "suites/a/cases.yaml");
  const { mtime } = statSync(file);
  // The files count as settled at once.
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3_600_000 });
  const changes = [
    () => {},
    () => [write(root, { "suites/a/cases.yaml": cases("two") }), utimesSync(file, mtime, mtime)],
    () => write(root, { "heldout/a/cases.yaml": cases("three") }),
    () => write(root, { "skills/a/evals/evals.json": '[{"query": "Four?", "should_trigger": true}]' }),
    () => rmSync(join(root, "heldout"), { recursive: true }),
    () => write(root, { "suites/a/suite.yaml": "network: true\n" }),
    () => write(root, { "suites/a/cases.yaml": cases("two", ", files: { a.txt: shared.txt }") }),
    () => write(root, { "shared.txt": "Other." }),
  ];
  const hashes = new Set();
  for (const change of changes) {
    await setTimeout(20);
    change();
    const skill = readSkill(root, "skills/a");
    const suite = await loadSuite(root, skill);
    hashes.add(suite.hash);
    for (const _read of ["first", "again"]) expect(await loadSuiteCached(root, skill)).toEqual(suite);
    const [kept] = readdirSync(join(root, ".ratchet/suites"));
    if (hashes.size === 1) write(root, { [`.ratchet/suites/${kept}`]: "torn" });
  }
  expect(hashes.size).toBe(changes.length);
});
