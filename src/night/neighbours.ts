import type { Skill } from "../core/skill.js";
import { sharedDeployments } from "../project/deployments.js";
import type { Project } from "../project/project.js";
import { cellOf, gradedCases } from "../project/under-test.js";
import { RatchetError } from "../util/errors.js";
import type { Neighbour } from "./library.js";

/** The skills that ship with any of these, with the cases on which they are guarded. */
export async function neighboursOf(project: Project, skills: Skill[]): Promise<Neighbour[]> {
  const deployments = new Set(skills.flatMap((skill) => sharedDeployments(project, skill)));
  const byDeployments = new Map<string, Set<string>>();
  const neighbours: Neighbour[] = [];
  for (const skill of new Set([...deployments].flatMap(({ members }) => members))) {
    const own = sharedDeployments(project, skill);
    const key = JSON.stringify(own.map(({ name }) => name));
    const shipsWith = byDeployments.get(key) ?? new Set(own.flatMap(({ members }) => members.map(({ name }) => name)));
    byDeployments.set(key, shipsWith);
    try {
      const suite = await project.suite(skill);
      const cases = suite ? gradedCases(project, suite) : [];
      const cells = cases.flatMap((item) =>
        own.flatMap((each) => (suite ? cellOf(suite, item, "together", each) : [])),
      );
      neighbours.push({ name: skill.name, shipsWith, cells });
    } catch (error) {
      if (!(error instanceof RatchetError)) throw error;
      neighbours.push({ name: skill.name, shipsWith, cells: [], problem: error.message });
    }
  }
  return neighbours;
}
