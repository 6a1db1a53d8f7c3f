import type { Bindings } from "../core/bindings.js";
import type { Arm, CellName } from "../core/evidence.js";
import type { Finding } from "../core/finding.js";
import type { Skill } from "../core/skill.js";
import type { Case, Suite } from "../core/suite.js";
import { closest } from "../parse/suggest.js";
import { RatchetError } from "../util/errors.js";
import { bindingsOf, suiteOrNull } from "./bindings.js";
import { gatingChecks, judgedSuite } from "./criteria.js";
import { type Deployment, deploymentsOf } from "./deployments.js";
import type { Project } from "./project.js";

/** One case in one arm. */
export interface Cell {
  name: CellName;
  case: Case;
  suite: Suite;
  /** The skills that are installed, in their active versions. */
  members: Skill[];
}

/** A skill under test, with all that it is tested on. */
export interface SkillUnderTest {
  skill: Skill;
  suite: Suite;
  deployments: Deployment[];
  bindings: Bindings;
}

export async function skillUnderTest(project: Project, skill: Skill): Promise<SkillUnderTest> {
  const suite = await project.suite(skill);
  if (!suite?.cases.length) {
    throw new RatchetError("input", `${skill.name} has ${suite ? "a suite with no cases" : "no suite"}.`, {
      fix: `Write cases in suites/${skill.name}/cases.yaml, or run \`ratchet cases draft ${skill.name}\`.`,
    });
  }
  const deployments = deploymentsOf(project, skill);
  const findings = [...unscoredLoads(skill, suite, deployments), ...suite.findings];
  return { skill, suite: { ...suite, findings }, deployments, bindings: await bindingsOf(project, skill) };
}

/** A check on loading a skill that no arm has is never scored, which would hide a slip in its name. */
function unscoredLoads(skill: Skill, { cases }: Suite, deployments: Deployment[]): Finding[] {
  const installed = [skill, ...deployments.flatMap(({ members }) => members)].map(({ name }) => name);
  return cases.flatMap(({ checks, file, line }) =>
    checks.flatMap((check): Finding[] => {
      if (check.kind !== "skill-used" || check.name === null || installed.includes(check.name)) return [];
      const near = closest(check.name, installed);
      const message = `No arm has a skill "${check.name}", so the check on it is not scored.${near ? ` Did you mean "${near}"?` : ""}`;
      return [{ level: "warning", code: "skill-not-installed", message, file, line }];
    }),
  );
}

/** The named skills, or with no names every usable skill that has a suite. */
export async function skillsUnderTest(project: Project, names: string[]): Promise<SkillUnderTest[]> {
  const skills = new Set(names.map((name) => project.skill(name)));
  if (names.length === 0) {
    for (const skill of project.skills)
      if (skill.valid && (await project.suite(skill))?.cases.length) skills.add(skill);
  }
  if (skills.size === 0) {
    const problem = project.skills.length === 0 ? "No skill was found." : "No skill has a suite with cases.";
    throw new RatchetError("input", problem, { fix: "Run `ratchet init` to see what is missing." });
  }
  const tested: SkillUnderTest[] = [];
  for (const skill of skills) tested.push(await skillUnderTest(project, skill));
  return tested;
}

/** In a fixed order: by case, then by arm. A skill with no neighbours has no `together` arm, since it would equal `alone`. */
export function cellsOf(
  { skill, suite, deployments }: SkillUnderTest,
  arms: readonly Arm[],
  cases = suite.cases,
): Cell[] {
  const together =
    deployments.length === 0 && !arms.includes("alone") ? [{ name: "all", members: [skill] }] : deployments;
  return cases.flatMap((testCase) => [
    ...(arms.includes("without") ? [cellOf(suite, testCase, "without", { name: null, members: [] })] : []),
    ...(arms.includes("alone") ? [cellOf(suite, testCase, "alone", { name: null, members: [skill] })] : []),
    ...(arms.includes("together") ? together.map((deployment) => cellOf(suite, testCase, "together", deployment)) : []),
  ]);
}

/** The cases of the skills that ship with this one, each in the deployments that they share. */
export async function neighbourCells(project: Project, { skill, deployments }: SkillUnderTest): Promise<Cell[]> {
  const cells: Cell[] = [];
  for (const deployment of deployments) {
    for (const neighbour of deployment.members.filter((member) => member.name !== skill.name)) {
      const suite = await suiteOrNull(project, neighbour);
      if (suite) cells.push(...gradedCases(project, suite).map((each) => cellOf(suite, each, "together", deployment)));
    }
  }
  return cells;
}

/** The cases that can pass or fail. The gate would pay for the others and learn nothing. */
export function gradedCases(project: Project, suite: Suite): Case[] {
  const chooses = project.config.agent?.loading !== "inline";
  const marked = judgedSuite(project, suite).cases;
  return suite.cases.filter(
    (item, index) => (!item.applies && chooses) || gatingChecks(project, suite, marked[index] ?? item).length > 0,
  );
}

export function cellOf(
  suite: Suite,
  testCase: Case,
  arm: Arm,
  deployment: { name: string | null; members: Skill[] },
): Cell {
  const { id, set, applies } = testCase;
  const name = { skill: suite.skill, case: id, set, applies, arm, deployment: deployment.name };
  return { name, case: testCase, suite, members: deployment.members };
}
