// Reads every repository in a folder as a user's would be read, and counts what comes through. It runs nothing.
// Usage: npm run bench:corpus -- <folder of repositories> [--list]
import { readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { isEvalFile } from "../src/core/reach.js";
import { findSkills } from "../src/skill/find.js";
import { importCases } from "../src/suite/import/import-cases.js";
import { loadSuite } from "../src/suite/load.js";
import { messageOf } from "../src/util/errors.js";
import { printable } from "../src/util/text.js";

type Counts = Record<string, number>;

function add(counts: Counts, key: string, amount = 1): void {
  counts[key] = (counts[key] ?? 0) + amount;
}

export async function measureCorpus(folder: string) {
  const skills: Counts = {
    repositories: 0,
    found: 0,
    loaded: 0,
    "with a finding": 0,
    "with cases in place": 0,
    "cases in place": 0,
  };
  const findings: Counts = {};
  const dialects: Record<string, Counts> = {};
  const problems: string[] = [];
  const skipped: string[] = [];

  for (const repository of readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory())) {
    const root = resolve(folder, repository.name);
    add(skills, "repositories");
    for (const skill of findSkills(root, ["."])) {
      add(skills, "found");
      if (skill.valid) add(skills, "loaded");
      else problems.push(`${repository.name}/${skill.path}: ${skill.findings[0]?.message}`);
      if (skill.findings.length > 0) add(skills, "with a finding");
      for (const code of new Set(skill.findings.map((finding) => finding.code))) add(findings, code);
      try {
        const suite = await loadSuite(root, skill);
        if (suite) add(skills, "with cases in place");
        add(skills, "cases in place", suite?.cases.length ?? 0);
      } catch (error) {
        problems.push(`${repository.name}/${messageOf(error)}`);
      }
    }

    // A config names its test files, and several configs may name the same one.
    const seen = new Set<string>();
    const isNew = (key: string) => !seen.has(key) && Boolean(seen.add(key));
    for (const file of evalFiles(root)) {
      try {
        const imported = await importCases(root, file);
        const counts = dialects[imported.dialect] ?? { files: 0, cases: 0, scripted: 0, prose: 0 };
        dialects[imported.dialect] = counts;
        add(counts, "files");
        for (const { checks } of imported.cases.filter((item) => isNew(`${item.file}:${item.line}:${item.id}`))) {
          add(counts, "cases");
          for (const check of checks) add(counts, check.kind === "judge" ? "prose" : "scripted");
        }
        for (const item of imported.skipped.filter((item) => isNew(JSON.stringify(item)))) {
          add(counts, `${item.what}s listed`);
          skipped.push(`${repository.name}/${item.file}:${item.line}: ${item.what}: ${item.why}`);
        }
      } catch (error) {
        problems.push(`${repository.name}/${messageOf(error)}`);
      }
    }
  }
  return { skills, findings, dialects, problems, skipped };
}

function evalFiles(root: string): string[] {
  const isPluginEval = (path: string) => /^(prompt\.md|case\.yaml)$/.test(basename(path)) && /(^|\/)evals\//.test(path);
  return readdirSync(root, { recursive: true, encoding: "utf8" })
    .filter((path) => !/(^|\/)(\.git|node_modules)\//.test(path))
    .filter((path) => isEvalFile(basename(path)) || isPluginEval(path))
    .map((path) => (isPluginEval(path) ? join(dirname(path), ".") : path))
    .filter((path, index, all) => all.indexOf(path) === index)
    .sort();
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [folder, option] = process.argv.slice(2);
  if (!folder) {
    console.error("Usage: npm run bench:corpus -- <folder of repositories> [--list]");
    process.exit(2);
  }
  const { skills, findings, dialects, problems, skipped } = await measureCorpus(folder);
  for (const table of [skills, findings, dialects]) console.table(table);
  for (const line of [...problems, ...(option === "--list" ? skipped : [])]) console.log(printable(line));
  console.log(`${problems.length} skills or files could not be read.`);
}
