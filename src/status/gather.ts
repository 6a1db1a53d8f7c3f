import { existsSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { clashFindings, History } from "../candidate/history.js";
import { boundHash } from "../core/bindings.js";
import type { Candidate } from "../core/candidate.js";
import { CONFIG_FILE } from "../core/config.js";
import type { Finding } from "../core/finding.js";
import { isJunk, namesIn } from "../core/reach.js";
import type { LedgerRecord } from "../core/record.js";
import type { Skill } from "../core/skill.js";
import { heldoutWear } from "../ledger/wear.js";
import { textOf } from "../parse/decode.js";
import { lineAt } from "../parse/document.js";
import { allDeployments } from "../project/deployments.js";
import type { Project } from "../project/project.js";
import { candidatesOf } from "../project/queue.js";
import { graderTalk } from "../skill/grader-talk.js";
import { derive, type SkillFacts } from "../standing/derive.js";
import { IDLE_DAYS } from "../standing/findings.js";
import { pageOf } from "../standing/page.js";
import { SOURCES_FILE } from "../standing/provenance.js";
import type { Test } from "../standing/tested.js";
import type { Explained, Standing, Standings } from "../standing/types.js";
import { suiteFolder } from "../suite/load.js";
import { RatchetError } from "../util/errors.js";
import { relativePath } from "../util/files.js";
import { commitOf } from "../util/git.js";
import { groupBy } from "../util/group.js";
import { findGates } from "./gates.js";
import { findMarkedTests } from "./marked.js";
import { missingSkill, skillFinder } from "./names.js";
import { fileRuns, type RunSources, type SuiteRun, suiteRuns } from "./runs.js";
import { listTree, recentCaseFiles, sameAsHead, uncommittedFiles } from "./tree.js";
import { findUses } from "./uses.js";

export interface Gathered {
  skills: Explained[];
  /** About no listed skill. */
  findings: Finding[];
  /** The runs of each skill's suite, by the skill's path. */
  runs: Map<string, SuiteRun[]>;
}

/** What `status` and `verify` print. It calls no model, and git at most five times. */
export async function standingOf(project: Project): Promise<Standings> {
  const { skills, findings } = await gather(project);
  return { skills: skills.map(({ evidence: _evidence, ...standing }) => standing), findings };
}

/** Reads the facts, and derives each skill's standing from them. */
export async function gather(project: Project): Promise<Gathered> {
  const { root, top, config } = project;
  const findings: Finding[] = [];
  const [tree, uncommitted, head] = await Promise.all([listTree(root), uncommittedFiles(root), commitOf(root, "HEAD")]);
  const records = (await orFinding(findings, "ledger-damaged", () => project.ledger.records())) ?? [];
  const commits = records.flatMap((record) => ("commit" in record && record.commit) || []);
  const [current, recent] = await Promise.all([
    head && uncommitted.length === 0 ? sameAsHead(root, head, commits) : new Set<string>(),
    head ? recentCaseFiles(root, IDLE_DAYS) : [],
  ]);
  const bySkill = groupBy<LedgerRecord>(records, (record) => ("skill" in record ? [record.skill] : []));
  const sources: RunSources = { history: new History(records, project.skills), bySkill, current };
  findings.push(...clashFindings(sources.history));
  const fresh = new Set([...recent, ...uncommitted.map((file) => relativePath(root, join(top, file)))]);

  const { skills } = project;
  const files = [...tree.keys()];
  const uses = findUses(project, files);
  const marked = findMarkedTests(project, files);
  const markedBySkill = groupBy(marked.tests, ({ skill }) => [skill.path]);
  const named = skillFinder(skills);
  const waivers = new Map(
    Object.entries(config.standing.waivers).flatMap(([name, reason]) => named(name).map((skill) => [skill, reason])),
  );
  // Without the deployments there is nothing to compare a run's bindings with.
  const deployed = await orFinding(findings, "missing-skill", () => allDeployments(project));
  const waiting = deployed && (await waitingBySkill(project, sources.history));
  const wear = heldoutWear(records);
  const prefix = relativePath(top, root);
  const runs = new Map<string, SuiteRun[]>();
  const facts: SkillFacts[] = [];

  for (const skill of skills) {
    const suiteFindings: Finding[] = [];
    const suite = await orFinding(suiteFindings, "suite-invalid", () => project.suite(skill));
    const cases = suite?.cases ?? [];
    const tests: Test[] = (markedBySkill.get(skill.path) ?? []).map((test) => ({
      kind: "file",
      path: test.file,
      runs: fileRuns(test, sources),
    }));
    if (cases.length > 0 || suite === undefined) {
      const own =
        deployed &&
        (await orFinding(suiteFindings, "ledger-damaged", () => suiteRuns(project, skill, suite ?? null, sources)));
      runs.set(skill.path, own ?? []);
      tests.unshift({
        kind: "suite",
        path: cases[0] ? posix.dirname(cases[0].file) : suiteFolder(root, skill, "regression"),
        runs: own ?? [],
      });
    }
    const page = pageOf(config.standing.docs, skill.name);
    const heldout = cases.filter(({ set }) => set === "heldout");
    facts.push({
      skill,
      ciPath: posix.join(prefix, skill.path, skill.entry),
      tests,
      cases: { regression: cases.length - heldout.length, heldout: heldout.length },
      suiteFindings: [...suiteFindings, ...(suite?.findings ?? [])],
      page: { page, state: !existsSync(join(root, page)) ? "missing" : tree.get(page) ? "tracked" : "untracked" },
      uses: uses.of.get(skill) ?? [],
      waiver: waivers.get(skill) ?? null,
      waiting: (named(skill.name).find(({ valid }) => valid) === skill && waiting?.get(skill.name)) || [],
      worn: heldout.filter(({ hash }) => (wear.get(boundHash(hash)) ?? 0) >= config.gate.heldoutLimit).length,
      idle: cases.length > 0 && cases.every(({ file }) => tree.get(file) && !fresh.has(file)),
      graderTalk: graderTalkIn(skill),
    });
  }

  findings.push(...marked.findings, ...uses.findings, ...repositoryFindings(project, tree));
  return { skills: derive({ skills: facts, gates: findGates(project), usesUnknown: uses.unknown }), findings, runs };
}

/** One part that cannot be read must hide no other. Undefined where it could not. */
export async function orFinding<T>(
  findings: Finding[],
  code: string,
  read: () => T | Promise<T>,
): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof RatchetError)) throw error;
    const { problem: message, file, line, fix } = error;
    findings.push({ level: "error", code, message, ...(file && { file }), ...(line && { line }), ...(fix && { fix }) });
    return undefined;
  }
}

async function waitingBySkill(project: Project, history: History): Promise<Map<string, Standing["waiting"]>> {
  const verdicts = [...history.verdicts.values()].filter((verdict) => history.isWaiting(verdict));
  const groups = groupBy(await candidatesOf(project, verdicts, history), ({ skill }) => [skill]);
  const brief = ({ id, state, why }: Candidate) => ({ id, state: state as "queued" | "offered" | "stale", why });
  return new Map([...groups].map(([skill, candidates]) => [skill, candidates.map(brief)]));
}

function graderTalkIn({ path, files }: Skill): SkillFacts["graderTalk"] {
  for (const [name, file] of Object.entries(files)) {
    const text = /\.(md|mdx|markdown|txt)$/i.test(name) ? textOf(file) : "";
    const words = graderTalk(text);
    if (words) return { file: posix.join(path, name), line: lineAt(text, text.indexOf(words)), words };
  }
  return null;
}

/** Suites and waivers that belong to no skill, and other faults of the repository as a whole. */
function repositoryFindings({ root, skills, config }: Project, tree: Map<string, boolean>): Finding[] {
  const named = skillFinder(skills);
  const found: Finding[] = [];
  for (const top of ["suites", "heldout"]) {
    for (const name of namesIn(join(root, top)).filter((each) => named(each).length === 0 && !isJunk(each))) {
      const folder = join(root, top, name);
      // A folder with no case file may hold fixtures that several suites share.
      const isSuite =
        statSync(folder, { throwIfNoEntry: false })?.isDirectory() &&
        namesIn(folder).some((file) => /\.(ya?ml|jsonl?|csv)$/i.test(file));
      const message = `This suite tests ${name}, and there is no such skill.`;
      if (isSuite) found.push(missingSkill(skills, name, { file: `${top}/${name}`, message }));
    }
  }
  for (const name of Object.keys(config.standing.waivers).filter((each) => named(each).length === 0)) {
    const message = `The waiver for ${name} names no skill.`;
    found.push(missingSkill(skills, name, { level: "warning", code: "stray-waiver", message, file: CONFIG_FILE }));
  }
  if (tree.has(SOURCES_FILE)) {
    const fix = `Add it to .gitignore${tree.get(SOURCES_FILE) ? `, and run \`git rm --cached ${SOURCES_FILE}\`` : ""}.`;
    const message = "The sources of imported skills should stay on this machine.";
    found.push({ level: "warning", code: "sources-not-ignored", message, file: SOURCES_FILE, fix });
  }
  if (skills.length === 0) {
    const fix = `Add skills/<name>/SKILL.md, or set \`skills\` in ${CONFIG_FILE}.`;
    found.push({ level: "warning", code: "no-skills", message: "No skill was found.", fix });
  }
  return found;
}
