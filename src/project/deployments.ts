import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_FILE } from "../core/config.js";
import type { Skill } from "../core/skill.js";
import { pickSkill } from "../skill/find.js";
import { RatchetError } from "../util/errors.js";
import type { Project } from "./project.js";

export interface Deployment {
  name: string;
  /** The usable skills, one for each name. */
  members: Skill[];
}

interface Deployments {
  all: Deployment[];
  byMember: Map<string, Deployment[]>;
}

const known = new WeakMap<Project, Deployments>();

export function allDeployments(project: Project): Deployment[] {
  return readOnce(project).all;
}

/** The deployments in which a skill has company. Two with the same members count as one. */
export function deploymentsOf(project: Project, skill: Skill): Deployment[] {
  const byMembers = new Map<string, Deployment>();
  for (const { name, members } of readOnce(project).byMember.get(skill.name) ?? []) {
    if (members.length < 2) continue;
    const key = members.map((member) => member.name).join("/");
    if (!byMembers.has(key))
      byMembers.set(key, { name, members: members.map((member) => (member.name === skill.name ? skill : member)) });
  }
  return [...byMembers.values()];
}

export function neighboursOf(project: Project, skill: Skill): Skill[] {
  const members = deploymentsOf(project, skill).flatMap((deployment) => deployment.members);
  return [...new Set(members)].filter((member) => member.name !== skill.name);
}

function readOnce(project: Project): Deployments {
  let deployments = known.get(project);
  if (!deployments) {
    const byMember = new Map<string, Deployment[]>();
    const all = readDeployments(project);
    for (const deployment of all) {
      for (const { name } of deployment.members) byMember.set(name, [...(byMember.get(name) ?? []), deployment]);
    }
    deployments = { all, byMember };
    known.set(project, deployments);
  }
  return deployments;
}

function readDeployments(project: Project): Deployment[] {
  const { skills, config } = project;
  const usable = (members: Skill[]): Skill[] => {
    const byName = new Map(
      members
        .filter((skill) => skill.valid)
        .map((skill) => [skill.name, skill] as const)
        .reverse(),
    );
    return [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  };
  if (!config.deployments) return [{ name: "all", members: usable(skills) }];
  const byName = new Map(skills.map((skill) => [skill.name, skill] as const).reverse());
  return Object.entries(config.deployments).map(([name, members]) => ({
    name,
    members: usable(members.map((member) => byName.get(member) ?? pickMember(project, name, member))),
  }));
}

function pickMember(project: Project, deployment: string, member: string): Skill {
  try {
    return pickSkill(project.skills, member);
  } catch (error) {
    if (!(error instanceof RatchetError)) throw error;
    const lines = readFileSync(join(project.root, CONFIG_FILE), "utf8").split("\n");
    const start = lines.findIndex((line) => line.includes("deployments"));
    const line = lines.findIndex((text, index) => index >= start && text.includes(member)) + 1;
    throw new RatchetError("input", `In the deployment ${deployment}: ${error.problem}`, {
      file: CONFIG_FILE,
      line,
      fix: error.fix,
    });
  }
}
