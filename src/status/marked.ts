import type { Finding } from "../core/finding.js";
import type { Skill } from "../core/skill.js";
import type { Project } from "../project/project.js";
import { isTestFile, markersIn } from "../standing/markers.js";
import { sha256 } from "../util/hash.js";
import { missingSkill, skillFinder } from "./names.js";
import { textAt } from "./tree.js";

export interface MarkedTest {
  skill: Skill;
  file: string;
  /** Of its text, so the same whatever line ends a checkout has. */
  fileHash: string;
}

/** Each test file with each skill that it names, and a failure for each name that is no skill's. */
export function findMarkedTests(
  { root, skills }: Project,
  files: string[],
): { tests: MarkedTest[]; findings: Finding[] } {
  const named = skillFinder(skills);
  const tests: MarkedTest[] = [];
  const findings: Finding[] = [];
  for (const file of files.filter(isTestFile)) {
    const text = textAt(root, file) ?? "";
    const markers = markersIn(file, text);
    for (const skill of new Set(markers.flatMap(({ name }) => named(name))))
      tests.push({ skill, file, fileHash: sha256(text) });
    for (const { name, line } of markers) {
      if (named(name).length === 0) findings.push(missingSkill(skills, name, { file, line }));
    }
  }
  return { tests, findings };
}
