import type { Finding } from "../core/finding.js";
import type { Skill } from "../core/skill.js";
import { fieldsOf } from "../parse/document.js";
import { groupBy } from "../util/group.js";
import { anyOf, type Gate } from "./ci/gate.js";
import { findingsOf } from "./findings.js";
import { provenanceOf } from "./provenance.js";
import { judgeTest, type Test, testedBy } from "./tested.js";
import type { Explained, Standing, Use } from "./types.js";

/** What was read about one skill. Nothing in it is a conclusion. */
export interface SkillFacts {
  skill: Skill;
  /** Its SKILL.md from the top of the git repository, as CI filters see it. */
  ciPath: string;
  tests: Test[];
  cases: Standing["cases"];
  suiteFindings: Finding[];
  page: Explained["evidence"]["documented"];
  uses: Use[];
  waiver: string | null;
  waiting: Standing["waiting"];
  /** Held-out cases that the gate has consulted too often. */
  worn: number;
  /** Whether git shows that its case files have not changed for a long time. */
  idle: boolean;
  graderTalk: { file: string; line: number; words: string } | null;
}

export interface Facts {
  skills: SkillFacts[];
  gates: Gate[];
  /** Whether a file that instructs an agent could not be read. */
  usesUnknown: boolean;
}

/** The standing of every skill, with the evidence for it. */
export function derive({ skills, gates, usesUnknown }: Facts): Explained[] {
  const wording = ({ description }: Skill): string => description.toLowerCase().replace(/\s+/g, " ");
  const described = skills
    .map(({ skill }) => skill)
    .filter((skill) => skill.description && statusOf(skill) === "active");
  const byDescription = groupBy(described, (skill) => [wording(skill)]);

  return skills.map((facts) => {
    const { skill, page, uses } = facts;
    const tests = facts.tests.map(judgeTest);
    const jobs = gates.map(({ file, job, via, judge }) => ({ file, job, via, ...judge(facts.ciPath) }));
    const enforced = anyOf(jobs.map((job) => job.enforces));
    // Once a job enforces it, the ways that fall short explain nothing.
    const relevant = enforced ? jobs.filter((job) => job.enforces) : jobs;
    const standing = {
      name: skill.name,
      path: skill.path,
      version: skill.version,
      valid: skill.valid,
      status: statusOf(skill),
      tested: testedBy(tests),
      documented: page.state === "tracked",
      enforced,
      used: uses.length > 0 || (usesUnknown ? null : false),
      cases: facts.cases,
      waiver: facts.waiver,
      waiting: facts.waiting,
      provenance: provenanceOf(skill.frontMatter).marker,
      evidence: { tested: tests, documented: page, enforced: relevant, used: uses },
    };
    const twins = (byDescription.get(wording(skill)) ?? []).filter((other) => other.name !== skill.name);
    return { ...standing, findings: findingsOf(standing, facts, twins) };
  });
}

export function statusOf({ frontMatter: { metadata } }: Skill): Standing["status"] {
  const status = String(fieldsOf(metadata).status).trim().toLowerCase();
  return status === "draft" || status === "deprecated" ? status : "active";
}
