// Reads every repository in a folder as a user's would be read, and counts what comes through. It runs nothing.
// Usage: npm run bench:corpus -- <folder of repositories> [--list]
import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { importFiles } from "../src/cases/import.js";
import { Config } from "../src/core/config.js";
import { Project } from "../src/project/project.js";
import { findSkills } from "../src/skill/find.js";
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

    const project = new Project({ root, top: root }, Config.parse({ skills: ["."] }));
    const files = await importFiles(project, root, { paths: [], preview: true });
    const sources = new Set<string>();
    for (const file of files) {
      const counts = dialects[file.dialect ?? "no skill"] ?? { files: 0, cases: 0, scripted: 0, prose: 0 };
      dialects[file.dialect ?? "no skill"] = counts;
      add(counts, "files", sources.has(file.source) ? 0 : 1);
      sources.add(file.source);
      add(counts, "cases", file.cases.length);
      for (const [kind, amount] of Object.entries(file.checks)) add(counts, kind, amount);
      for (const item of [...file.skipped, ...file.doubts]) {
        add(counts, `${item.what}s listed`);
        skipped.push(`${repository.name}/${item.file}:${item.line}: ${item.what}: ${item.why}`);
      }
    }
  }
  return { skills, findings, dialects, problems, skipped };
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
